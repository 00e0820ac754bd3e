"""An output that survives a kill or a full disk."""

import glob
import os
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, ValidationError

from ..util.errors import RelexError
from ..util.files import reading, writing
from .annotate import ChunkResult, Position


class Progress(BaseModel):
    """`job` describes the input and the settings. `n_bytes` of the output are sure to be whole."""

    job: list[str]
    position: Position = (0, 0)
    n_bytes: int = 0
    n_texts: int = 0
    n_relations: int = 0
    n_failures: int = 0


class Journal:
    """Lines go to `OUTPUT.partial`. After each batch, `OUTPUT.progress` says how far they go."""

    def __init__(self, output: Path) -> None:
        self.lines = output.with_name(f"{output.name}.partial")
        self._path = output.with_name(f"{output.name}.progress")
        #: The files that the job writes, which mustn't be taken for its input.
        self.files = [output, self.lines, self._path]

    @property
    def is_unfinished(self) -> bool:
        """Whether an earlier run has left its files behind."""
        return self._path.exists() and self.lines.exists()

    def start(self, job: Sequence[str], resume: bool) -> Progress:
        """Begin the output, or with `resume` take up an unfinished one of the same job."""
        self.progress = Progress(job=list(job))
        if resume and self.is_unfinished:
            try:
                self.progress = Progress.model_validate_json(self._path.read_bytes())
            except ValidationError:
                raise RelexError(f"{self._path} is damaged. Start again with --force.") from None
            if self.progress.job != job or self.lines.stat().st_size < self.progress.n_bytes:
                raise RelexError(
                    f"{self.lines} is cut short, or was made from another input, pipeline or "
                    "setting. Start again with --force."
                )
        self._append(b"", self.progress)
        return self.progress

    def add(self, done: ChunkResult) -> None:
        """Append a chunk's lines, and note that they are safely on disk."""
        data, old = "".join(line for line, _ in done.results).encode(), self.progress
        new = Progress(
            job=old.job,
            position=done.end,
            n_bytes=old.n_bytes + len(data),
            n_texts=old.n_texts + len(done.results),
            n_relations=old.n_relations + sum(count for _, count in done.results),
            n_failures=old.n_failures + len(done.failures),
        )
        self._append(data, new)

    def remove(self) -> None:
        """Delete the working files."""
        self._path.unlink(missing_ok=True)
        self.lines.unlink(missing_ok=True)
        # A run that was killed while it saved its progress has left a temporary file.
        for path in self._path.parent.glob(f".{glob.escape(self._path.stem)}.*.partial.progress"):
            path.unlink(missing_ok=True)

    def _append(self, data: bytes, progress: Progress) -> None:
        with writing(self._path) as temporary:
            with reading(self.lines), self.lines.open("ab") as file:
                file.truncate(self.progress.n_bytes)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            temporary.write_text(progress.model_dump_json(), encoding="utf-8")
        self.progress = progress

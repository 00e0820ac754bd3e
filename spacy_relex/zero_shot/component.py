"""The `zero_shot_relation_extractor` pipeline component."""

import json
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np
import srsly
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from thinc.util import get_torch_default_device

from ..callers import is_overridden
from ..candidates import Candidates, Scored, Suggester
from ..checks import require_entity_types
from ..corpus.files import parse_json, read_text
from ..decisions import check_threshold
from ..errors import RelexError
from ..escaping import unescape
from ..extractor import Extractor
from ..spans import entity_type
from ..transformer import require_extra
from ..transformer.untrusted import check_files, check_saved_model
from .descriptions import make_schema, parse_descriptions
from .entailment import Entailment, Question

THRESHOLD = 0.5


class ZeroShotExtractor(Extractor, Pipe):
    """A relation holds if its window entails one of its templates. The model loads on first use."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        relations: dict[str, Any],
        model: str,
        bfloat16: bool,
        **settings: Any,
    ) -> None:
        require_extra()
        Extractor.__init__(self, nlp, name, **settings)
        self.model_name, self.bfloat16 = model, bfloat16
        # The model may be loaded in another thread, where thinc has forgotten the chosen device.
        self.device = get_torch_default_device()
        self.descriptions = parse_descriptions(unescape(relations))
        undirected = (label for label, each in self.descriptions.items() if each.symmetric)
        self.symmetric = sorted({*self.symmetric, *undirected})
        self.schema = make_schema(self.descriptions, self.symmetric, self.overrides)
        check_threshold(self.threshold, self.schema)
        self._saved: Path | None = None
        self._approved: int | None = None

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.schema.labels)

    @property
    def suggester(self) -> Suggester:
        return Suggester(self.schema, self.spans_key, self.entity_labels)

    @cached_property
    def entailment(self) -> Entailment:
        return Entailment(self._saved or self.model_name, self.bfloat16, self.device)

    def settings(self) -> dict[str, Any]:
        relations = {label: each.model_dump() for label, each in self.descriptions.items()}
        listed = [label for label in self.symmetric if not self.descriptions[label].symmetric]
        return super().settings() | {"relations": relations, "symmetric": listed}

    def predict(self, docs: Iterable[Doc]) -> Scored | None:
        docs = list(docs)
        if docs and self._approved != id(docs[0].vocab):
            require_entity_types(self.find_host(), self.suggester)
            self._approved = id(docs[0].vocab)
        return super().predict(docs)

    def judge(self, candidates: Candidates) -> Scored:
        cells, questions = self._ask(candidates)
        scores, allowed = (
            np.zeros(candidates.allowed.shape, np.float32),
            np.zeros_like(candidates.allowed),
        )
        if questions:
            np.maximum.at(scores, tuple(np.transpose(cells)), self.entailment(questions))
            allowed[tuple(np.transpose(cells))] = True
        scores = self._one_way(scores)
        return Scored(replace(candidates, allowed=allowed), scores, scores >= THRESHOLD)

    def _ask(self, candidates: Candidates) -> tuple[list[tuple[int, int]], list[Question]]:
        """A question for each template of each possible reading, after its row and class."""
        layout, cells, questions = candidates.layout, [], []
        for row, column in np.argwhere(candidates.allowed).tolist():
            label, order = self.schema.classes[column]
            args = [layout.spans[candidates.args[row, at]] for at in order]
            window = layout.span(*candidates.windows[row])
            description = self.descriptions[label]
            for head, tail in (args, args[::-1]) if label in self.symmetric else (args,):
                if description.takes(
                    *(entity_type(arg, self.entity_labels) for arg in (head, tail))
                ):
                    for hypothesis in description.hypotheses(head, tail):
                        cells.append((row, column))
                        questions.append(Question(window, args, hypothesis))
        return cells, questions

    def _one_way(self, scores: np.ndarray) -> np.ndarray:
        """The weaker direction of a label holds only if the stronger one doesn't."""
        others = [self.schema.class_id(label, order[::-1]) for label, order in self.schema.classes]
        return np.where(scores < scores[:, others], scores * (1 - scores[:, others]), scores)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """The model is saved too, so that the pipeline loads without the hub."""
        if not (self._saved and self._saved.resolve() == Path(path, "model").resolve()):
            self.entailment.save(Path(path, "model"))
        Path(path, "meta.json").write_text(json.dumps({"model": self.model_name}), encoding="utf-8")
        self.save_config(Path(path))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Only a `model` that the caller overrides at load takes the place of the saved one."""
        meta = parse_json(read_text(Path(path, "meta.json")), Path(path, "meta.json"))
        if meta["model"] == self.model_name:
            self._saved = check_saved_model(Path(path, "model").absolute())
        elif not is_overridden(self.name, "model"):
            raise RelexError(
                f"{path}: the pipeline was saved with the model {meta['model']}, but its config "
                f"names {self.model_name}. To use that, override components.{self.name}.model "
                "in spacy.load."
            )
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """The model's files, so that the pipeline loads without the hub."""
        self.update_config()
        with TemporaryDirectory() as folder:
            self.entailment.save(Path(folder))
            files = {path.name: path.read_bytes() for path in Path(folder).iterdir()}
        return srsly.msgpack_dumps({"model": self.model_name, "files": files})

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Format 1 has no bytes. Then, or if the config names another model, that one is used."""
        saved = srsly.msgpack_loads(bytes_data) if bytes_data else {}
        if saved.get("model") == self.model_name:
            check_files(saved["files"])
            with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                for name, content in saved["files"].items():
                    Path(folder, name).write_bytes(content)
                self.entailment = Entailment(Path(folder), self.bfloat16, self.device)
        return self

"""How long a config trains, which follows from the size of its corpus."""

from functools import lru_cache
from pathlib import Path

from spacy.vocab import Vocab

from ..corpus.files import READ_SUFFIXES, read_doc_bin
from ..util.files import read_json_lines
from ..util.folders import list_folder

#: A text's words are estimated from its length, since not every language parts them by spaces.
BYTES_PER_TOKEN = 5.5
#: A batch is rarely full.
BATCH_FILL = 0.8


def count_steps(
    corpus: Path | None,
    batch_size: int,
    usual: int,
    least: int = 400,
    max_epochs: int = 40,
    min_epochs: int = 10,
) -> int:
    """A value for `[training] max_steps`: many epochs of a small corpus, and few of a large one.

    Args:
        corpus: The training set.
        batch_size: The words in a batch.
        usual: The number of steps, as long as that lies between the two numbers of epochs.
        least: The fewest steps, however small the corpus is.
        max_epochs: A small corpus is read this many times.
        min_epochs: A large corpus is read this many times.
    """
    # A saved pipeline makes an optimizer from its config too, when the corpus may be long gone.
    if corpus is None or not (path := Path(corpus)).exists():
        return usual
    files = list_folder(path, READ_SUFFIXES).files if path.is_dir() else [path]
    sizes = [size for file in files for size in _text_sizes(file, file.stat().st_mtime_ns)]
    # A long text makes a batch of its own.
    epoch = min(sum(sizes) / BYTES_PER_TOKEN / (BATCH_FILL * batch_size), len(sizes))
    return round(min(max(max_epochs * epoch, least), max(usual, min_epochs * epoch)))


def space_checkpoints(max_steps: int, n_checkpoints: int = 4) -> int:
    """A value for `[training] eval_frequency` that spreads the checkpoints over the training.

    Args:
        max_steps: The number of steps. With 0, for no limit, there is a checkpoint every 200.
        n_checkpoints: How many there are.
    """
    return max(max_steps // n_checkpoints, 1) if max_steps else 200


@lru_cache(maxsize=64)
def _text_sizes(path: Path, changed: int) -> list[int]:
    """The bytes of each text. spaCy asks several times, so they are kept until the file changes."""
    if path.suffix.lower() == ".spacy":
        texts = (doc.text for doc in read_doc_bin(path, Vocab()))
    else:
        texts = (str(fields.get("text")) for _, fields in read_json_lines(path))
    return [len(text.encode(errors="replace")) for text in texts]

"""An entailment model from the Hugging Face hub, or from a folder."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from spacy.tokens import Span

from ..nn.ranges import length_chunks
from ..util.errors import RelexError, listing
from .threads import fork_safe
from .transformer import require_extra
from .transformer.untrusted import OFFLINE

#: The most word pieces, padding included, in one pass.
CHUNK_PIECES = 2048
#: The tokens kept on each side of an argument, tried in turn where a window is too long.
MARGINS = (64, 32, 16, 8, 4, 0)


class EntailmentQuery(NamedTuple):
    """A hypothesis about two spans, and the window of text that is its premise."""

    window: Span
    args: Sequence[Span]
    hypothesis: str


class Entailment:
    """A natural language inference model, which scores whether a text entails a hypothesis.

    Args:
        name: A string for a model that the user has named. A Path for one that was saved with a
            pipeline, which is then loaded without the network.
        bfloat16: Run it in bfloat16.
        device: Where to run it.
    """

    @fork_safe()
    def __init__(self, name: str | Path, bfloat16: bool, device: torch.device) -> None:
        require_extra()
        from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer

        options = OFFLINE if isinstance(name, Path) else {"trust_remote_code": False}
        try:
            config = AutoConfig.from_pretrained(name, **options)
            self.column = _entailment_class(config.id2label, name)
            # With `split_special_tokens`, a "</s>" in a text stays text.
            self.tokenizer = AutoTokenizer.from_pretrained(
                name, split_special_tokens=True, **options
            )
            self.model = AutoModelForSequenceClassification.from_pretrained(
                name, dtype=torch.bfloat16 if bfloat16 else torch.float32, **options
            )
        except RelexError:
            raise
        except (OSError, ValueError) as error:
            raise RelexError(f"Can't load the entailment model {name}: {error}") from None
        self.model.to(device).eval()
        positions = getattr(config, "max_position_embeddings", 512)
        self.max_pieces = min(self.tokenizer.model_max_length, positions)

    def save(self, folder: Path) -> None:
        """Write the model and its tokenizer to a folder."""
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    @fork_safe()
    def __call__(self, queries: Sequence[EntailmentQuery]) -> np.ndarray:
        """The probability that each window entails its hypothesis."""
        encoded = [self._encode(query) for query in queries]
        lengths, order = torch.tensor([len(each["input_ids"]) for each in encoded]).sort(
            descending=True
        )
        found = torch.empty(len(queries))
        for rows, _ in length_chunks(lengths.tolist(), CHUNK_PIECES, least_share=0.8):
            batch = self.tokenizer.pad(
                [encoded[row] for row in order[rows].tolist()], return_tensors="pt"
            )
            with torch.no_grad():
                logits = self.model(**batch.to(self.model.device)).logits
            found[order[rows]] = logits.float().softmax(1)[:, self.column].cpu()
        return found.numpy()

    def _encode(self, query: EntailmentQuery) -> Any:
        for premise in premises(query.window, query.args):
            encoded = self.tokenizer(
                *map(_single_spaced, [premise, query.hypothesis]), verbose=False
            )
            if len(encoded["input_ids"]) <= self.max_pieces:
                return encoded
        raise RelexError(
            f"{query.hypothesis[:60]!r}... and its arguments alone are longer than the "
            f"model's {self.max_pieces} word pieces."
        )


def premises(window: Span, args: Sequence[Span]) -> Iterator[str]:
    """The window, then less and less of it around the arguments, which always stay whole."""
    yield window.text
    first, second = sorted(args, key=lambda arg: arg.start)
    doc, last = window.doc, max(first.end, second.end)
    for margin in MARGINS:
        start, end = max(first.start - margin, window.start), min(last + margin, window.end)
        if first.end + margin < second.start - margin:
            yield f"{doc[start : first.end + margin]} ... {doc[second.start - margin : end]}"
        else:
            yield doc[start:end].text


def _single_spaced(text: str) -> str:
    return " ".join(text.split())


def _entailment_class(classes: dict[int, str], name: str | Path) -> int:
    for number, label in classes.items():
        if label.lower().startswith("entail"):
            return number
    raise RelexError(
        f"{name} is no entailment model: its classes are {listing(classes.values())}. Choose one "
        "with the class 'entailment', such as facebook/bart-large-mnli."
    )

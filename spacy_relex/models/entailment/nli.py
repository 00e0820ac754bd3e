"""A natural language inference model from the Hugging Face hub, or from a folder."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np
import torch

from ...nn.int8 import Int8Copy, has_int8
from ...nn.precision import is_bfloat16_fast
from ...util.errors import RelexError, listing
from ..threads import fork_safe
from ..transformer import require_extra
from ..transformer.passes import PADDING_STEP, quantise_encoder, split_into_passes
from ..transformer.untrusted import OFFLINE, check_files
from .deberta import skip_far_positions
from .queries import Query


class Entailment:
    """A model that scores whether a text entails a hypothesis.

    Args:
        name: A string for a model that the user has named. A Path for one that was saved with a
            pipeline, which is then loaded without the network.
        device: Where to run it.
        bfloat16: Multiply in bfloat16 if the device is fast at that. The weights stay float32.
        int8: Predict in 8 bits if the device is fast at that. It goes before `bfloat16`.
    """

    @fork_safe()
    def __init__(
        self, name: str | Path, device: torch.device, *, bfloat16: bool, int8: bool
    ) -> None:
        require_extra()
        from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer

        options = OFFLINE if isinstance(name, Path) else {"trust_remote_code": False}
        try:
            config = AutoConfig.from_pretrained(name, **options)
            self.column = _entailment_class(config.id2label, name)
            # With `split_special_tokens`, a "</s>" in a text stays text.
            self.tokenizer = AutoTokenizer.from_pretrained(
                name, split_special_tokens=True, padding_side="right", **options
            )
            self.model = AutoModelForSequenceClassification.from_pretrained(
                name, dtype=torch.float32, **options
            )
        except RelexError:
            raise
        except (OSError, ValueError) as error:
            raise RelexError(f"Can't load the entailment model {name}: {error}") from None
        skip_far_positions(self.model.to(device).eval())
        self.bfloat16, self.int8 = bfloat16, int8
        self.int8_copy = Int8Copy()
        positions = getattr(config, "max_position_embeddings", 512)
        self.max_pieces = min(self.tokenizer.model_max_length, positions)

    @classmethod
    def from_files(
        cls, files: Mapping[str, bytes], device: torch.device, **precision: bool
    ) -> Self:
        """Load what `to_files` gave. The files may be a stranger's, so they are checked first."""
        check_files(files)
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            for name, content in files.items():
                Path(folder, name).write_bytes(content)
            return cls(Path(folder), device, **precision)

    def save(self, folder: Path) -> None:
        """Write the model and its tokenizer to a folder."""
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def to_files(self) -> dict[str, bytes]:
        """The content of each file that `save` writes."""
        with TemporaryDirectory() as folder:
            self.save(Path(folder))
            return {path.name: path.read_bytes() for path in sorted(Path(folder).iterdir())}

    @fork_safe()
    def __call__(self, queries: Sequence[Query]) -> np.ndarray:
        """The probability that each query's window entails its hypothesis."""
        self.model.eval()
        with torch.no_grad():
            return self.logits(queries, is_train=False).sigmoid().cpu().numpy()

    def logits(self, queries: Sequence[Query], *, is_train: bool) -> torch.Tensor:
        """The log-odds of entailment against all the model's other classes. -> (queries,)"""
        model, device = self.model, self.model.device
        if is_int8 := self.int8 and has_int8(device) and not is_train:
            model = self.int8_copy(partial(quantise_encoder, model, self.tokenizer))
        in_bfloat16 = (is_train or self.bfloat16) and not is_int8 and is_bfloat16_fast(device)
        encoded = list(map(self._encode, queries))
        keys = [tuple(each["input_ids"]) for each in encoded]
        distinct = dict(zip(keys, encoded, strict=True))
        inputs = self.tokenizer.pad(
            list(distinct.values()), pad_to_multiple_of=PADDING_STEP, return_tensors="pt"
        )
        logits = torch.zeros(len(distinct), model.config.num_labels, device=device)
        with torch.autocast(
            "cuda" if device.type == "cuda" else "cpu", torch.bfloat16, in_bfloat16
        ):
            for rows, chunk in split_into_passes(
                inputs.to(device), is_train=is_train, is_int8=is_int8
            ):
                logits[rows] = model(**chunk).logits.float()
        numbers = {key: number for number, key in enumerate(distinct)}
        logits = logits[[numbers[key] for key in keys]]
        others = [column for column in range(logits.shape[1]) if column != self.column]
        return logits[:, self.column] - logits[:, others].logsumexp(1)

    def _encode(self, query: Query) -> Any:
        hypothesis = query.hypothesis()
        for premise in query.premises():
            encoded = self.tokenizer(premise, hypothesis, verbose=False)
            if len(encoded["input_ids"]) <= self.max_pieces:
                return encoded
        raise RelexError(
            f"{hypothesis[:60]!r}... and its arguments alone are longer than the model's "
            f"{self.max_pieces} word pieces."
        )


def _entailment_class(classes: dict[int, str], name: str | Path) -> int:
    for number, label in classes.items():
        if label.lower().startswith("entail"):
            return number
    raise RelexError(
        f"{name} is no entailment model: its classes are {listing(classes.values())}. Choose one "
        "with the class 'entailment', such as facebook/bart-large-mnli."
    )

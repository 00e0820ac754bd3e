"""OpenNRE's networks, built and fed as its own examples do. Speed doesn't depend on weights."""

import logging
from collections.abc import Callable, Iterable, Sequence
from itertools import permutations
from typing import Any

import torch
import transformers
from spacy.tokens import Doc
from spacy.util import minibatch

from .timing import seconds

# OpenNRE imports a class that transformers no longer has, and turns on logging for everyone.
vars(transformers)["AdamW"] = torch.optim.AdamW
import opennre  # noqa: E402

__all__ = ["bert_timer", "cnn_timer", "opennre", "ordered_pairs", "vocabulary"]

logging.getLogger().setLevel(logging.WARNING)


def vocabulary(docs: Iterable[Doc]) -> dict[str, int]:
    """The Docs' words, numbered as OpenNRE's encoders want them."""
    words = sorted({token.lower_ for doc in docs for token in doc})
    return {word: number for number, word in enumerate([*words, "[UNK]", "[PAD]"])}


def ordered_pairs(docs: Iterable[Doc]) -> list[dict[str, Any]]:
    """OpenNRE's input for every ordered pair of entities."""
    return [
        {"token": words, "h": {"pos": [head.start, head.end]}, "t": {"pos": [tail.start, tail.end]}}
        for doc in docs
        for words in [[token.text for token in doc]]
        for head, tail in permutations(doc.ents, 2)
    ]


def cnn_timer(
    docs: Sequence[Doc], word_size: int = 50, piecewise: bool = False, tight: bool = False
) -> Callable[[], float]:
    """A function that gives the seconds for all ordered pairs, each padded to 128 tokens.

    tight: Sort the pairs by length, pad each batch to its longest, and leave tokenising out.
    """
    make = opennre.encoder.PCNNEncoder if piecewise else opennre.encoder.CNNEncoder
    encoder = make(vocabulary(docs), max_length=128, hidden_size=230, word_size=word_size)
    model, pairs = _classifier(encoder), ordered_pairs(docs)
    if not tight:
        return lambda: _time_batches(model, encoder, pairs)
    encoder.pool = torch.nn.AdaptiveMaxPool1d(1)
    batches = [
        [column[:, : len(batch[-1]["token"])] for column in _tensors(encoder, batch)]
        for batch in minibatch(sorted(pairs, key=lambda pair: len(pair["token"])), 64)
    ]
    return lambda: seconds(lambda: list(map(model, batches)), 1)


def bert_timer(docs: Sequence[Doc], name: str, n_pairs: int = 64) -> Callable[[], float]:
    """The same from a sample of the pairs, which all cost alike, since they are padded alike."""
    encoder = opennre.encoder.BERTEntityEncoder(max_length=128, pretrain_path=name)
    model, pairs = _classifier(encoder), ordered_pairs(docs)
    sample = pairs[:: len(pairs) // n_pairs][:n_pairs]
    return lambda: _time_batches(model, encoder, sample) * len(pairs) / n_pairs


def _time_batches(model: Any, encoder: Any, pairs: list[dict[str, Any]]) -> float:
    return seconds(lambda: [model(_tensors(encoder, each)) for each in minibatch(pairs, 64)], 1)


def _classifier(encoder: Any) -> Any:
    model = opennre.model.SoftmaxNN(encoder, 6, {str(n): n for n in range(6)}).eval()
    return torch.no_grad()(lambda columns: model(*columns).softmax(-1).max(-1))


def _tensors(encoder: Any, pairs: list[dict[str, Any]]) -> list[torch.Tensor]:
    return list(map(torch.cat, zip(*map(encoder.tokenize, pairs), strict=True)))

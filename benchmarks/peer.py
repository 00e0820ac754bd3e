"""OpenNRE's networks, built and fed as its own examples do."""

import logging
from collections.abc import Callable, Iterable, Sequence
from itertools import permutations
from typing import Any

import torch
import transformers
from spacy.tokens import Doc
from spacy.util import minibatch

# OpenNRE imports a class that transformers no longer has, and turns on logging for everyone.
vars(transformers)["AdamW"] = torch.optim.AdamW
import opennre  # noqa: E402

__all__ = ["opennre", "ordered_pairs", "shipped_cnn", "vocabulary"]

logging.getLogger().setLevel(logging.WARNING)


def vocabulary(docs: Iterable[Doc]) -> dict[str, int]:
    words = sorted({token.lower_ for doc in docs for token in doc})
    return {word: number for number, word in enumerate([*words, "[UNK]", "[PAD]"])}


def ordered_pairs(docs: Iterable[Doc]) -> list[dict[str, Any]]:
    return [
        {"token": words, "h": {"pos": [head.start, head.end]}, "t": {"pos": [tail.start, tail.end]}}
        for doc in docs
        for words in [[token.text for token in doc]]
        for head, tail in permutations(doc.ents, 2)
    ]


def shipped_cnn(docs: Sequence[Doc], n_labels: int) -> Callable[[], None]:
    """A job that classifies every ordered pair. Its speed doesn't depend on its weights."""
    encoder = opennre.encoder.CNNEncoder(
        vocabulary(docs),
        max_length=128,
        hidden_size=230,
        word_size=50,
        position_size=5,
        kernel_size=3,
    )
    model = opennre.model.SoftmaxNN(encoder, n_labels, {str(i): i for i in range(n_labels)}).eval()
    pairs = ordered_pairs(docs)

    def job() -> None:
        with torch.no_grad():
            for batch in minibatch(pairs, 64):
                columns = zip(*map(encoder.tokenize, batch), strict=True)
                model(*map(torch.cat, columns)).softmax(-1).max(-1)

    return job

"""The model of `span_tagger`, which scores every stretch of a few tokens."""

from collections.abc import Callable
from typing import Any

import numpy as np
from spacy.tokens import Doc
from thinc.api import Linear, Model, glorot_uniform_init, zero_init
from thinc.types import Floats3d

#: Few stretches are spans. From even odds, the first steps would accept them all.
NO_SPAN_BIAS = 5.0


def build_span_scorer(tok2vec: Model, max_size: int = 8, hidden_width: int = 64) -> Model:
    """Scores each stretch of tokens from its first, its last, their mean and their number.

    The first layer is linear in those four, so each token is projected once, and a stretch only
    adds rows. The output is (max_size, tokens of all Docs, labels + 1), by size and first token.

    Args:
        tok2vec: Any spaCy token encoder or listener.
        max_size: The most tokens in a span.
        hidden_width: The size of the hidden layer.
    """
    project: Model = Linear(3 * hidden_width, init_W=glorot_uniform_init)
    output: Model = Linear(nI=hidden_width, init_W=zero_init)
    return Model(
        "span_scorer",
        _forward,
        init=_initialize,
        layers=[tok2vec, project, output],
        refs={"tok2vec": tok2vec, "output": output},
        params={"sizes": None},
        attrs={"max_size": max_size},
    )


def _initialize(model: Model, X: list[Doc] | None = None, Y: Any = None) -> None:
    """The number of classes is that of the last axis of `Y`."""
    tok2vec, project, output = model.layers
    tok2vec.initialize(X=X)
    project.set_dim("nI", tok2vec.maybe_get_dim("nO") or tok2vec.predict(X)[0].shape[1])
    project.initialize()
    output.initialize(Y=Y)
    output.set_param("b", model.ops.asarray1f([0.0] * (output.get_dim("nO") - 1) + [NO_SPAN_BIAS]))
    model.set_param("sizes", model.ops.alloc2f(model.attrs["max_size"], output.get_dim("nI")))


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[Floats3d, Callable]:
    """A stretch that runs past its Doc's end gets scores too, which the caller ignores."""
    tok2vec, project, output = model.layers
    xp: Any = model.ops.xp
    vectors, backprop_tok2vec = tok2vec(docs, is_train)
    # A transformer gives an empty Doc an array of another width.
    projected, backprop_project = project(xp.concatenate([*filter(len, vectors)]), is_train)
    sizes: Any = model.get_param("sizes")
    n_tokens = len(projected)
    as_first, as_last, as_inner = xp.split(xp.pad(projected, ((0, len(sizes)), (0, 0))), 3, axis=1)
    total = xp.zeros_like(as_first[:n_tokens])
    logits, steps = [], []
    for step in range(len(sizes)):
        lasts = slice(step, step + n_tokens)
        total += as_inner[lasts]
        hidden = as_first[:n_tokens] + as_last[lasts] + total / (step + 1) + sizes[step]
        own, backprop_output = output(xp.maximum(hidden, 0, out=hidden), is_train)
        logits.append(own)
        if is_train:
            steps.append((step, lasts, hidden, backprop_output))

    def backprop(d_logits: Any) -> list[Doc]:
        d_padded = xp.zeros((n_tokens + len(sizes), projected.shape[1]), "f")
        d_first, d_last, d_inner = xp.split(d_padded, 3, axis=1)
        d_total, d_sizes = xp.zeros_like(total), xp.zeros_like(sizes)
        for step, lasts, hidden, backprop_output in reversed(steps):
            d_hidden = backprop_output(d_logits[step]) * (hidden > 0)
            d_first[:n_tokens] += d_hidden
            d_last[lasts] += d_hidden
            d_total += d_hidden / (step + 1)
            d_inner[lasts] += d_total
            d_sizes[step] = d_hidden.sum(axis=0)
        model.inc_grad("sizes", d_sizes)
        ends = np.cumsum([len(doc) for doc in docs])
        backprop_tok2vec(xp.split(backprop_project(d_padded[:n_tokens]), ends[:-1].tolist()))
        return []

    return xp.stack(logits), backprop

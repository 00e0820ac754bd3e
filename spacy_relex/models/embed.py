"""A quick token encoder without context, for networks that bring their own."""

from collections.abc import Callable
from typing import Any

import numpy as np
from spacy.attrs import LOWER, ORTH
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import HashEmbed, Model
from thinc.types import Floats2d

from ..util.errors import RelexError
from .hypernyms import N_HYPERNYMS, Hypernyms

Embed = Model[list[Doc], list[Floats2d]]

EMBED_NAME = "relex_embed"
HYPERNYM_ROWS = CHARACTER_ROWS = 5000
#: Under this many tokens, finding the repeated ones costs more than it saves.
MANY_TOKENS = 512
#: Attributes that come from other components.
PREDICTED = {"TAG": "tagger", "POS": "tagger", "MORPH": "morphologizer", "DEP": "parser"}
#: Attributes that give the word away, and so are hidden by word dropout.
WORDS = {"ORTH", "LOWER", "NORM", "LEMMA"}


def build_embed(
    attrs: list[str],
    rows: list[int],
    widths: list[int],
    include_static_vectors: bool = False,
    tensor_width: int = 0,
    word_dropout: float = 0.0,
    hypernyms: str | None = None,
    hypernym_width: int = 50,
    character_width: int = 0,
) -> Embed:
    """A token encoder that only looks things up: a hashed embedding of each attribute.

    Args:
        attrs: Token attributes, such as `NORM`, `TAG` or `DEP`.
        rows: The number of rows of each attribute's table.
        widths: The width of each attribute's table.
        include_static_vectors: Add the pipeline's word vectors, frozen and scaled to one length.
        tensor_width: Add `doc.tensor`, of this width, which a frozen `tok2vec` component has set.
        word_dropout: The share of words that are hidden in training. Their other attributes stay.
        hypernyms: The path of a table of WordNet's hypernyms. It is saved with the model.
        hypernym_width: The width of the hypernyms' embedding.
        character_width: Embed each word's first and last character, each at this width. In Chinese
            they tell much of what an unknown word means.
    """
    if not len(attrs) == len(rows) == len(widths):
        raise RelexError(f"Embed needs one of `rows` and `widths` for each of {attrs}.")
    shapes = list(zip(widths, rows, strict=True))
    if hypernyms:
        shapes.append((hypernym_width, HYPERNYM_ROWS))
    if character_width:
        shapes += [(character_width, CHARACTER_ROWS)] * 2
    return Model(
        EMBED_NAME,
        _forward,
        init=_initialize,
        layers=[HashEmbed(width, n_rows, seed=seed) for seed, (width, n_rows) in enumerate(shapes)],
        dims={"nO": None},
        attrs={
            "columns": attrs,
            "static_vectors": include_static_vectors,
            "vectors_shape": [0, 0],
            "tensor_width": tensor_width,
            "word_dropout": word_dropout,
            "hypernyms_path": hypernyms,
            "hypernyms": Hypernyms(),
            "characters": character_width > 0,
        },
    )


def _initialize(model: Embed, X: list[Doc] | None = None, Y: Any = None) -> None:
    if model.attrs["static_vectors"] and X:
        model.attrs["vectors_shape"] = list(X[0].vocab.vectors.shape)
        _require_vectors(X[0].vocab, model)
    if path := model.attrs["hypernyms_path"]:
        model.attrs["hypernyms"] = Hypernyms.read(path)
    for layer in model.layers:
        layer.initialize()
    width = sum(layer.get_dim("nO") for layer in model.layers)
    width += model.attrs["vectors_shape"][1] + model.attrs["tensor_width"]
    model.set_dim("nO", width, force=True)


def _forward(model: Embed, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    ops: Any = model.ops
    columns = model.attrs["columns"]
    if not docs:
        return [], lambda d_outputs: []
    features = np.concatenate([doc.to_array([*columns, ORTH, LOWER]) for doc in docs])
    _require_annotation(docs, columns)
    if is_train:
        hidden = np.random.random(len(features)) < model.attrs["word_dropout"]
        features[np.ix_(hidden, [name in WORDS for name in columns] + [True, True])] = 0

    keys = [features[:, [column]] for column in range(len(columns))]
    if model.attrs["hypernyms_path"]:
        keys.append(model.attrs["hypernyms"].look_up(features[:, -1]))
    if model.attrs["characters"]:
        keys += _outer_characters(docs)
    parts, callbacks = [], []
    for layer, ids in zip(model.layers, keys, strict=True):
        vectors, callback = _look_up(layer, ids.ravel(), is_train)
        parts.append(
            vectors.reshape(-1, N_HYPERNYMS, vectors.shape[1]).sum(1)
            if ids.shape[1] > 1
            else vectors
        )
        callbacks.append(callback)
    if model.attrs["static_vectors"]:
        _require_vectors(docs[0].vocab, model)
        parts.append(_static_vectors(docs[0].vocab, features[:, -2], features[:, -1], ops))
    if width := model.attrs["tensor_width"]:
        parts.append(_rescale(_tensors(docs, width, ops), ops))

    def backprop(d_outputs: list[Floats2d]) -> list[Doc]:
        d_parts = ops.xp.split(
            ops.xp.concatenate(d_outputs), np.cumsum([p.shape[1] for p in parts]), axis=1
        )
        for callback, d_part, ids in zip(callbacks, d_parts, keys, strict=False):
            callback(ops.xp.repeat(d_part, ids.shape[1], axis=0))
        return []

    output = ops.xp.concatenate(parts, axis=1)
    ends = np.cumsum([len(doc) for doc in docs]).tolist()
    return [output[end - len(doc) : end] for doc, end in zip(docs, ends, strict=True)], backprop


def _look_up(layer: Model, ids: np.ndarray, is_train: bool) -> tuple[Any, Callable]:
    """Hash and sum each distinct id only once, where there are enough for repeats to matter."""
    ops: Any = layer.ops
    if is_train or len(ids) < MANY_TOKENS:
        return layer(ops.asarray(ids), is_train)
    distinct, copies = np.unique(ids, return_inverse=True)
    vectors, callback = layer(ops.asarray(distinct), is_train)
    return vectors.take(ops.asarray(copies), axis=0), callback


def _outer_characters(docs: list[Doc]) -> list[np.ndarray]:
    """The code point of each token's first character, and that of its last. Each is (tokens, 1)."""
    words = [token.text for doc in docs for token in doc]
    return [np.array([ord(word[at]) for word in words], "u8").reshape(-1, 1) for at in (0, -1)]


def _static_vectors(vocab: Vocab, orths: np.ndarray, lowers: np.ndarray, ops: Any) -> Floats2d:
    """Each word's vector, or else that of its lower case, or else zeros."""
    words, first, copies = np.unique(orths, return_index=True, return_inverse=True)
    table = vocab.vectors
    if table.mode == "floret":
        vectors = ops.asarray(table.get_batch(words.tolist()))
    else:
        rows = np.array([table.key2row.get(word, -1) for word in words.tolist()], int)
        rows[rows < 0] = [table.key2row.get(word, -1) for word in lowers[first[rows < 0]].tolist()]
        vectors = ops.asarray(table.data[rows]) * ops.asarray(rows >= 0)[:, None]
    return _rescale(vectors, ops)[copies]


def _rescale(vectors: Any, ops: Any) -> Any:
    """Give all vectors one length. Published ones differ a hundredfold, even within a table."""
    sizes = ops.xp.sqrt((vectors**2).mean(axis=1, keepdims=True))
    return vectors * (0.4 / ops.xp.maximum(sizes, 1e-8))


def _tensors(docs: list[Doc], width: int, ops: Any) -> Floats2d:
    docs = [doc for doc in docs if len(doc)]
    if any(doc.tensor.shape != (len(doc), width) for doc in docs):
        raise RelexError(
            f"This model reads a doc.tensor of width {width}, which nothing has set. Put the "
            "tok2vec component that it was trained with before the relation extractor."
        )
    return ops.xp.concatenate([ops.asarray(doc.tensor) for doc in docs])


def _require_vectors(vocab: Vocab, model: Embed) -> None:
    if not vocab.vectors_length or [*vocab.vectors.shape] != [*model.attrs["vectors_shape"]]:
        raise RelexError(
            "This model reads word vectors, and the pipeline has none, or not the ones that it "
            "was trained with. Name a pipeline with vectors, such as en_core_web_lg, in "
            "[initialize] vectors, and source the trained component only into that pipeline."
        )


def _require_annotation(docs: list[Doc], columns: list[str]) -> None:
    for name in PREDICTED.keys() & columns:
        if not all(doc.has_annotation(name) for doc in docs):
            raise RelexError(
                f"This model reads each token's {name}, which nothing has set. Put a "
                f"{PREDICTED[name]} before the relation extractor. For training, also list it "
                "under `annotate` in [corpora.train]."
            )

"""The one bridge between thinc and torch."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import safetensors.torch
import srsly
import torch
from spacy.tokens import Doc
from thinc.api import Model, PyTorchShim, torch2xp, xp2torch
from thinc.util import get_torch_default_device

from .candidates import Candidates
from .embed import EMBED_NAME
from .errors import RelexError
from .gold import Lesson
from .layout import Ints, Layout
from .nn.bags import Bags
from .nn.batch import Batch, Gold, Predictor, Task
from .transformer.marks import mark_spans
from .white_space import without_white_space

# torch's thread pool doesn't survive a fork: a child that uses it waits for ever.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=partial(torch.set_num_threads, 1))


class PredictorShim(PyTorchShim):
    """Holds a `Predictor`, which can only be built once the task is known."""

    def __init__(self, make_predictor: Callable[[Task], Predictor]) -> None:
        super().__init__(None)
        self.make_predictor = make_predictor
        # thinc forgets the chosen device in any other thread.
        self._device = get_torch_default_device()

    @property
    def predictor(self) -> Predictor:
        return self._model

    def build(self, task: Task) -> None:
        self.cfg = {"task": list(task)}
        self._model = self.make_predictor(task).to(self._device)
        if task.arity != 2 and self.predictor.pairs_only:
            raise RelexError(
                f"The relations have {task.arity} arguments, and this network takes only pairs. "
                "spacy-relex.AGGCN.v1 and spacy-relex.SpanPair.v1 take any number."
            )

    def set_mode(self, is_train: bool, dropout: float) -> None:
        if is_train or self.predictor.training:
            self.predictor.train(is_train)
            for module in self.predictor.modules():
                if isinstance(module, torch.nn.Dropout):
                    module.p = dropout

    @contextmanager
    def use_params(self, params: dict) -> Iterator[None]:
        """Use averaged weights. thinc's shim looks for them under keys that it doesn't write."""
        weights = dict(self.predictor.named_parameters()) if self.cfg else {}
        backup = {
            name: weight.data for name, weight in weights.items() if (self.id, name) in params
        }
        for name, data in backup.items():
            weights[name].data = xp2torch(params[self.id, name], device=data.device)
        try:
            yield
        finally:
            for name, data in backup.items():
                weights[name].data = data

    def weights_to_bytes(self) -> bytes:
        state = self.predictor.state_dict() if self.cfg else {}
        return safetensors.torch.save({name: value.contiguous() for name, value in state.items()})

    def load_weights(self, task: Task, data: bytes) -> None:
        self.build(task)
        self.predictor.load_state_dict(safetensors.torch.load(data))

    def to_bytes(self) -> bytes:
        return srsly.msgpack_dumps([self.cfg, self.weights_to_bytes()])

    def from_bytes(self, bytes_data: bytes) -> "PredictorShim":
        cfg, weights = srsly.msgpack_loads(bytes_data)
        if cfg:
            self.load_weights(Task(*cfg["task"]), weights)
        return self


def wrap(
    tok2vec: Model, make_predictor: Callable[[Task], Predictor], *, predicts_types: bool = False
) -> Model[Candidates | Lesson, Any]:
    """A thinc model that runs a torch predictor on the output of a tok2vec layer.

    For `Candidates` it gives the arrays of a `Prediction`, and for a `Lesson` the loss.
    """
    return Model(
        "relation_model",
        _forward,
        layers=[tok2vec],
        refs={"tok2vec": tok2vec},
        shims=[PredictorShim(make_predictor)],
        attrs={"dropout_rate": 0.0, "predicts_types": predicts_types},
    )


def get_shim(model: Model) -> PredictorShim:
    if not (model.shims and isinstance(model.shims[0], PredictorShim)):
        raise RelexError(f"The model must be a spacy-relex architecture, not {model.name!r}.")
    return model.shims[0]


def initialize_tok2vec(model: Model, docs: list[Doc]) -> int:
    """Initialise the token encoder, and return its width."""
    tok2vec = model.get_ref("tok2vec")
    tok2vec.initialize(X=docs)
    return tok2vec.maybe_get_dim("nO") or tok2vec.predict(docs)[0].shape[1]


def _forward(model: Model, task: Candidates | Lesson, is_train: bool) -> tuple[Any, Callable]:
    shim, xp = get_shim(model), model.ops.xp
    candidates = task.candidates if isinstance(task, Lesson) else task
    tok2vec, layout = model.get_ref("tok2vec"), candidates.layout
    docs, rows = _encoder_input(tok2vec, layout)
    vectors, backprop_tok2vec = tok2vec(docs, is_train)
    # A transformer gives an empty Doc an array of another width.
    filled = [each for each in vectors if len(each)]
    joined = xp.ascontiguousarray(filled[0]) if len(filled) == 1 else xp.concatenate(filled)
    device = next(shim.predictor.parameters()).device
    encoded = xp2torch(joined, requires_grad=is_train, device=device)
    tokens = encoded if rows is None else encoded[torch.as_tensor(rows, device=device)]

    def tensor(array: np.ndarray | None) -> Any:
        return None if array is None else torch.as_tensor(array, device=tokens.device)

    batch = Batch(*map(tensor, _arrays(candidates, shim.predictor.needs_parse)))
    shim.set_mode(is_train, model.attrs["dropout_rate"])
    if not isinstance(task, Lesson):
        with torch.inference_mode():
            prediction = shim.predictor.predict(tokens, batch)
        return [None if each is None else each.cpu().numpy() for each in prediction], lambda _: None

    bags = task.bags and Bags(tensor(task.bags[0]), tensor(task.bags[1]), task.bags[2])
    gold = Gold(tensor(task.classes), bags, tensor(task.span_types))
    # A batch without candidates still sends a gradient, of zeros: a shared encoder only learns
    # from its other listeners once the last one has answered.
    loss = shim.predictor.loss(tokens, batch, gold) if candidates.has_work else tokens.sum() * 0

    def backprop(d_loss: float) -> None:
        (loss * d_loss).backward()
        assert encoded.grad is not None
        ends = np.cumsum([len(doc) for doc in docs])
        backprop_tok2vec(xp.split(torch2xp(encoded.grad), ends[:-1].tolist()))

    return loss.item(), backprop


def find_listeners(model: Model) -> list[Model]:
    """The layers that take their output from a shared encoder."""
    return [node for node in model.walk() if hasattr(node, "upstream_name")]


def _encoder_input(tok2vec: Model, layout: Layout) -> tuple[list[Doc], Ints | None]:
    """The Docs to encode. If they have white space, also the rows of the output that are words."""
    if tok2vec.attrs.get("mark_spans"):
        return mark_spans(layout), None
    # A lookup reads no neighbours, and a listener must be given the Docs that its encoder saw.
    if tok2vec.name == EMBED_NAME or find_listeners(tok2vec):
        return list(layout.docs), layout.word_tokens if layout.has_white_space else None
    docs = [without_white_space(doc) for doc in layout.docs]
    has_words = np.diff(layout.doc_starts) > 0
    return [
        doc if kept else Doc(doc.vocab) for doc, kept in zip(docs, has_words, strict=True)
    ], None


def _arrays(candidates: Candidates, needs_parse: bool) -> list[np.ndarray | None]:
    """The fields of a `Batch`."""
    layout = candidates.layout
    if needs_parse and not all(doc.has_annotation("DEP") for doc in layout.docs):
        raise RelexError(
            "This model reads the dependency parse, which nothing has set. Put a parser before "
            "the relation extractor. For training, also list it under `annotate` in "
            "[corpora.train]."
        )
    return [
        layout.bounds,
        candidates.span_types,
        candidates.args,
        candidates.windows,
        candidates.allowed,
        layout.heads if needs_parse else None,
        candidates.span_windows,
    ]

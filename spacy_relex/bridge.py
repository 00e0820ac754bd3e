"""The one bridge between thinc and torch."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import safetensors.torch
import srsly
import torch
from spacy.tokens import Doc
from thinc.api import Model, PyTorchShim, torch2xp, xp2torch
from thinc.util import get_torch_default_device

from .candidates import Candidates
from .errors import RelexError
from .layout import Bools, Ints
from .nn.bags import Bags, Strategy
from .nn.batch import Batch, Task
from .nn.classifier import Classifier, Gold

# torch's thread pool doesn't survive a fork: a child that uses it waits for ever.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=partial(torch.set_num_threads, 1))


class Question(NamedTuple):
    """A model's input. With `gold` (candidates, classes), the output is the loss.

    bags: The fields of `Bags`, as arrays.
    """

    candidates: Candidates
    gold: Bools | None = None
    bags: tuple[Ints, Ints, Strategy] | None = None


class ClassifierShim(PyTorchShim):
    """Holds a `Classifier`, which can only be built once the task is known."""

    def __init__(self, make_classifier: Callable[[Task], Classifier]) -> None:
        super().__init__(None)
        self.make_classifier = make_classifier

    @property
    def classifier(self) -> Classifier:
        return self._model

    def build(self, task: Task) -> None:
        self.cfg = {"task": list(task)}
        self._model = self.make_classifier(task).to(get_torch_default_device())
        if task.arity != 2 and self.classifier.network.pairs_only:
            raise RelexError(
                f"The relations have {task.arity} arguments, and this network takes only pairs."
            )

    def set_mode(self, is_train: bool, dropout: float) -> None:
        if is_train or self.classifier.training:
            self.classifier.train(is_train)
            for module in self.classifier.modules():
                if isinstance(module, torch.nn.Dropout):
                    module.p = dropout

    @contextmanager
    def use_params(self, params: dict) -> Iterator[None]:
        """Use averaged weights. thinc's shim looks for them under keys that it doesn't write."""
        weights = dict(self.classifier.named_parameters()) if self.cfg else {}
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
        state = self.classifier.state_dict() if self.cfg else {}
        return safetensors.torch.save({name: value.contiguous() for name, value in state.items()})

    def load_weights(self, task: Task, data: bytes) -> None:
        self.build(task)
        self.classifier.load_state_dict(safetensors.torch.load(data))

    def to_bytes(self) -> bytes:
        return srsly.msgpack_dumps([self.cfg, self.weights_to_bytes()])

    def from_bytes(self, bytes_data: bytes) -> "ClassifierShim":
        cfg, weights = srsly.msgpack_loads(bytes_data)
        if cfg:
            self.load_weights(Task(*cfg["task"]), weights)
        return self


def wrap(tok2vec: Model, make_classifier: Callable[[Task], Classifier]) -> Model[Question, Any]:
    """A thinc model that runs a torch classifier on the output of a tok2vec layer."""
    return Model(
        "relation_model",
        _forward,
        layers=[tok2vec],
        refs={"tok2vec": tok2vec},
        shims=[ClassifierShim(make_classifier)],
        attrs={"dropout_rate": 0.0},
    )


def get_shim(model: Model) -> ClassifierShim:
    if not (model.shims and isinstance(model.shims[0], ClassifierShim)):
        raise RelexError(f"The model must be a spacy-relex architecture, not {model.name!r}.")
    return model.shims[0]


def initialize_tok2vec(model: Model, docs: list[Doc]) -> int:
    """Initialise the token encoder, and return its width."""
    tok2vec = model.get_ref("tok2vec")
    tok2vec.initialize(X=docs)
    return tok2vec.maybe_get_dim("nO") or tok2vec.predict(docs)[0].shape[1]


def _forward(model: Model, question: Question, is_train: bool) -> tuple[Any, Callable]:
    shim, xp = get_shim(model), model.ops.xp
    candidates = question.candidates
    docs = list(candidates.layout.docs)
    vectors, backprop_tok2vec = model.get_ref("tok2vec")(docs, is_train)
    tokens = xp2torch(xp.concatenate(vectors), requires_grad=is_train)
    batch = _to_batch(candidates, shim.classifier.network.needs_parse, tokens.device)
    shim.set_mode(is_train, model.attrs["dropout_rate"])
    if question.gold is None:
        with torch.inference_mode():
            prediction = shim.classifier.predict(tokens, batch)
        return [array.cpu().numpy() for array in prediction], lambda _: None

    tensor = partial(torch.as_tensor, device=tokens.device)
    bags = question.bags and Bags(
        tensor(question.bags[0]), tensor(question.bags[1]), question.bags[2]
    )
    gold = Gold(tensor(question.gold), bags)
    # A batch without candidates still sends a gradient, of zeros: a shared encoder only learns
    # from its other listeners once the last one has answered.
    loss = shim.classifier.loss(tokens, batch, gold) if len(batch) else tokens.sum() * 0

    def backprop(d_loss: float) -> None:
        (loss * d_loss).backward()
        assert tokens.grad is not None
        ends = np.cumsum([len(doc) for doc in docs])
        backprop_tok2vec(xp.split(torch2xp(tokens.grad), ends[:-1].tolist()))

    return loss.item(), backprop


def _to_batch(candidates: Candidates, needs_parse: bool, device: torch.device) -> Batch:
    layout = candidates.layout
    if needs_parse and not all(doc.has_annotation("DEP") for doc in layout.docs):
        raise RelexError(
            "This model reads the dependency parse, which nothing has set. Put a parser before "
            "the relation extractor. For training, also list it under `annotate` in "
            "[corpora.train]."
        )
    arrays: list[np.ndarray] = [
        layout.bounds,
        candidates.span_types,
        candidates.args,
        candidates.windows,
    ]
    arrays += [candidates.allowed, *([layout.heads] if needs_parse else [])]
    return Batch(*(torch.as_tensor(array, device=device) for array in arrays))

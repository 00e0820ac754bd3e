"""The thinc shims that hold a model's torch weights."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

import safetensors.torch
import srsly
import torch
from thinc.api import Model, Optimizer, PyTorchShim, Shim, xp2torch
from thinc.util import get_torch_default_device

from ..candidates.builder import CandidateBuilder
from ..candidates.gold import GoldAnnotation
from ..candidates.schema import Schema
from ..nn.batch import Sizes
from ..nn.network import Predictor
from ..nn.resizing import copy_weights, freeze_all_but_classes
from ..util.errors import RelexError
from .threads import fork_safe

NETWORK, TOK2VEC = "network.safetensors", "tok2vec.msgpack"
#: A corpus has one tuple to a text if this share of its texts do.
ONE_TUPLE_SHARE = 0.9


class RelationShim(Shim):
    """What `relation_extractor` needs of a model beyond its forward pass.

    Each method is given the thinc model that has this as its first shim.
    """

    #: Whether training may run two Docs together, as if a sentence boundary had been missed.
    reads_joined_docs = True
    #: Whether the model scores pairs of entities, each from all its mentions.
    relates_entities = False

    @property
    def multi_label(self) -> bool:
        """Whether the model can learn several labels for one candidate."""
        raise NotImplementedError

    def initialize(
        self, model: Model, builder: CandidateBuilder, annotations: Sequence[GoldAnnotation]
    ) -> None:
        """Make an untrained model for the builder's schema and this training data."""
        raise NotImplementedError

    def grow(
        self, old: CandidateBuilder, new: CandidateBuilder, annotations: Sequence[GoldAnnotation]
    ) -> None:
        """Make room for the labels and entity types that `new` has after those of `old`."""
        raise NotImplementedError

    def freeze(self, schema: Schema, learning: Collection[str]) -> None:
        """From now on, only these labels' own weights learn. A model without such learns on."""

    def dump(self, model: Model) -> tuple[dict[str, Any], dict[str, bytes]]:
        """The model's entries for `meta.json`, and the content of each of its files."""
        raise NotImplementedError

    def load(self, model: Model, meta: dict[str, Any], read: Callable[[str], bytes]) -> None:
        """The reverse of `dump`. `read` gives a file's content."""
        raise NotImplementedError


class PredictorShim(PyTorchShim, RelationShim):
    """Holds a torch `Predictor` for thinc. It is built late, since the data decides its sizes."""

    def __init__(self, make_predictor: Callable[[Sizes], Predictor]) -> None:
        super().__init__(None)
        self.make_predictor = make_predictor
        # thinc forgets the chosen device in any other thread.
        self._device = get_torch_default_device()
        #: Whether only some labels' own weights learn.
        self.is_frozen = False

    @property
    def predictor(self) -> Predictor:
        """The torch module, once `build` has made it."""
        return self._model

    @property
    def sizes(self) -> Sizes:
        """What `build` has made the predictor for."""
        return Sizes(*self.cfg["task"])

    @property
    def multi_label(self) -> bool:
        """Whether the objective can learn several labels for one candidate."""
        return self.predictor.multi_label

    def initialize(
        self, model: Model, builder: CandidateBuilder, annotations: Sequence[GoldAnnotation]
    ) -> None:
        """Initialise the token encoder, and build a predictor of the sizes that follow."""
        tok2vec, schema = model.get_ref("tok2vec"), builder.schema
        sample = list(islice((each.doc for each in annotations if len(each.doc)), 10))
        tok2vec.initialize(X=sample)
        width = tok2vec.maybe_get_dim("nO") or tok2vec.predict(sample)[0].shape[1]
        n_single = sum(len(each.spans) == schema.rules.arity for each in annotations)
        sizes = Sizes(
            token_width=width,
            n_types=builder.n_types,
            n_classes=len(self._list_outputs(schema)),
            arity=schema.rules.arity,
            one_tuple=n_single >= ONE_TUPLE_SHARE * len(annotations),
            multi_label=schema.multi_label,
        )
        self.build(sizes)

    def _list_outputs(self, schema: Schema) -> list[str]:
        """The label of each of the predictor's outputs."""
        return [label for label, _ in schema.classes]

    @fork_safe()
    def grow(
        self, old: CandidateBuilder, new: CandidateBuilder, annotations: Sequence[GoldAnnotation]
    ) -> None:
        """Rebuild the predictor, first with more types and then with more classes."""
        if new.n_types > old.n_types:
            places = [new.type_names.index(name) for name in old.type_names]
            self._resize(self.sizes._replace(n_types=new.n_types), places, new.n_types)
        n_old, n_new = self.sizes.n_classes, len(self._list_outputs(new.schema))
        if n_new > n_old:
            self._resize(self.sizes._replace(n_classes=n_new), range(n_old), n_new)

    @fork_safe()
    def freeze(self, schema: Schema, learning: Collection[str]) -> None:
        """From now on, only these labels' own weights learn."""
        outputs = [at for at, label in enumerate(self._list_outputs(schema)) if label in learning]
        larger = self.make_predictor(self.sizes._replace(n_classes=self.sizes.n_classes + 1))
        freeze_all_but_classes(self.predictor, larger, outputs)
        self.is_frozen = True

    def _resize(self, sizes: Sizes, places: Sequence[int], n_new: int) -> None:
        trained = self.predictor
        self.build(sizes)
        copy_weights(trained, self.predictor, places, n_new)

    def dump(self, model: Model) -> tuple[dict[str, Any], dict[str, bytes]]:
        """The predictor's sizes, and a file each for its weights and the token encoder's."""
        files = {NETWORK: self.weights_to_bytes(), TOK2VEC: model.get_ref("tok2vec").to_bytes()}
        return {"task": self.cfg.get("task")}, files

    def load(self, model: Model, meta: dict[str, Any], read: Callable[[str], bytes]) -> None:
        """The reverse of `dump`."""
        self.load_weights(Sizes(*meta["task"]), read(NETWORK))
        model.get_ref("tok2vec").from_bytes(read(TOK2VEC))

    @fork_safe()
    def build(self, sizes: Sizes) -> None:
        """Make the predictor, with random weights."""
        self.cfg = {"task": list(sizes)}
        self._model = self.make_predictor(sizes).to(self._device)
        # An optimizer keeps its moments under the shim's id, and those fit only the old weights.
        self.id, self.is_frozen = Shim(None).id, False
        if sizes.arity != 2 and self.predictor.pairs_only:
            raise RelexError(
                f"The relations have {sizes.arity} arguments, and this network takes only pairs. "
                "spacy-relex.AGGCN.v1 and spacy-relex.SpanPair.v1 take any number."
            )

    def set_mode(self, is_train: bool, dropout: float) -> None:
        """Switch between training and prediction, and pass spaCy's dropout rate on to torch."""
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
        self._forget_derived()
        try:
            yield
        finally:
            for name, data in backup.items():
                weights[name].data = data
            self._forget_derived()

    def finish_update(self, optimizer: Optimizer) -> None:
        """Take one step."""
        super().finish_update(optimizer)
        self._forget_derived()

    def _forget_derived(self) -> None:
        """A predicting network keeps what it derives from its weights, until its mode is set."""
        if self.cfg and not self.predictor.training:
            self.predictor.eval()

    def weights_to_bytes(self) -> bytes:
        """The weights as a safetensors file. thinc's own format would be a pickle."""
        state = self.predictor.state_dict() if self.cfg else {}
        return safetensors.torch.save({name: value.contiguous() for name, value in state.items()})

    @fork_safe()
    def load_weights(self, sizes: Sizes, data: bytes) -> None:
        """Make the predictor, with the weights from `weights_to_bytes`."""
        self.build(sizes)
        self.predictor.load_state_dict(safetensors.torch.load(data))

    def to_bytes(self) -> bytes:
        """The sizes and the weights."""
        return srsly.msgpack_dumps([self.cfg, self.weights_to_bytes()])

    def from_bytes(self, bytes_data: bytes) -> PredictorShim:
        """The reverse of `to_bytes`."""
        cfg, weights = srsly.msgpack_loads(bytes_data)
        if cfg:
            self.load_weights(Sizes(*cfg["task"]), weights)
        return self


def get_shim(model: Model) -> RelationShim:
    """The shim of a model that one of our architectures has built. Any other is refused."""
    if not (model.shims and isinstance(model.shims[0], RelationShim)):
        raise RelexError(f"The model must be a spacy-relex architecture, not {model.name!r}.")
    return model.shims[0]

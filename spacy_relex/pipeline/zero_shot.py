"""The `zero_shot_relation_extractor` pipeline component."""

import json
from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span
from thinc.util import get_torch_default_device

from ..candidates.batch import Candidates, ScoredCandidates
from ..candidates.builder import CandidateBuilder
from ..candidates.decisions import check_threshold
from ..doc.spans import entity_type
from ..models.entailment.nli import Entailment
from ..models.entailment.queries import score_by_entailment
from ..models.entailment.screening import SCREENS, Scorer, score_screened
from ..models.transformer import require_extra
from ..models.transformer.untrusted import check_saved_model
from ..util.errors import RelexError
from ..util.escaping import unescape
from ..util.files import parse_json, read_text
from .base import BaseExtractor, ExtractorSettings
from .callers import is_overridden
from .checks import require_entity_types
from .descriptions import make_schema, parse_descriptions

#: The attribute that holds each model, by the name of its setting and of its saved folder.
ROLES = {"model": "entailment", "screen": "screen"}


class ZeroShotExtractor(BaseExtractor, Pipe):
    """Finds relations from descriptions alone: one holds if the text entails a template of it.

    The models load on first use. The other settings are those of `relation_extractor`. By default,
    a pair lies in one sentence, at most 64 tokens apart, and needs a score of 0.5.

    Settings:
        relations: The fields of a `Description` for each label.
        model: An entailment model on the Hugging Face hub, or a folder. Its config must name a
            class that starts with "entail".
        screen: A smaller entailment model, which throws out the plainly false cases first. With
            true, the default model gets its small sibling, and any other none. With false, `model`
            reads every query.
        int8: Predict with 8-bit products on an x86 CPU, which is faster.
        bfloat16: Where `int8` doesn't apply, run in bfloat16 if the hardware has it.

    Example:
        >>> relations = {"works_for": {"templates": "{head} works for {tail}.", "head": "PERSON"}}
        >>> config = {"relations": relations, "model": "cross-encoder/nli-MiniLM2-L6-H768"}
        >>> nlp = spacy.load("pipeline", exclude=["relation_extractor"])
        >>> pipe = nlp.add_pipe("zero_shot_relation_extractor", config=config)
        >>> [relation.args for relation in nlp("Bob is an engineer at Acme.")._.relations]
        [(Bob, Acme)]
    """

    def __init__(
        self,
        nlp: Language,
        name: str,
        settings: ExtractorSettings,
        *,
        relations: dict[str, Any],
        model: str,
        screen: str | bool,
        int8: bool,
        bfloat16: bool,
    ) -> None:
        require_extra()
        BaseExtractor.__init__(self, nlp, name, settings)
        self.model_name, self.precision = model, {"bfloat16": bfloat16, "int8": int8}
        self.screen_name = SCREENS.get(model) if screen is True else screen or None
        # The model may be loaded in another thread, where thinc has forgotten the chosen device.
        self.device = get_torch_default_device()
        self.descriptions = parse_descriptions(unescape(relations))
        undirected = (label for label, each in self.descriptions.items() if each.symmetric)
        self.symmetric = sorted({*self.symmetric, *undirected})
        self.schema = make_schema(self.descriptions, self.symmetric, self.overrides)
        check_threshold(self.threshold, self.schema)
        #: The saved folder of each model, by its role.
        self._saved: dict[str, Path] = {}
        self._checked_vocab: int | None = None

    @property
    def builder(self) -> CandidateBuilder:
        """What turns a batch's spans into candidates, under the present settings."""
        return CandidateBuilder(
            self.schema,
            spans_key=self.spans_key,
            entity_labels=self.entity_labels,
            suggester=self.suggester,
        )

    @cached_property
    def entailment(self) -> Entailment:
        """The model, which is loaded on first use."""
        return Entailment(self._saved.get("model", self.model_name), self.device, **self.precision)

    @cached_property
    def screen(self) -> Entailment | None:
        """The small model that goes first, if there is one. It is loaded on first use."""
        name = self._saved.get("screen", self.screen_name)
        return Entailment(name, self.device, **self.precision) if name else None

    def settings(self) -> dict[str, Any]:
        """The shared settings, and the descriptions."""
        relations = {label: each.model_dump() for label, each in self.descriptions.items()}
        listed = [label for label in self.symmetric if not self.descriptions[label].symmetric]
        return super().settings() | {"relations": relations, "symmetric": listed}

    def predict(self, docs: Iterable[Doc]) -> ScoredCandidates | None:
        """Score the candidates of a batch, without changing its Docs. None if there are none."""
        docs = list(docs)
        if docs and self._checked_vocab != id(docs[0].vocab):
            require_entity_types(self.find_host(), self.builder)
            self._checked_vocab = id(docs[0].vocab)
        return super().predict(docs)

    def score_batch(self, candidates: Candidates) -> ScoredCandidates:
        """Give each class the highest probability of entailment among its templates."""
        templates = {label: each.templates for label, each in self.descriptions.items()}
        scorer: Scorer = self.entailment
        if self.screen:
            scorer = partial(score_screened, self.screen, self.entailment)
        return score_by_entailment(scorer, candidates, templates, self._takes)

    def _takes(self, label: str, head: Span, tail: Span) -> bool:
        head_type, tail_type = (entity_type(arg, self.entity_labels) for arg in (head, tail))
        return self.descriptions[label].takes(head_type, tail_type)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Save the models in a folder, so that the pipeline loads without the hub."""
        for role, attribute in ROLES.items():
            folder, source = Path(path, role), self._saved.get(role)
            is_there = source and source.resolve() == folder.resolve()
            if not is_there and (model := getattr(self, attribute)):
                model.save(folder)
        Path(path, "meta.json").write_text(json.dumps(self._names), encoding="utf-8")
        self.save_config(Path(path))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Use the saved models, unless the caller of `spacy.load` has overridden them."""
        meta = parse_json(read_text(Path(path, "meta.json")), Path(path, "meta.json"))
        if meta["model"] != self.model_name and not is_overridden(self.name, "model"):
            raise RelexError(
                f"{path}: the pipeline was saved with the model {meta['model']}, but its config "
                f"names {self.model_name}. To use that, override components.{self.name}.model "
                "in spacy.load."
            )
        self._saved = {
            role: check_saved_model(Path(path, role).absolute()) for role in self._adopt(meta)
        }
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """The models' files as bytes, so that the pipeline loads without the hub."""
        self.update_config()
        screen_files = self.screen.to_files() if self.screen else None
        files = {"files": self.entailment.to_files(), "screen_files": screen_files}
        return srsly.msgpack_dumps(self._names | files)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Load what `to_bytes` gave. If that is empty or of another model, `model` is used."""
        saved = srsly.msgpack_loads(bytes_data) if bytes_data else {}
        for role in self._adopt(saved):
            files = saved["files" if role == "model" else "screen_files"]
            setattr(self, ROLES[role], Entailment.from_files(files, self.device, **self.precision))
        return self

    @property
    def _names(self) -> dict[str, str | None]:
        return {"model": self.model_name, "screen": self.screen_name}

    def _adopt(self, saved: Mapping[str, Any]) -> list[str]:
        """The roles whose saved model is the one that the settings name."""
        # A pipeline that was saved without a screen mustn't need the hub for one.
        lacks_screen = saved.get("model") == self.model_name and not saved.get("screen")
        if lacks_screen and not is_overridden(self.name, "screen"):
            self.screen_name = None
        return [role for role, name in self._names.items() if name and saved.get(role) == name]

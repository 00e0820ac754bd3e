"""The factories that spaCy finds through entry points.

spaCy imports this module whenever it creates any pipeline. It stands outside the package so
that an installed but unused spacy-relex registers no extension and loads none of its models.
"""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

from spacy.language import Language
from thinc.api import Config, Model

SETTINGS = """
spans_key = null
threshold = null
symmetric = []
entity_labels = {}
scorer = {"@scorers": "spacy-relex.Scorer.v1"}
candidates = {"@misc": "spacy-relex.Candidates.v1"}
suggester = {"@misc": "spacy-relex.NearbySuggester.v1"}
"""

SCORE_WEIGHTS = {
    "rel_micro_p": 0.0,
    "rel_micro_r": 0.0,
    "rel_micro_f": 1.0,
    "rel_macro_f": None,
    "rel_per_type": None,
}


def shared_settings() -> dict[str, Any]:
    """The defaults of the settings that all extractors have."""
    return Config().from_str(f"[settings]{SETTINGS}")["settings"]


def preset_model(file: str, component: str) -> dict[str, Any]:
    """A component's model in one of the presets' files, read without importing the package."""
    package = find_spec("spacy_relex")
    assert package and package.origin
    preset = Config().from_disk(Path(package.origin).parent / "presets" / f"{file}.cfg")
    return preset["components"][component]["model"]


def default_config() -> dict[str, Any]:
    """The default settings, with the model of the `fast` preset."""
    own = {
        "bags": None,
        "overwrite_ents": False,
        "wrong_spans": 0.0,
        "assume_related": False,
        "soft_labels": False,
    }
    return shared_settings() | own | {"model": preset_model("fast", "relation_extractor")}


def make_relation_extractor(
    nlp: Language,
    name: str,
    model: Model,
    candidates: Any,
    suggester: Callable,
    spans_key: str | None,
    entity_labels: dict[str, str],
    symmetric: list[str],
    threshold: float | list[list] | dict[str, float] | None,
    bags: Literal["at_least_one", "attention", "mean"] | None,
    overwrite_ents: bool,
    wrong_spans: float,
    assume_related: bool,
    soft_labels: bool,
    scorer: Callable | None,
) -> Callable:
    """The factory `relation_extractor`. `RelationExtractor` describes the settings."""
    from spacy_relex.pipeline.base import ExtractorSettings
    from spacy_relex.pipeline.relation_extractor import RelationExtractor

    settings = ExtractorSettings(
        candidates=candidates,
        suggester=suggester,
        spans_key=spans_key,
        entity_labels=entity_labels,
        symmetric=symmetric,
        threshold=threshold,
        scorer=scorer,
    )
    return RelationExtractor(
        nlp,
        model,
        name,
        settings,
        bags=bags,
        overwrite_ents=overwrite_ents,
        wrong_spans=wrong_spans,
        assume_related=assume_related,
        soft_labels=soft_labels,
    )


@Language.factory(
    "zero_shot_relation_extractor",
    assigns=["doc._.relations"],
    default_config=shared_settings()
    | {"relations": {}, "model": "cross-encoder/nli-deberta-v3-base"}
    | {"screen": True, "int8": True, "bfloat16": False},
    default_score_weights=SCORE_WEIGHTS,
)
def make_zero_shot_extractor(
    nlp: Language,
    name: str,
    relations: dict[str, Any],
    model: str,
    screen: str | bool,
    int8: bool,
    bfloat16: bool,
    candidates: Any,
    suggester: Callable,
    spans_key: str | None,
    entity_labels: dict[str, str],
    symmetric: list[str],
    threshold: float | list[list] | dict[str, float] | None,
    scorer: Callable | None,
) -> Callable:
    """The factory `zero_shot_relation_extractor`. `ZeroShotExtractor` describes the settings."""
    from spacy_relex.pipeline.base import ExtractorSettings
    from spacy_relex.pipeline.zero_shot import ZeroShotExtractor

    settings = ExtractorSettings(
        candidates=candidates,
        suggester=suggester,
        spans_key=spans_key,
        entity_labels=entity_labels,
        symmetric=symmetric,
        threshold=threshold,
        scorer=scorer,
    )
    return ZeroShotExtractor(
        nlp,
        name,
        settings,
        relations=relations,
        model=model,
        screen=screen,
        int8=int8,
        bfloat16=bfloat16,
    )


@Language.factory(
    "general_relation_extractor",
    assigns=["doc._.relations"],
    default_config={name: value for name, value in shared_settings().items() if name != "symmetric"}
    | {"labels": None, "int8": True, "suggester": {"@misc": "spacy-relex.ProseSuggester.v1"}},
    default_score_weights=SCORE_WEIGHTS,
)
def make_general_extractor(
    nlp: Language,
    name: str,
    labels: list[str] | None,
    int8: bool,
    candidates: Any,
    suggester: Callable,
    spans_key: str | None,
    entity_labels: dict[str, str],
    threshold: float | list[list] | dict[str, float] | None,
    scorer: Callable | None,
) -> Callable:
    """The factory `general_relation_extractor`. `GeneralExtractor` describes the settings."""
    from spacy_relex.pipeline.base import ExtractorSettings
    from spacy_relex.pipeline.general import GeneralExtractor

    settings = ExtractorSettings(
        candidates=candidates,
        suggester=suggester,
        spans_key=spans_key,
        entity_labels=entity_labels,
        symmetric=[],
        threshold=threshold,
        scorer=scorer,
    )
    return GeneralExtractor(nlp, name, settings, labels=labels, int8=int8)


@Language.factory(
    "relation_ruler",
    assigns=["doc._.relations"],
    default_config={"spans_key": None, "symmetric": [], "overwrite": False},
)
def make_relation_ruler(
    nlp: Language, name: str, spans_key: str | None, symmetric: list[str], overwrite: bool
) -> Callable:
    """The factory `relation_ruler`."""
    from spacy_relex.pipeline.relation_ruler import RelationRuler

    return RelationRuler(nlp, name, spans_key, symmetric, overwrite)


@Language.factory("entity_resolver", assigns=["doc._.entities"], default_config={"spans_key": None})
def make_entity_resolver(nlp: Language, name: str, spans_key: str | None) -> Callable:
    """The factory `entity_resolver`."""
    from spacy_relex.pipeline.entity_resolver import EntityResolver

    return EntityResolver(nlp, name, spans_key)


@Language.factory("relation_status")
def make_relation_status(nlp: Language, name: str) -> Callable:
    """The factory `relation_status`."""
    from spacy_relex.pipeline.relation_status import RelationStatus

    return RelationStatus(nlp, name)


@Language.factory("mention_finder", assigns=["doc.ents"])
def make_mention_finder(nlp: Language, name: str) -> Callable:
    """The factory `mention_finder`."""
    from spacy_relex.pipeline.mention_finder import MentionFinder

    return MentionFinder(nlp, name)


@Language.factory(
    "entity_tagger",
    assigns=["doc.ents", "token.ent_iob", "token.ent_type"],
    default_config={"model": preset_model("entity_tagger", "entity_tagger")},
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_entity_tagger(nlp: Language, name: str, model: Model) -> Callable:
    """The factory `entity_tagger`."""
    from spacy_relex.pipeline.entity_tagger import EntityTagger, score_ents

    return EntityTagger(nlp.vocab, model, name, scorer=score_ents)


@Language.factory(
    "span_tagger",
    assigns=["doc.spans"],
    default_config={
        "model": preset_model("span_tagger", "span_tagger"),
        "spans_key": "sc",
        "threshold": 0.5,
    },
    default_score_weights={"spans_sc_f": 1.0, "spans_sc_p": 0.0, "spans_sc_r": 0.0},
)
def make_span_tagger(
    nlp: Language, name: str, model: Model, spans_key: str, threshold: float
) -> Callable:
    """The factory `span_tagger`."""
    from spacy_relex.pipeline.span_tagger import SpanTagger

    return SpanTagger(nlp.vocab, model, name, spans_key, threshold)


@Language.factory("hide_white_space")
def make_white_space_hider(nlp: Language, name: str) -> Callable:
    """The factory `hide_white_space`."""
    from spacy_relex.pipeline.white_space import hide_white_space

    return hide_white_space


@Language.factory("restore_white_space")
def make_white_space_restorer(nlp: Language, name: str) -> Callable:
    """The factory `restore_white_space`."""
    from spacy_relex.pipeline.white_space import restore_white_space

    return restore_white_space


# spaCy's rel_component tutorial has the same factory name. Whoever imported it means to use it.
if not Language.has_factory("relation_extractor"):
    Language.factory(
        "relation_extractor",
        assigns=["doc._.relations"],
        default_config=default_config(),
        default_score_weights=SCORE_WEIGHTS,
        func=make_relation_extractor,
    )

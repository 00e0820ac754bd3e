"""Loading a pipeline with plain errors, and completing it for whole documents."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from ..util.errors import RelexError
from ..util.escaping import escape
from .components import extractors, has_parser
from .descriptions import parse_descriptions, read_descriptions

GENERAL_EXTRACTOR = "general_relation_extractor"
#: A YAML file with a `Description` for each label, or such a file's content.
Descriptions = str | Path | Mapping[str, Any]


def load_pipeline(name: str | Path, overrides: dict[str, Any] | None = None) -> Language:
    """A pipeline by package name or folder, or a blank one such as `blank:en`."""
    try:
        return spacy.load(name, config=overrides or {})
    except (OSError, ImportError) as error:
        raise RelexError(
            f"{name}: can't load this pipeline. Give an installed package's name, or a folder "
            f"such as training/model-best. {error}"
        ) from None
    except RelexError:
        raise
    except (ValueError, EOFError) as error:
        raise RelexError(
            f"{name}: a file of this pipeline is damaged, or its config is wrong. {error}"
        ) from None


def load(
    name: str | Path, *, describe: Descriptions | None = None, model: str | None = None
) -> Language:
    """Load a spaCy pipeline, and add what it lacks to turn whole documents into facts.

    That is `entity_resolver`, `general_relation_extractor` unless it has an extractor, and
    `relation_status`. Two more components hide line breaks and other white space from spaCy's own.

    Args:
        name: A pipeline's folder, or its package's name. It needs a recogniser, and for pronouns
            and negation an English parser.
        describe: A YAML file or a dict with a `Description` for each label. They go to a
            `zero_shot_relation_extractor`, which takes the ready-made model's place.
        model: Another entailment model than the default, to read the descriptions.

    Example:
        >>> nlp = load("en_core_web_sm")  # doctest: +SKIP
        >>> nlp("Ada Berg is 40. She works for Intel.")._.facts  # doctest: +SKIP
        [works_for('Ada Berg', 'Intel', score=1.00, status='asserted')]
    """
    return complete_pipeline(load_pipeline(name), describe, model)


def load_without_extractors(name: str | Path) -> Language:
    """A pipeline for its spans and its parse, to which another extractor can be added."""
    nlp = load_pipeline(name)
    status = [name for name in nlp.pipe_names if nlp.pipe_factories[name] == "relation_status"]
    for each in [*(pipe.name for pipe in extractors(nlp)), *status]:
        nlp.remove_pipe(each)
    return nlp


def complete_pipeline(nlp: Language, describe: Descriptions | None, model: str | None) -> Language:
    """Add to a loaded pipeline what `load` adds."""
    if describe is not None:
        if own := extractors(nlp):
            raise RelexError(
                f"The pipeline has its own extractor, {own[0].name}. Leave out the descriptions, "
                "or give a pipeline without one, such as en_core_web_lg."
            )
        add_described_extractor(nlp, describe, {"model": model} if model else {})
    elif not extractors(nlp):
        nlp.add_pipe(GENERAL_EXTRACTOR)
    first, last = extractors(nlp)[0].name, extractors(nlp)[-1].name
    factories = set(nlp.pipe_factories.values())
    is_english = nlp.lang == "en"
    can_read_syntax = is_english and has_parser(nlp)
    if "entity_resolver" not in factories and (can_read_syntax or not is_english):
        config = {"spans_key": extractors(nlp)[0].spans_key}
        nlp.add_pipe("entity_resolver", before=first, config=config)
    if not can_read_syntax:
        warnings.warn(
            "The pipeline has no English parser, so pronouns stay unresolved, and what a text "
            "denies or only plans may come out as a fact.",
            stacklevel=3,
        )
    elif "relation_status" not in factories:
        nlp.add_pipe("relation_status", after=last)
    _hide_white_space(nlp)
    return nlp


def add_described_extractor(nlp: Language, describe: Descriptions, config: dict[str, Any]) -> Any:
    """Add a `zero_shot_relation_extractor` with these descriptions and other settings."""
    if isinstance(describe, str | Path):
        descriptions = read_descriptions(Path(describe))
    else:
        descriptions = parse_descriptions(describe, "describe")
    relations = escape({label: each.model_dump() for label, each in descriptions.items()})
    return nlp.add_pipe("zero_shot_relation_extractor", config={**config, "relations": relations})


def _hide_white_space(nlp: Language) -> None:
    """Make `hide_white_space` the first component, and `restore_white_space` the last."""
    for name in ("hide_white_space", "restore_white_space"):
        if name in nlp.component_names:
            nlp.remove_pipe(name)
    nlp.add_pipe("hide_white_space", first=True)
    nlp.add_pipe("restore_white_space")

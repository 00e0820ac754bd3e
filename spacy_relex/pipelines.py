"""Loading pipelines, and telling what their components do."""

from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from .errors import RelexError


def load_pipeline(name: str | Path) -> Language:
    """A pipeline by package name or folder, or a blank one such as `blank:en`."""
    try:
        return spacy.load(name)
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


def recognisers(nlp: Language) -> list[str]:
    """The names of the components that set entities or span groups."""
    return [name for name in nlp.pipe_names if sets_spans(nlp, name)]


def sets_spans(nlp: Language, name: str) -> bool:
    return not {"doc.ents", "doc.spans"}.isdisjoint(nlp.get_pipe_meta(name).assigns)


def finds_spans(nlp: Language) -> bool:
    """Whether the pipeline runs on raw text."""
    return bool(recognisers(nlp)) or any(pipe.finds_spans for pipe in extractors(nlp))


def takes_given_spans(nlp: Language) -> bool:
    """Whether the extractors would work on a Doc's own spans."""
    defer = all(hasattr(nlp.get_pipe(name), "keeps_given_spans") for name in recognisers(nlp))
    return defer and not any(pipe.finds_spans for pipe in extractors(nlp))


def extractors(nlp: Language) -> list[Any]:
    """The components that set relations."""
    return [pipe for _, pipe in nlp.pipeline if hasattr(pipe, "score_candidates")]


def symmetric_labels(nlp: Language) -> set[str]:
    return {label for pipe in extractors(nlp) for label in pipe.symmetric}


def require_extractors(nlp: Language) -> list[Any]:
    if found := extractors(nlp):
        return found
    raise RelexError(f"The pipeline has no relation extractor, only {nlp.pipe_names}.")

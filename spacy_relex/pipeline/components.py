"""Telling what the components of a pipeline do."""

from itertools import takewhile
from typing import cast

from spacy.language import Language
from spacy.tokens import Doc

from ..candidates.protocols import Extractor
from ..util.errors import RelexError


def recognisers(nlp: Language) -> list[str]:
    """The names of the components that set entities or span groups."""
    return [name for name in nlp.pipe_names if sets_spans(nlp, name)]


def sets_spans(nlp: Language, name: str) -> bool:
    """Whether the named component declares that it sets entities or span groups."""
    return not {"doc.ents", "doc.spans"}.isdisjoint(nlp.get_pipe_meta(name).assigns)


def has_parser(nlp: Language) -> bool:
    """Whether the pipeline declares that it sets tags and a dependency parse."""
    assigned = {each for name in nlp.pipe_names for each in nlp.get_pipe_meta(name).assigns}
    return {"token.tag", "token.dep"} <= assigned


def finds_spans(nlp: Language) -> bool:
    """Whether the pipeline runs on raw text."""
    return bool(recognisers(nlp)) or _pairs_tokens(nlp)


def takes_given_spans(nlp: Language) -> bool:
    """Whether the extractors would work on the spans that a Doc comes with."""
    keep_them = all(hasattr(nlp.get_pipe(name), "keeps_given_spans") for name in recognisers(nlp))
    return keep_them and not _pairs_tokens(nlp)


def _pairs_tokens(nlp: Language) -> bool:
    return any(pipe.span_setup == "tokens" for pipe in extractors(nlp))


def extractors(nlp: Language) -> list[Extractor]:
    """The components that set relations."""
    # This runs for every text, and `isinstance` with a protocol takes a hundred times as long.
    return [cast(Extractor, pipe) for _, pipe in nlp.pipeline if hasattr(pipe, "score_candidates")]


def symmetric_labels(nlp: Language) -> set[str]:
    """The labels without a direction, of all the pipeline's extractors."""
    return {label for pipe in extractors(nlp) for label in pipe.symmetric}


def names_before(nlp: Language, pipe: object) -> list[str]:
    """The names of the components that run before this one. None if it isn't in the pipeline."""
    names = [name for name, _ in takewhile(lambda each: each[1] is not pipe, nlp.pipeline)]
    return names if len(names) < len(nlp.pipeline) else []


def require_parse(doc: Doc, name: str) -> None:
    """Refuse a Doc without the tags and the dependency parse that the named component reads."""
    if not (doc.has_annotation("DEP") and doc.has_annotation("TAG")):
        raise RelexError(
            f"{name} reads tags and a dependency parse, which nothing has set. Put it after a "
            "tagger and a parser, such as those of en_core_web_sm. `spacy-relex train --base "
            "en_core_web_sm` keeps them in the pipeline that it trains."
        )


def require_extractors(nlp: Language) -> list[Extractor]:
    """The components that set relations, for a job that needs at least one."""
    if not (found := extractors(nlp)):
        raise RelexError(f"The pipeline has no relation extractor, only {nlp.pipe_names}.")
    for pipe in found:
        if not isinstance(pipe, Extractor):
            raise RelexError(
                f"{type(pipe).__name__} has only part of the protocol spacy_relex.Extractor. "
                "Derive it from that, which supplies defaults."
            )
    return found

"""The words that a relation rests on: those without which its score would fall.

Leaving out a word at a time works for every model, which attention weights would not.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span

from ..candidates.protocols import Extractor
from ..doc.layout import find_passages
from ..doc.relation import Relation
from ..doc.spans import gold_spans, set_spans
from ..doc.storage import get_relations
from ..facts.entities import identify_entity
from .components import names_before, recognisers, require_extractors
from .white_space import pipe_words

#: A word counts if it has this share of the influence of its relation's most influential one.
LEAST_SHARE = 0.3
#: Where no word moves the log-odds by this much, none gets the full weight.
CLEAR_DROP = 2.0


def weigh_words(nlp: Language, doc: Doc) -> dict[Relation, dict[int, float]]:
    """For each of the Doc's relations, the numbers of the tokens that it rests on, with weights.

    A weight lies between 0 and 1. A relation that the pipeline doesn't score is left out.
    """
    spans = gold_spans(doc)
    weights: dict[Relation, dict[int, float]] = {}
    for pipe in require_extractors(nlp):
        relations = [each for each in get_relations(doc) if each.label in pipe.labels]
        passages = find_passages(doc, [each.args for each in relations])
        by_passage = defaultdict(list)
        for relation, passage in zip(relations, passages, strict=True):
            by_passage[passage.start, passage.end].append(relation)
        for (start, end), group in by_passage.items():
            inside = [span for span in spans if start <= span.start and span.end <= end]
            weights.update(_weigh_passage(nlp, pipe, doc[start:end], inside, group))
    return weights


def _weigh_passage(
    nlp: Language,
    pipe: Extractor,
    passage: Span,
    spans: Sequence[Span],
    relations: Sequence[Relation],
) -> Iterator[tuple[Relation, dict[int, float]]]:
    words = [token.i for token in passage if not token.is_space]
    # Half a pair of brackets or quotes confuses a model, and would seem to matter.
    tried = [
        token.i
        for token in passage
        if not (token.is_space or token.is_bracket or token.is_quote)
        and not all(_is_argument(token.i, relation) for relation in relations)
    ]
    variants = [np.array([word for word in words if word != gone]) for gone in [None, *tried]]
    docs = (_copy_words(passage.doc, kept, spans, pipe.spans_key) for kept in variants)
    needed = set(names_before(nlp, pipe)) - set(recognisers(nlp))
    prepared = pipe_words(nlp, docs, disable=set(nlp.pipe_names) - needed)
    by_entity = getattr(pipe, "relates_entities", False)

    def key(relation: Relation, tokens: np.ndarray | range) -> tuple:
        """What stays the same when a word is left out. `tokens` are the original numbers."""
        names = [
            identify_entity(arg) if by_entity else (tokens[arg.start], tokens[arg.end - 1])
            for arg in relation.args
        ]
        return relation.label, *(sorted(names) if relation.label in pipe.symmetric else names)

    scores = [
        {key(each, kept): each.score for candidate in found for each in candidate.relations}
        for kept, found in zip(variants, pipe.score_candidates(prepared), strict=True)
    ]
    all_tokens = range(len(passage.doc))
    for relation in relations:
        if (own := key(relation, all_tokens)) not in scores[0]:
            continue
        whole, *without = _log_odds([each.get(own, 0.0) for each in scores])
        drops = {
            word: whole - value
            for word, value in zip(tried, without, strict=True)
            if not _is_argument(word, relation)
        }
        most = max([CLEAR_DROP, *drops.values()])
        yield (
            relation,
            {at: drop / most for at, drop in drops.items() if drop >= LEAST_SHARE * most},
        )


def _is_argument(token: int, relation: Relation) -> bool:
    return any(arg.start <= token < arg.end for arg in relation.args)


def _copy_words(doc: Doc, kept: np.ndarray, spans: Sequence[Span], spans_key: str | None) -> Doc:
    """A new Doc of these tokens, with what is left of the spans.

    It is one sentence, or else a parser that stumbles over the gap could part the arguments.
    """
    tokens = [doc[number] for number in kept.tolist()]
    spaces = [token.idx + len(token) < following.idx for token, following in pairwise(tokens)]
    copy = Doc(
        doc.vocab,
        words=[token.text for token in tokens],
        spaces=[*spaces, False],
        sent_starts=[number == 0 for number in range(len(tokens))],
    )
    ranges = ((kept.searchsorted([span.start, span.end]).tolist(), span) for span in spans)
    left = [
        Span(copy, start, end, span.label, kb_id=span.kb_id)
        for (start, end), span in ranges
        if start < end
    ]
    set_spans(copy, left, spans_key)
    return copy


def _log_odds(scores: Sequence[float]) -> list[float]:
    """Scores near 1 hardly move, so their odds are compared."""
    clipped = np.clip(scores, 1e-6, 1 - 1e-6)
    return np.log(clipped / (1 - clipped)).tolist()

"""Suggesters choose the tuples of spans that are scored."""

import numpy as np
from spacy.attrs import IS_LOWER, IS_STOP

from ..doc.layout import Bools, Ints, Layout
from ..util.errors import RelexError
from .protocols import Suggester
from .rules import Rules

#: The most tuples in one Doc, before their types are looked at.
MAX_TUPLES = 5_000_000
#: A sentence is a list if it has at least this many spans, and this many for each stop word.
LIST_SPANS, LIST_SPANS_PER_STOP_WORD = 8, 4
#: So is a stretch of this many words, if under this share are stop words or in lower case.
LIST_WORDS, LIST_PLAIN_SHARE = 60, 0.15


def make_nearby_suggester() -> Suggester:
    """The default suggester, which is `suggest_nearby`."""
    return suggest_nearby


def suggest_nearby(layout: Layout, rules: Rules) -> Ints:
    """All tuples within the rules' `max_sentences` and `max_distance`, in text order.

    No other tuple is ever built, so the time grows with the text and not with its square.

    Example:
        >>> rules = nlp.get_pipe("relation_extractor").schema.rules
        >>> suggest_nearby(Layout([doc], [doc.ents]), rules).tolist()
        [[0, 1]]
    """
    starts, ends = layout.bounds.T
    sentence_limit = layout.sentence_starts.take(
        layout.sentence_of(ends - 1) + rules.max_sentences, mode="clip"
    )
    text_limit = layout.text_starts[np.searchsorted(layout.text_starts, starts, side="right")]
    limit = np.minimum(np.minimum(sentence_limit, text_limit), ends + rules.max_distance + 1)
    reach = np.searchsorted(starts, limit)
    args = np.arange(len(starts))[:, None]
    for _ in range(rules.arity - 1):
        counts = reach[args[:, 0]] - args[:, -1] - 1
        _check_size(layout, args[:, 0], counts)
        steps = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
        args = np.repeat(args, counts, axis=0)
        args = np.column_stack([args, args[:, -1] + 1 + steps])
    return _with_distinct_places(layout, args)


def make_prose_suggester() -> Suggester:
    """The default suggester's tuples, but none from a list or a table of names.

    That is a sentence with at least 8 spans, and over 4 of them for each stop word. Or it is a
    stretch of 60 words, of which under 15% are stop words or in lower case.
    """
    return suggest_in_prose


def suggest_in_prose(layout: Layout, rules: Rules) -> Ints:
    """`suggest_nearby`, without the tuples that start in a list of names."""
    flags = np.concatenate([doc.to_array([IS_STOP, IS_LOWER]) for doc in layout.docs])
    is_stop, is_lower = flags[layout.word_tokens].T.astype(bool)
    sentences, n_sentences = layout.sentence_of(layout.bounds[:, 0]), len(layout.sentence_starts)
    n_spans = np.bincount(sentences, minlength=n_sentences)
    n_stops = np.bincount(layout.sentence_of(np.flatnonzero(is_stop)), minlength=n_sentences)
    is_list = (n_spans >= LIST_SPANS) & (n_spans > LIST_SPANS_PER_STOP_WORD * n_stops)
    args = suggest_nearby(layout, rules)
    is_listed = is_list[sentences] | _lie_among_names(layout, is_stop | is_lower)
    return args[~is_listed[args[:, 0]]]


def _lie_among_names(layout: Layout, is_plain: Bools) -> Bools:
    """For each span, whether few of the words around it are plain ones.

    A parser cuts a list with a name on each line into sentences too short to be known as lists.
    """
    first, last = (layout.doc_starts[layout.span_docs + step] for step in (0, 1))
    starts = np.maximum(np.minimum(layout.bounds[:, 0] - LIST_WORDS // 2, last - LIST_WORDS), first)
    ends = np.minimum(starts + LIST_WORDS, last)
    n_plain = np.concatenate([[0], is_plain.cumsum()])
    is_rare = n_plain[ends] - n_plain[starts] < LIST_PLAIN_SHARE * LIST_WORDS
    return is_rare & (ends - starts == LIST_WORDS)


def run_suggester(suggester: Suggester, layout: Layout, rules: Rules) -> Ints:
    """A suggester's tuples as a sorted array (candidates, arity). A user's own are checked."""
    if suggester is suggest_nearby:
        return suggest_nearby(layout, rules)
    args = np.asarray(suggester(layout, rules))
    if not args.size:
        return np.empty((0, rules.arity), np.int64)
    is_table = args.shape[1:] == (rules.arity,) and np.issubdtype(args.dtype, np.integer)
    if not (is_table and args.min() >= 0 and args.max() < len(layout.spans)):
        raise RelexError(
            f"The suggester must return a list or an array of tuples, each of {rules.arity} "
            f"indices into the {len(layout.spans)} of `layout.spans`."
        )
    args = np.unique(np.sort(args.astype(np.int64)), axis=0)
    texts = layout.text_starts.searchsorted(layout.bounds[args, 0], side="right")
    if (texts[:, 0] != texts[:, -1]).any():
        raise RelexError(
            "The suggester has paired spans of different Docs. `layout.span_docs` gives each "
            "span's Doc."
        )
    return _with_distinct_places(layout, args)


def _with_distinct_places(layout: Layout, args: Ints) -> Ints:
    """Drop tuples that hold the same words twice, as a name with two entity types would."""
    bounds = layout.bounds[args]
    return args[(bounds[:, 1:] != bounds[:, :-1]).any(axis=2).all(axis=1)]


def _check_size(layout: Layout, firsts: Ints, counts: Ints) -> None:
    if counts.sum() > MAX_TUPLES:
        sizes = np.bincount(layout.span_docs[firsts], counts)
        if sizes.max() > MAX_TUPLES:
            raise RelexError(
                f"The text {layout.docs[int(sizes.argmax())][:10].text!r}... has over "
                f"{MAX_TUPLES:,} tuples of spans within reach. Split it, or lower the candidate "
                "rules max_distance and max_sentences."
            )

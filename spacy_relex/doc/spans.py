"""Where a Doc's argument spans come from, and where a corpus's spans go."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from ..util.errors import RelexError
from .relation import Relation
from .storage import get_relations, get_unrelated

#: The label of a span that was given without one: `doc.ents` can't hold those.
UNTYPED = "UNTYPED"
#: The span group that holds all of a corpus's spans where some of them overlap.
OVERLAPPING = "relex_spans"


def entity_type(span: Span, entity_labels: Mapping[str, str]) -> str:
    """A span's label as the model knows it: renamed by `entity_labels`, and never empty."""
    label = span.label_
    return entity_labels.get(label, label) or UNTYPED


def find_spans(doc: Doc, spans_key: str | None = None) -> Sequence[Span] | None:
    """The spans that can be arguments, or None if nothing has set any."""
    if (spans_key or OVERLAPPING) in doc.spans:
        return list(doc.spans[spans_key or OVERLAPPING])
    if spans_key is None and doc.has_annotation("ENT_IOB"):
        return doc.ents
    return None if len(doc) else ()


def require_spans(doc: Doc, spans_key: str | None) -> Sequence[Span]:
    """`find_spans`, but with an error that names the fix if nothing has set any."""
    spans = find_spans(doc, spans_key)
    if spans is None:
        place = f"doc.spans[{spans_key!r}]" if spans_key else "doc.ents"
        raise RelexError(
            f"Relations are found between the spans in {place}, which nothing has set. Put a "
            f"recogniser before the relation extractor, or set {place} on a Doc and pass that "
            "Doc to nlp(). `spacy-relex init-config --train-ner` trains both together."
        )
    return spans


def gold_spans(doc: Doc, spans_key: str | None = None) -> list[Span]:
    """Every annotated span, including arguments that aren't listed as spans themselves."""
    return with_arguments(doc, spans_key, get_relations(doc), get_unrelated(doc))


def places_of_spans(doc: Doc) -> set[tuple[int, int]]:
    """The token ranges of the annotated spans. A mention with several ids counts once."""
    return {(span.start, span.end) for span in gold_spans(doc)}


def with_arguments(
    doc: Doc,
    spans_key: str | None,
    relations: Iterable[Relation],
    unrelated: Iterable[Sequence[Span]],
) -> list[Span]:
    """The Doc's spans, and those arguments of the given tuples that aren't among them."""
    spans = list(find_spans(doc, spans_key) or find_spans(doc) or ())
    places = {(span.start, span.end) for span in spans}
    for args in [*(relation.args for relation in relations), *unrelated]:
        for arg in args:
            if (arg.start, arg.end) not in places:
                places.add((arg.start, arg.end))
                spans.append(arg)
    return spans


def number_spans(spans: Sequence[Span]) -> Callable[[Span], int]:
    """A function that gives an argument's index among these spans.

    Where several spans have the argument's tokens, the one with its label and `kb_id` is chosen.
    """
    numbers: dict[tuple, int] = {}
    for number, span in enumerate(spans):
        numbers.setdefault((span.start, span.end), number)
        numbers.setdefault((span.start, span.end, span.label), number)
        numbers[span.start, span.end, span.label, span.kb_id] = number

    def find(arg: Span) -> int:
        key = arg.start, arg.end, arg.label, arg.kb_id
        return next(numbers[key[:size]] for size in (4, 3, 2) if key[:size] in numbers)

    return find


def set_spans(doc: Doc, spans: Sequence[Span], spans_key: str | None = None) -> None:
    """Put spans where `find_spans` looks. Of overlapping ones, `doc.ents` gets the longest."""
    flat = filter_spans(spans)
    doc.set_ents([span if span.label else copy_span(span, doc) for span in flat])
    if len(flat) < len(spans):
        doc.spans[OVERLAPPING] = spans
    if spans_key:
        doc.spans[spans_key] = spans


def add_spans(doc: Doc, spans: Sequence[Span], spans_key: str | None) -> None:
    """Set the spans where `find_spans` looks. Where two clash, the earlier in the list wins."""
    distinct = {(span.start, span.end): span for span in reversed(spans)}
    if (key := spans_key or OVERLAPPING) in doc.spans or spans_key:
        doc.spans[key] = [distinct[place] for place in sorted(distinct)]
    if spans_key is None:
        taken: set[int] = set()
        flat = []
        for span in spans:
            if span.label and taken.isdisjoint(range(span.start, span.end)):
                taken.update(range(span.start, span.end))
                flat.append(span)
        doc.set_ents(flat)


def copy_span(span: Span, doc: Doc, label: str | None = None) -> Span:
    """The same span in another Doc of the same text, widened to that Doc's tokens."""
    label = label or span.label_ or UNTYPED
    copy = doc.char_span(
        span.start_char, span.end_char, label=label, kb_id=span.kb_id_, alignment_mode="expand"
    )
    if copy is None or span.text not in copy.text:
        raise RelexError(f"The span {span.text!r} isn't in the text {doc.text[:60]!r}.")
    return copy

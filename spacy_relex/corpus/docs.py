"""From records to Docs and back."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from spacy.attrs import IDX, LENGTH
from spacy.language import Language
from spacy.tokens import Doc, Span

from ..doc.entries import text_of
from ..doc.mentions import Cluster, Referent, get_mentions, is_added, set_clusters
from ..doc.record_fields import has_own_tokens, record_id, record_meta, set_record_fields
from ..doc.relation import Relation
from ..doc.spans import UNTYPED, find_spans, number_spans, set_spans, with_arguments
from ..doc.storage import (
    EntityRelation,
    get_annotated_for,
    get_entity_relations,
    get_relations,
    get_unrelated,
    is_complete,
    set_annotated_for,
    set_complete,
    set_entity_relations,
    set_relations,
    set_unrelated,
)
from ..util.errors import RelexError
from .entity_relations import shown_relations
from .offsets import trim
from .record import (
    EntityRecord,
    EntityRelationRecord,
    MentionRecord,
    Record,
    RelationRecord,
    SpanRecord,
)


def record_to_doc(record: Record, nlp: Language) -> Doc:
    """The annotated Doc."""
    doc, spans = place_spans(record, nlp)
    if record.has_spans:
        set_spans(doc, [span for span in dict.fromkeys(spans) if not is_added(span)])
    relations = (
        Relation(
            args=tuple(spans[arg] for arg in each.args),
            label=each.label,
            score=1 if each.score is None else each.score,
            status=each.status or "asserted",
            time=_to_span(doc, record.text, each.time) if each.time else None,
            symmetric=bool(each.symmetric),
        )
        for each in shown_relations(record)
    )
    set_relations(doc, dict.fromkeys(relations))
    if (facts := record.entity_relations) is not None:
        set_entity_relations(doc, dict.fromkeys(EntityRelation(f.args, f.label) for f in facts))
    set_unrelated(doc, ([spans[arg] for arg in args] for args in record.unrelated))
    set_complete(doc, record.complete)
    set_annotated_for(doc, record.annotated_for or ())
    set_record_fields(doc, id=record.id, meta=record.meta, own_tokens=record.tokens is not None)
    return doc


def place_spans(record: Record, nlp: Language) -> tuple[Doc, list[Span]]:
    """The text with the record's entities, and a Span for each of its spans, which isn't set yet.

    White space at a span's edge is trimmed. Where an offset then lies inside a token, the token
    is split there, so every span keeps exactly its characters.
    """
    text, clusters = record.text, _to_clusters(record)
    times = [relation.time for relation in record.relations if relation.time]
    edges = [edge for span in [*record.spans, *times] for edge in trim(text, span.start, span.end)]
    edges += [edge for cluster in clusters for *place, _ in cluster.mentions for edge in place]
    doc = _split_tokens(make_doc(record, nlp), edges)
    if clusters:
        set_clusters(doc, clusters, text)
    return doc, [_to_span(doc, text, span) for span in record.spans]


def _to_span(doc: Doc, text: str, span: SpanRecord) -> Any:
    place = trim(text, span.start, span.end)
    return doc.char_span(*place, label=span.label or UNTYPED, kb_id=span.kb_id or "")


def _to_clusters(record: Record) -> list[Cluster]:
    return [
        Cluster(
            entity.name,
            entity.label or UNTYPED,
            entity.kb_id or "",
            [(*trim(record.text, at.start, at.end), bool(at.added)) for at in entity.mentions],
        )
        for entity in record.entities or ()
    ]


def make_doc(record: Record, nlp: Language) -> Doc:
    """The text alone: in the record's own tokens, with their parse, if it has them."""
    if len(record.text) > nlp.max_length:
        raise RelexError(f"the text has more than {nlp.max_length:,} characters. Split it.")
    if record.tokens is None:
        return nlp.make_doc(record.text)
    spaces: list[bool] = []
    words, numbers, position = [], [], 0
    for token in [*record.tokens, None]:
        start = len(record.text) if token is None else record.text.find(token, position)
        gap = record.text[position:start]
        if start < 0 or gap.strip() or token == "":
            raise RelexError(f"`tokens` doesn't spell the text, from character {position} on")
        if gap.startswith(" ") and spaces:
            spaces[-1], gap = True, gap[1:]
        for word in filter(None, [gap, token]):
            words.append(word)
            spaces.append(False)
        numbers.append(len(words) - 1)
        position = start + len(token or "")
    doc = Doc(nlp.vocab, words=words, spaces=spaces)
    if not (record.heads or record.tags):
        return doc
    heads, deps, tags = (
        [max(i - 1, 0) for i in range(len(words))],
        ["dep"] * len(words),
        ["_SP"] * len(words),
    )
    for number, i in enumerate(numbers[:-1]):
        heads[i] = numbers[record.heads[number]] if record.heads else i
        deps[i] = (record.deps and record.deps[number]) or "dep"
        tags[i] = record.tags[number] if record.tags else ""
    parse: dict[str, Any] = {"heads": heads, "deps": deps} if record.heads else {}
    return Doc(nlp.vocab, words=words, spaces=spaces, tags=tags if record.tags else None, **parse)


def doc_to_record(doc: Doc, *, spans_key: str | None = None, scores: bool = False) -> Record:
    """A Doc's text and annotation as a record of the corpus format, without its tokens.

    Args:
        doc: The Doc.
        spans_key: Take the spans from this group, instead of `doc.ents`.
        scores: Give every relation its score. By default, a score of 1 is left out.

    Example:
        >>> record = doc_to_record(doc)
        >>> record.relations[0].args, record.spans[1].start
        ([0, 1], 17)
    """
    relations, unrelated = get_relations(doc), get_unrelated(doc)
    spans = with_arguments(doc, spans_key, relations, unrelated)
    spans.sort(key=lambda span: (span.start, span.end, span.label_))
    number = number_spans(spans)
    record = Record.model_construct(
        id=record_id(doc),
        text=text_of(doc),
        spans=[span_record(span) for span in spans],
        relations=[
            RelationRecord(
                args=list(map(number, rel.args)),
                label=rel.label,
                score=rel.score if scores or rel.score != 1 else None,
                status=None if rel.status == "asserted" else rel.status,
                time=span_record(rel.time) if rel.time else None,
                symmetric=rel.symmetric or None,
            )
            for rel in relations
        ],
        entities=_entity_records(doc) or None,
        complete=is_complete(doc),
        annotated_for=list(get_annotated_for(doc)) or None,
        unrelated=[list(map(number, args)) for args in unrelated],
        meta=record_meta(doc),
    )
    if not spans and find_spans(doc, spans_key) is None and find_spans(doc) is None:
        record.model_fields_set.remove("spans")
    if (facts := get_entity_relations(doc)) is not None:
        record.relations = []
        record.entity_relations = [
            EntityRelationRecord(args=(head, tail), label=label) for (head, tail), label in facts
        ]
    return record


def _entity_records(doc: Doc) -> list[EntityRecord]:
    mentions: dict[Referent, list[MentionRecord]] = defaultdict(list)
    for span, referent, added in get_mentions(doc):
        mentions[referent].append(
            MentionRecord(start=span.start_char, end=span.end_char, added=added or None)
        )
    return [
        EntityRecord(
            name=name, label=None if label == UNTYPED else label, kb_id=kb_id or None, mentions=own
        )
        for (_, name, label, kb_id), own in mentions.items()
    ]


def doc_to_full_record(doc: Doc) -> Record:
    """The record, with the Doc's tokens and parse where they are the corpus's own."""
    record = doc_to_record(doc)
    if has_own_tokens(doc):
        record.tokens = [token.text for token in doc]
        if doc.has_annotation("DEP"):
            record.heads = [token.head.i for token in doc]
            record.deps = [token.dep_ for token in doc]
        if doc.has_annotation("TAG"):
            record.tags = [token.tag_ for token in doc]
    return record


def span_record(span: Span) -> SpanRecord:
    """A Span as it is written in a record."""
    label = None if span.label_ in ("", UNTYPED) else span.label_
    return SpanRecord(
        start=span.start_char, end=span.end_char, label=label, kb_id=span.kb_id_ or None
    )


def _split_tokens(doc: Doc, cuts: Iterable[int]) -> Doc:
    starts, lengths = doc.to_array([IDX, LENGTH]).T.tolist()
    inside: dict[int, set[int]] = {}
    for cut in cuts:
        i = bisect_right(starts, cut) - 1
        if 0 < cut - starts[i] < lengths[i]:
            inside.setdefault(i, set()).add(cut - starts[i])
    if not inside:
        return doc
    if doc.has_annotation("DEP") or doc.has_annotation("TAG"):
        with doc.retokenize() as retokenizer:
            for i, places in inside.items():
                pieces = _cut(doc[i].text, places)
                head = (doc[i], 0) if doc[i].head.i == i else doc[i].head
                retokenizer.split(doc[i], pieces, [head] + [(doc[i], 0)] * (len(pieces) - 1))
        return doc
    # `retokenizer.split` would give this unparsed Doc heads, making every token a sentence.
    words, spaces = [], []
    for token in doc:
        pieces = _cut(token.text, inside.get(token.i, ()))
        words += pieces
        spaces += [False] * (len(pieces) - 1) + [bool(token.whitespace_)]
    return Doc(doc.vocab, words=words, spaces=spaces)


def _cut(word: str, places: Iterable[int]) -> list[str]:
    return [word[start:end] for start, end in pairwise([0, *sorted(places), len(word)])]

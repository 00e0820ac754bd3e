"""Relations drawn on their texts, as one HTML page without scripts or outside files."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.docs import doc_to_record, record_to_doc
from ..corpus.entity_relations import shown_relations
from ..corpus.offsets import trim
from ..corpus.record import Record, RelationRecord
from ..doc.relation import FACTUAL, offsets
from ..pipeline.influence import weigh_words
from ..util.files import writing
from .arcs import Arc, Shade, as_text, draw

STYLE = """<style>
.relex { font: 14px Helvetica, Arial, sans-serif; color: #111; background: #fff; max-width: 880px; }
.relex figure { margin: 0; padding: 8px 0; border-top: 1px solid #ddd; }
.relex figcaption { color: #666; font-size: 12px; }
.relex table { border-collapse: collapse; margin: 12px 0; }
.relex td, .relex th { padding: 3px 12px; border-bottom: 1px solid #ddd; text-align: left; }
.relex-shade { mix-blend-mode: multiply; }
.relex-arc:hover { font-weight: bold; stroke-width: 3; }
</style>"""


def render(
    docs: Doc | Iterable[Doc | Record],
    *,
    spans_key: str | None = None,
    shade: Language | None = None,
) -> str:
    """HTML that draws the Docs' spans and relations on their texts.

    Args:
        docs: One Doc, or several Docs or records.
        spans_key: Take the spans from this group, instead of `doc.ents`.
        shade: Shade the words that each relation rests on, for this pipeline.

    Example:
        >>> "works_for(Ada Byron, Acme)" in render(doc)
        True
    """
    return "".join(_section(figures([docs] if isinstance(docs, Doc) else docs, spans_key, shade)))


def display(
    docs: Doc | Iterable[Doc | Record],
    *,
    spans_key: str | None = None,
    shade: Language | None = None,
) -> None:
    """Show what `render` draws in a Jupyter notebook.

    Example:
        >>> display(doc)  # doctest: +SKIP
    """
    import IPython.display

    IPython.display.display(IPython.display.HTML(render(docs, spans_key=spans_key, shade=shade)))


def figures(
    texts: Iterable[Doc | Record], spans_key: str | None = None, shade: Language | None = None
) -> Iterator[str]:
    """An HTML figure for each text, with its id as the caption."""
    for each in texts:
        record = doc_to_record(each, spans_key=spans_key) if isinstance(each, Doc) else each
        arcs = [_to_arc(relation, record.text) for relation in shown_relations(record)]
        if shade:
            arcs = list(_with_shades(arcs, record, shade))
        yield figure(draw(record.text, record.spans, arcs), record.id)


def _with_shades(arcs: Sequence[Arc], record: Record, nlp: Language) -> Iterator[Arc]:
    doc = record_to_doc(record, nlp)
    shades = {
        (relation.label, offsets(relation.args)): [
            Shade(doc[at].idx, doc[at].idx + len(doc[at]), weight) for at, weight in words.items()
        ]
        for relation, words in weigh_words(nlp, doc).items()
    }
    places = [trim(record.text, span.start, span.end) for span in record.spans]
    for arc in arcs:
        own = shades.get((arc.label, tuple(places[arg] for arg in arc.args)), ())
        yield arc._replace(shades=own)


def _to_arc(relation: RelationRecord, text: str) -> Arc:
    """The arc says the relation's status and time, and is dashed if that is no fact."""
    status = relation.status or "asserted"
    notes: list[str] = [] if status == "asserted" else [status]
    notes += [text[relation.time.start : relation.time.end]] if relation.time else []
    note = f" [{', '.join(notes)}]" if notes else ""
    return Arc(
        relation.args, relation.label, relation.score, dashed=status not in FACTUAL, note=note
    )


def figure(svg: str, caption: object) -> str:
    """An HTML figure around a picture. A caption of None is left out."""
    heading = "" if caption is None else f"<figcaption>{as_text(str(caption))}</figcaption>"
    return f"<figure>{heading}{svg}</figure>\n"


def write_page(path: Path, title: str, parts: Iterable[str]) -> None:
    """Write a whole HTML page around these parts."""
    with writing(path) as temporary, temporary.open("w", encoding="utf-8") as file:
        file.write(f'<!DOCTYPE html>\n<meta charset="utf-8"><title>{as_text(title)}</title>\n')
        file.writelines(_section(parts))


def _section(parts: Iterable[str]) -> Iterator[str]:
    yield f'{STYLE}<div class="relex">\n'
    yield from parts
    yield "</div>\n"

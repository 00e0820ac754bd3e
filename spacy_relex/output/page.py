"""Relations drawn on their texts, as one HTML page without scripts or outside files."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from spacy.tokens import Doc

from ..corpus.docs import doc_to_record
from ..corpus.entity_relations import shown_relations
from ..corpus.record import Record, RelationRecord
from ..doc.relation import FACTUAL
from ..util.files import writing
from .arcs import Arc, as_text, draw

STYLE = """<style>
.relex { font: 14px Helvetica, Arial, sans-serif; color: #111; background: #fff; max-width: 880px; }
.relex figure { margin: 0; padding: 8px 0; border-top: 1px solid #ddd; }
.relex figcaption { color: #666; font-size: 12px; }
.relex table { border-collapse: collapse; margin: 12px 0; }
.relex td, .relex th { padding: 3px 12px; border-bottom: 1px solid #ddd; text-align: left; }
.relex-arc:hover { font-weight: bold; stroke-width: 3; }
</style>"""


def render(docs: Doc | Iterable[Doc | Record], *, spans_key: str | None = None) -> str:
    """HTML that draws the Docs' spans and relations on their texts.

    Args:
        docs: One Doc, or several Docs or records.
        spans_key: Take the spans from this group, instead of `doc.ents`.

    Example:
        >>> "works_for(Ada Byron, Acme)" in render(doc)
        True
    """
    return "".join(_section(figures([docs] if isinstance(docs, Doc) else docs, spans_key)))


def display(docs: Doc | Iterable[Doc | Record], *, spans_key: str | None = None) -> None:
    """Show what `render` draws in a Jupyter notebook.

    Example:
        >>> display(doc)  # doctest: +SKIP
    """
    import IPython.display

    IPython.display.display(IPython.display.HTML(render(docs, spans_key=spans_key)))


def figures(texts: Iterable[Doc | Record], spans_key: str | None = None) -> Iterator[str]:
    """An HTML figure for each text, with its id as the caption."""
    for each in texts:
        record = doc_to_record(each, spans_key=spans_key) if isinstance(each, Doc) else each
        arcs = [_to_arc(relation, record.text) for relation in shown_relations(record)]
        yield figure(draw(record.text, record.spans, arcs), record.id)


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

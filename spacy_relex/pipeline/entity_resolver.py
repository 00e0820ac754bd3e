"""The `entity_resolver` pipeline component."""

import warnings
from collections.abc import Sequence

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..doc.mentions import Cluster, set_clusters
from ..doc.spans import add_spans, find_spans
from ..facts.doc_facts import register_extensions
from ..facts.names import kb_id_of
from ..resolution import resolve
from ..resolution.groups import Group
from ..util.errors import RelexError
from .callers import host_pipeline, remember_maker
from .components import names_before, require_parse


class EntityResolver:
    """Groups a Doc's mentions into entities: names, and in English pronouns and definite phrases.

    It fills `doc._.entities`, and the extractors after it take its pronouns and phrases as
    arguments. It adds nothing to `doc.ents`, but mends a label there if one name has two.

    Settings:
        spans_key: Take the names from `doc.spans[spans_key]`, instead of `doc.ents`.

    Example:
        >>> nlp = spacy.load("en_core_web_sm")  # doctest: +SKIP
        >>> resolver = nlp.add_pipe("entity_resolver")  # doctest: +SKIP
        >>> nlp("Ada Berg left. She moved.")._.entities[0].mentions  # doctest: +SKIP
        (Ada Berg, She)
    """

    def __init__(self, nlp: Language, name: str, spans_key: str | None) -> None:
        register_extensions(take_over=True)
        remember_maker(self, nlp)
        self.name, self.spans_key = name, spans_key
        self._is_order_checked = False
        if nlp.lang != "en":
            warnings.warn(
                f"{name} knows only English pronouns and phrases. In {nlp.lang!r} it groups names.",
                stacklevel=2,
            )

    def __call__(self, doc: Doc) -> Doc:
        """Set the Doc's entities."""
        self._check_order()
        if (spans := find_spans(doc, self.spans_key)) is None:
            place = f"doc.spans[{self.spans_key!r}]" if self.spans_key else "doc.ents"
            raise RelexError(
                f"{self.name} groups the names in {place}, which nothing has set. Put it after a "
                "recogniser, such as the `ner` of en_core_web_sm."
            )
        if is_english := doc.lang_ == "en":
            require_parse(doc, self.name)
        groups = resolve(doc, spans, is_english=is_english)
        self._mend_labels(doc, groups)
        groups.sort(key=lambda group: min(name.span.start for name in group.names))
        set_clusters(doc, map(_to_cluster, groups))
        return doc

    def _check_order(self) -> None:
        if not self._is_order_checked and (nlp := host_pipeline(self)):
            for name in names_before(nlp, self):
                if "doc._.relations" in nlp.get_pipe_meta(name).assigns:
                    raise RelexError(
                        f"{self.name} comes after {name}, which therefore sees no pronouns. Add "
                        f'it with nlp.add_pipe("entity_resolver", before={name!r}).'
                    )
        self._is_order_checked = True

    def _mend_labels(self, doc: Doc, groups: Sequence[Group]) -> None:
        names = [(name.span, g.label) for g in groups for name in g.names if not name.is_added]
        if any(span.label_ != label for span, label in names):
            spans = [
                Span(doc, span.start, span.end, label, kb_id=span.kb_id, span_id=span.id)
                for span, label in names
            ]
            add_spans(doc, sorted(spans, key=len, reverse=True), self.spans_key)


def _to_cluster(group: Group) -> Cluster:
    mentions = [(span.start_char, span.end_char, True) for span in group.anaphors]
    mentions += [(name.span.start_char, name.span.end_char, name.is_added) for name in group.names]
    kb_id = next(filter(None, (kb_id_of(name.span) for name in group.names)), "")
    return Cluster(group.fullest_name(), group.label, kb_id, mentions)

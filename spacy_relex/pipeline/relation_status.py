"""The `relation_status` pipeline component."""

from dataclasses import replace

from spacy.language import Language
from spacy.tokens import Doc

from ..doc.relation import Relation
from ..doc.storage import get_relations, has_relations, set_relations
from ..status import read_status
from ..status.scope import find_scope
from ..status.time import find_time
from ..util.errors import RelexError
from .components import require_parse


class RelationStatus:
    """Sets each relation's `status` and `time`, from the parse of an English text.

    Example:
        >>> nlp = spacy.load("trained_on_en_core_web_sm")  # doctest: +SKIP
        >>> status = nlp.add_pipe("relation_status")  # doctest: +SKIP
        >>> nlp("Acme may buy Hooli in May.")._.relations  # doctest: +SKIP
        [acquired('Acme', 'Hooli', score=0.98, status='uncertain', time='May')]
    """

    def __init__(self, nlp: Language, name: str) -> None:
        if nlp.lang != "en":
            raise RelexError(f"{name} reads only English, and this pipeline is for {nlp.lang!r}.")
        self.name = name

    def __call__(self, doc: Doc) -> Doc:
        """Set the status and the time of the Doc's relations."""
        require_parse(doc, self.name)
        if not has_relations(doc):
            raise RelexError(
                f"{self.name} reads doc._.relations, which nothing has set. Put it after the "
                "relation extractor."
            )
        if relations := get_relations(doc):
            set_relations(doc, list(map(_with_status, relations)))
        return doc


def _with_status(relation: Relation) -> Relation:
    scope = find_scope(relation.args)
    return replace(relation, status=read_status(scope), time=find_time(scope))

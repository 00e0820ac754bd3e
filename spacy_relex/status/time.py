"""Finding the date that belongs to a relation."""

from spacy.tokens import Span, Token

from .cues import REPORTING, stem
from .scope import Scope, is_verb

_DATES = ("DATE", "TIME")


def find_time(scope: Scope) -> Span | None:
    """The date that hangs from the relation's own words, or from an argument that is an object."""
    heads = [*reversed(scope.path), *(arg for arg in scope.args if arg.dep_ in ("dobj", "pobj"))]
    for head in (head for head in heads if stem(head.text) not in REPORTING):
        dates = [date for child in head.children for date in _dates_under(child)]
        if dates := [date for date in dates if not any(arg in date for arg in scope.args)]:
            first, last = dates[0], dates[-1]
            is_range = head.doc[first.end : last.start].text in ("to", "until", "and", "-", "–")
            return Span(head.doc, first.start, last.end if is_range else first.end, first.label)
    return None


def _dates_under(token: Token) -> list[Span]:
    if token.dep_ == "prep":
        objects = (child for child in token.rights if child.dep_ in ("pobj", "prep"))
        return [date for child in objects for date in _dates_under(child)]
    if is_verb(token) or token.dep_ not in ("pobj", "npadvmod", "advmod", "nummod"):
        return []
    doc, start, end = token.doc, token.i, token.i + 1
    if token.ent_type_ not in _DATES:
        # A recogniser that was trained on a user's own types knows no dates.
        is_year = token.shape_ == "dddd" and token.text[0] in "12" and not token.ent_type
        return [Span(doc, start, end, "DATE")] if is_year else []
    while doc[start].ent_iob_ == "I":
        start -= 1
    while end < len(doc) and doc[end].ent_iob_ == "I":
        end += 1
    # spaCy's recognisers call an age a date too.
    return [] if "age" in doc[start:end].text.split() else [Span(doc, start, end, token.ent_type)]

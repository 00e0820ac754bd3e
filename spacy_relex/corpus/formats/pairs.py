"""Records for formats that label one tuple of spans in each row."""

import re
from typing import Any

from ..record import Record, RelationRecord, SpanRecord

NO_RELATION = re.compile(r"na|n/a|none|other|no[-_ ]?rel(ation)?", re.IGNORECASE)
DIRECTED = re.compile(r"(.+?)\s*\(e([12]),\s*e[12]\)")


def pair_record(text: str, spans: list[SpanRecord], label: str, **fields: Any) -> Record:
    """The spans are in role order, unless the label ends in SemEval's "(e2,e1)"."""
    args = list(range(len(spans)))
    if directed := DIRECTED.fullmatch(label):
        label, args = directed[1], args if directed[2] == "1" else args[::-1]
    if NO_RELATION.fullmatch(label):
        return Record(text=text, spans=spans, complete=False, unrelated=[args], **fields)
    relations = [RelationRecord(args=args, label=label)]
    return Record(text=text, spans=spans, complete=False, relations=relations, **fields)

"""A table of known facts."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ..corpus.tables import read_table
from ..errors import RelexError
from ..facts import Fact
from ..mentions import Name
from ..names import fact_key, look_up, normalise

ROLES = ("head", "tail")
COLUMNS = {
    "head": ["head", "subject"],
    "label": ["label", "relation", "predicate"],
    "tail": ["tail", "object"],
    **{f"{role}_{part}": [f"{role}_{part}"] for role in ROLES for part in ("id", "type")},
    **{f"{role}_aliases": [f"{role}_aliases", f"{role}_alias"] for role in ROLES},
}


@dataclass
class KnowledgeBase:
    """
    facts: The labels from one entity's id to another's. Without an id, the name is the id.
    names: Every name and alias that belongs to one entity alone.
    ids: The ids of all entities.
    """

    facts: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    names: list[Name] = field(default_factory=list)
    ids: set[str] = field(default_factory=set)

    def new_facts(self, facts: Iterable[Fact], symmetric: Collection[str] = ()) -> list[Fact]:
        """The facts that the table doesn't have, under any of its names."""
        ids = {normalise(name.text): name.kb_id for name in self.names}
        known = {
            fact_key(label, pair, symmetric)
            for pair, labels in self.facts.items()
            for label in labels
        }

        def is_known(fact: Fact) -> bool:
            keys = [
                key if key in self.ids else look_up(ids, name) or key
                for key, name in zip(fact.keys, fact.names, strict=True)
            ]
            return fact_key(fact.label, keys, symmetric) in known

        return [fact for fact in facts if not is_known(fact)]


def read_facts(path: Path) -> KnowledgeBase:
    """Read a table with the columns head, label and tail. `docs/distant.md` lists the others."""
    rows = []
    for place, row in read_table(path, COLUMNS, required=["head", "label", "tail"]):
        rows.append({column: cell.strip() for column, cell in row.items()})
        if empty := [column for column in ("head", "label", "tail") if not rows[-1][column]]:
            raise RelexError(f"{place}: the row has no {empty[0]}.")
    if not rows:
        raise RelexError(f"{path}: the table has no facts.")

    knowledge = KnowledgeBase()
    names: dict[str, dict[str, Name]] = defaultdict(dict)
    aliases: dict[str, dict[str, Name]] = defaultdict(dict)
    for row in rows:
        ids = []
        for role in ROLES:
            owners, kind = names[normalise(row[role])], row.get(f"{role}_type", "")
            kb_id = row.get(f"{role}_id") or next(iter(owners), row[role])
            if kind or kb_id not in owners:
                owners[kb_id] = Name(row[role], kind, kb_id)
            for alias in filter(str.strip, row.get(f"{role}_aliases", "").split("|")):
                aliases[normalise(alias)][kb_id] = Name(alias.strip(), owners[kb_id].type, kb_id)
            ids.append(kb_id)
        labels = knowledge.facts.setdefault((ids[0], ids[1]), [])
        labels += [row["label"]] * (row["label"] not in labels)
        knowledge.ids.update(ids)
    unambiguous = (owners for owners in (aliases | names).values() if len(owners) == 1)
    knowledge.names = [name for owners in unambiguous for name in owners.values()]
    return knowledge

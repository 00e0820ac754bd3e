"""A table of known facts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from ..corpus.tables import read_table
from ..facts import Fact
from ..facts.names import fact_key, look_up, normalise
from ..pipeline.mention_finder import EntityName
from ..util.errors import RelexError, listing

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
    """Known facts, and the names of their entities.

    Attributes:
        facts: The labels from one entity's id to another's. Without an id, the name is the id.
        names: Every name and alias that belongs to one entity alone.
        ids: The ids of all entities.
    """

    facts: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    names: list[EntityName] = field(default_factory=list)
    ids: set[str] = field(default_factory=set)

    def new_facts(self, facts: Sequence[Fact]) -> list[Fact]:
        """The facts that the table doesn't have, under any of its names."""
        ids = {normalise(name.text): name.kb_id for name in self.names}
        symmetric = {fact.label for fact in facts if fact.symmetric}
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
        rows.append({column: cell.strip() for column, cell in row.items()} | {"place": place})
        if empty := [column for column in ("head", "label", "tail") if not rows[-1][column]]:
            raise RelexError(f"{place}: the row has no {empty[0]}.")
    if not rows:
        raise RelexError(f"{path}: the table has no facts.")

    knowledge, find_id = KnowledgeBase(), _id_finder(rows)
    names: dict[str, dict[str, list[EntityName]]] = defaultdict(lambda: defaultdict(list))
    aliases: dict[str, dict[str, list[EntityName]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        head, tail = (find_id(row, role) for role in ROLES)
        for role, kb_id in zip(ROLES, (head, tail), strict=True):
            kind = row.get(f"{role}_type", "")
            names[normalise(row[role])][kb_id].append(EntityName(row[role], kind, kb_id))
            for alias in filter(str.strip, row.get(f"{role}_aliases", "").split("|")):
                aliases[normalise(alias)][kb_id].append(EntityName(alias.strip(), kind, kb_id))
        knowledge.facts[head, tail] = sorted({*knowledge.facts.get((head, tail), ()), row["label"]})
        knowledge.ids.update((head, tail))
    types: dict[str, list[str]] = defaultdict(list)
    for name in (name for owners in names.values() for group in owners.values() for name in group):
        types[name.kb_id] += [name.type] if name.type else []
    knowledge.names = sorted(
        EntityName(_commonest(name.text for name in group), _commonest(types[kb_id]), kb_id)
        for owners in (aliases | names).values()
        if len(owners) == 1
        for kb_id, group in owners.items()
    )
    return knowledge


def _id_finder(rows: list[dict[str, str]]) -> Callable[[dict[str, str], str], str]:
    """A function from a row and a role to the entity's id, whatever the order of the rows."""
    ids: dict[str, set[str]] = defaultdict(set)
    spellings = defaultdict(list)
    for row, role in product(rows, ROLES):
        spellings[name := normalise(row[role])].append(row[role])
        ids[name].update(filter(None, [row.get(f"{role}_id")]))
    usual = {name: _commonest(ids[name] or group) for name, group in spellings.items()}

    def find_id(row: dict[str, str], role: str) -> str:
        if given := row.get(f"{role}_id"):
            return given
        if len(ids[name := normalise(row[role])]) > 1:
            raise RelexError(
                f"{row['place']}: {row[role]!r} has no id here, and other rows give it "
                f"{listing(ids[name])}. Fill in {role}_id."
            )
        return usual[name]

    return find_id


def _commonest(values: Iterable[str]) -> str:
    counts = Counter(values)
    return min(counts, key=lambda value: (-counts[value], value), default="")

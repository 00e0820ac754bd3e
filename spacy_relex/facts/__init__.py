"""From the relations in many texts to one ranked row for each fact."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, field

from spacy.tokens import Doc

from ..doc.record_fields import record_id
from ..doc.relation import FACTUAL, STATUSES, Status
from ..util.errors import RelexError, listing
from .merging import identify_fact, merge_statuses
from .names import is_partial_name, name_key
from .statements import Argument, Evidence, Statement, find_statements

N_EVIDENCE = 3


@dataclass
class Fact:
    """A relation between entities, with all its mentions in a corpus merged.

    Attributes:
        label: The relation's label.
        nodes: A number for each argument. Two facts share it if they share the entity.
        status: "ended" if any mention says so. A denial or a rumour is a fact of its own.
        symmetric: Whether the order of the arguments means nothing.
        keys: Each argument's `kb_id`, or else its normalised name.
        kb_ids: Each argument's `kb_id`, or None.
        types: Each argument's entity type.
        names: Each argument's most frequent name.
        score: That of the best mention.
        count: The number of mentions.
        sources: The `Evidence` of the three best distinct passages. Those that end it come first.

    Example:
        >>> [fact] = find_facts([doc])
        >>> fact.keys, fact.evidence
        (('ada byron', 'acme'), ['Ada Byron joined Acme in May.'])
    """

    label: str
    nodes: tuple[int, ...]
    status: Status
    symmetric: bool = False
    keys: tuple[str, ...] = ()
    kb_ids: tuple[str | None, ...] = ()
    types: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    score: float = 0.0
    count: int = 0
    sources: list[Evidence] = field(default_factory=list)

    @property
    def evidence(self) -> list[str]:
        """The text of each of the `sources`."""
        return [source.text for source in self.sources]

    @property
    def time(self) -> str:
        """When it began, or for an ended fact when it ended, in the words of the `sources`."""
        times = (each.time for each in self.sources if each.status == self.status)
        return next(filter(None, times), "")

    def add(self, evidence: Evidence) -> None:
        """Count one more mention."""
        self.count += 1
        self.score = max(self.score, evidence.score)
        self.status = merge_statuses([self.status, evidence.status])
        ranked = sorted(
            [*self.sources, evidence], key=lambda each: (each.status != "ended", -each.score)
        )
        distinct: dict[str, Evidence] = {}
        for each in ranked:
            distinct.setdefault(each.text, each)
        self.sources = list(distinct.values())[:N_EVIDENCE]


def find_facts(
    docs: Iterable[Doc],
    symmetric: Collection[str] = (),
    *,
    statuses: Collection[str] = FACTUAL,
    aliases: Mapping[str, str] | None = None,
) -> list[Fact]:
    """The facts in annotated Docs, best first.

    Entities merge across Docs by `kb_id`, or else by full name and type, never by a bare surname.

    Args:
        docs: Docs that have relations.
        symmetric: Labels without a direction, beside those that the extractor has marked.
        statuses: Which facts to keep. By default, those that are asserted or have ended.
        aliases: The name to use for each of an entity's other names, whatever its type.

    Example:
        >>> [(fact.label, fact.names, fact.count) for fact in find_facts([doc, doc])]
        [('works_for', ('Ada Byron', 'Acme'), 2)]
    """
    texts = (
        find_statements(doc, number if (name := record_id(doc)) is None else name)
        for number, doc in enumerate(docs, 1)
    )
    return merge_statements(texts, symmetric, statuses=statuses, aliases=aliases)


def merge_statements(
    texts: Iterable[Iterable[Statement]],
    symmetric: Collection[str] = (),
    *,
    statuses: Collection[str] = FACTUAL,
    aliases: Mapping[str, str] | None = None,
) -> list[Fact]:
    """The facts in the statements of each text. Only the facts and their entities are held."""
    if unknown := set(statuses) - set(STATUSES):
        raise RelexError(f"There is no status {listing(unknown)}, only {listing(STATUSES)}.")
    facts: dict[Hashable, Fact] = {}
    entities = _CorpusEntities(aliases or {})
    # A fact is only known to have ended once all its statements are read.
    wanted = {*statuses, *(() if set(FACTUAL).isdisjoint(statuses) else FACTUAL)}
    for number, statements in enumerate(texts):
        for label, args, is_symmetric, evidence in statements:
            if (status := evidence.status) in wanted:
                nodes = tuple(entities.add(arg, number) for arg in args)
                is_symmetric = is_symmetric or label in symmetric
                if key := identify_fact(label, nodes, status, symmetric=is_symmetric):
                    facts.setdefault(key, Fact(label, nodes, status, is_symmetric)).add(evidence)
    for fact in facts.values():
        fact.names, fact.types, fact.kb_ids = zip(*map(entities.describe, fact.nodes), strict=True)
        described = zip(fact.names, fact.types, fact.kb_ids, strict=True)
        fact.keys = tuple(kb_id or name_key(name, label) for name, label, kb_id in described)
    kept = (fact for fact in facts.values() if fact.status in statuses)
    return sorted(kept, key=lambda fact: (-fact.score, -fact.count))


class _CorpusEntities:
    """Numbers the entities of a corpus, and counts the names and types that each goes by."""

    def __init__(self, aliases: Mapping[str, str]) -> None:
        own = {name: name for name in aliases.values()}
        self._aliases = {name_key(alias, ""): name for alias, name in {**own, **aliases}.items()}
        self._numbers: dict[Hashable, int] = {}
        self._seen: dict[int, Counter[tuple[str, str, str | None]]] = defaultdict(Counter)

    def add(self, arg: Argument, text_number: int) -> int:
        """The number of an argument's entity."""
        name, key = arg.name, name_key(arg.name, arg.label)
        identity: Hashable
        if listed := self._aliases.get(name_key(name, "")):
            identity = "alias", (name := listed)
        elif arg.kb_id:
            identity = "id", arg.kb_id
        elif is_partial_name(key, arg.label):
            identity = "local", text_number, arg.number
        else:
            identity = "name", key, arg.label
        node = self._numbers.setdefault(identity, len(self._numbers))
        self._seen[node][name, arg.label, arg.kb_id] += 1
        return node

    def describe(self, node: int) -> tuple[str, str, str | None]:
        """An entity's most frequent name, with its type and `kb_id`."""
        return self._seen[node].most_common(1)[0][0]

"""What other components have said about entities, which overrules the resolver's own rules."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from spacy.tokens import Doc, Span

from ..facts.names import kb_id_of
from .groups import VALUES, Group, Name

CLUSTER_PREFIX = "coref_clusters_"


def find_clusters(doc: Doc) -> list[list[Span]]:
    """The clusters that a coreference component has set."""
    return [list(spans) for key, spans in doc.spans.items() if key.startswith(CLUSTER_PREFIX)]


def regroup(groups: Sequence[Group], clusters: Sequence[Sequence[Span]]) -> list[Group]:
    """Split and join the groups by `kb_id` and by cluster, and give them the clusters' pronouns.

    A name with neither follows the name before it in its group, or else the first that has one.
    """
    names = {name.root.i: name for group in groups for name in group.names}
    verdicts: dict[Name, Hashable] = {
        name: kb_id for name in names.values() if (kb_id := kb_id_of(name.span))
    }
    anaphors: dict[Hashable, list[Span]] = defaultdict(list)
    for number, spans in enumerate(clusters):
        own = [name for span in spans if (name := _name_in(span, names))]
        verdict = next((verdicts[name] for name in own if name in verdicts), number)
        for name in own:
            verdicts.setdefault(name, verdict)
        anaphors[verdict] += [span for span in spans if len(span) and not _name_in(span, names)]
    if not verdicts:
        return list(groups)

    result: dict[Hashable, Group] = {}
    for group in groups:
        group.names.sort(key=lambda name: name.span.start)
        verdict = next((verdicts[name] for name in group.names if name in verdicts), group)
        for name in group.names:
            verdict = verdicts.get(name, verdict)
            result.setdefault(verdict, Group(name.label, anaphors=anaphors[verdict])).add(name)
    return list(result.values())


def _name_in(span: Span, names: dict[int, Name]) -> Name | None:
    """The name that a cluster's span stands for: its head, or one in apposition to that."""
    if not len(span):
        return None
    appositions = (child for child in span.root.rights if child.dep_ == "appos")
    found = (names.get(token.i) for token in (span.root, *appositions) if token.i < span.end)
    return next((name for name in found if name and name.label not in VALUES), None)

"""Grouping the names of people: full names, initials, surnames and first names."""

from collections import defaultdict, deque
from collections.abc import Sequence

from .groups import Group, Name, gender_of

#: Of the people who share a name, only the latest ones are looked at.
MAX_NAMESAKES = 8


def group_people(names: Sequence[Name]) -> list[Group]:
    """Full names make the groups. A surname or a first name then joins the one that it means."""
    owners: dict[Name, Group] = {}
    by_part: dict[str, deque[Group]] = defaultdict(lambda: deque(maxlen=MAX_NAMESAKES))
    fullest: dict[Group, Name] = {}
    for name in (name for name in names if len(name.words) > 1):
        near = dict.fromkeys([*by_part[name.words[-1]], *by_part[name.words[0]]])
        fitting = [group for group in near if _is_same_person(name, fullest[group])]
        exact = [group for group in fitting if fullest[group].words == name.words]
        owners[name] = group = (exact or fitting or [Group(name.label)])[0]
        if group not in fullest or len(name.words) > len(fullest[group].words):
            fullest[group] = name
        for word in name.words:
            if group not in by_part[word]:
                by_part[word].append(group)

    # The people of a text's first sentence are its topic, and a bare surname tends to mean them.
    first_sentence = min((name.sentence for name in names), default=0)
    topics = {owners[name] for name in owners if name.sentence == first_sentence}
    introduced: dict[str, deque[Group]] = defaultdict(lambda: deque(maxlen=MAX_NAMESAKES))
    unknown: dict[tuple, Group] = {}
    groups: dict[Group, None] = {}
    for name in names:
        if (owner := owners.get(name)) is None:
            bearers = [g for g in introduced[name.words[0]] if _fits_title(name, g)]
            bearers = bearers or [g for g in by_part[name.words[0]] if _fits_title(name, g)][:1]
            owner = _choose_bearer(name, bearers, fullest, topics)
            key = name.words, gender_of(name.title) == "female", bool(bearers)
            owner = owner or unknown.setdefault(key, Group(name.label))
        elif not owner.names or owner not in introduced[name.words[-1]]:
            for word in {name.words[0], name.words[-1]}:
                introduced[word].append(owner)
        owner.add(name)
        groups[owner] = None
    return list(groups)


def _is_same_person(name: Name, other: Name) -> bool:
    """Whether one name is the other with words left out or cut to initials."""
    if name.suffix != other.suffix and (
        (name.suffix and other.suffix) or name.sentence == other.sentence
    ):
        return False
    if {gender_of(name.title), gender_of(other.title)} == {"male", "female"}:
        return False
    short, long = sorted([name.words, other.words], key=len)
    rest = iter(long)
    return all(any(_is_same_word(word, each) for each in rest) for word in short)


def _is_same_word(word: str, other: str) -> bool:
    return word == other or (min(len(word), len(other)) == 1 and word[0] == other[0])


def _fits_title(name: Name, group: Group) -> bool:
    return {gender_of(name.title), group.gender} != {"male", "female"}


def _choose_bearer(
    name: Name, bearers: Sequence[Group], fullest: dict[Group, Name], topics: set[Group]
) -> Group | None:
    """The one that a single word means. None if the text leaves that open."""

    def claim(group: Group) -> tuple[bool, bool, int]:
        is_surname = fullest[group].words[-1] == name.words[0]
        has_gender = group.gender is not None and group.gender == gender_of(name.title)
        return is_surname, has_gender, len(group.names) + 2 * (group in topics)

    ranked = sorted(dict.fromkeys(bearers), key=claim, reverse=True)
    is_open = len(ranked) > 1 and claim(ranked[0]) == claim(ranked[1])
    return ranked[0] if ranked and not is_open else None

"""Grouping the names of all but people: legal forms, acronyms and short forms."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ..util.words import word_set
from .groups import VALUES, Group, Name, is_organisation, is_place
from .lexicon import BODY_NOUNS, FIRM_NOUNS, FIRM_WORDS

_LINKING_WORDS = word_set("of the and for in on de")
_GENERIC_WORDS = _LINKING_WORDS | BODY_NOUNS | FIRM_NOUNS | FIRM_WORDS
_STATE_FORMS = re.compile("^(kingdom|city|state|province) of ")
_COUNTRY_NAMES = {
    **dict.fromkeys(["us", "usa", "america", "united states of america"], "united states"),
    **dict.fromkeys(["uk", "britain", "great britain"], "united kingdom"),
}
_ALIAS_CUES = ("known as", "trading as", "doing business as")


def group_things(names: Sequence[Name]) -> list[Group]:
    """Equal names make the groups. Then a shorter name's group joins that of its full name."""
    groups = _group_equal_names(names)
    owners = {name: group for group in groups for name in group.names}
    named = [group for group in groups if group.label not in VALUES]
    full_forms: dict[tuple[str, ...], list[Group]] = defaultdict(list)
    for group in named:
        for form in set(_short_forms(group.names[0])):
            full_forms[form].append(group)

    joins: dict[Group, Group] = {}
    for first, second in pairwise(names):
        if owners[first] is not owners[second] and _introduces_alias(first, second):
            short, full = sorted([second, first], key=lambda name: len(name.words))
            joins.setdefault(owners[short], owners[full])
    for group in named:
        candidates = full_forms.get(group.names[0].words, ())
        if group not in joins and len(candidates) == 1 and _abbreviates(group, candidates[0]):
            joins[group] = candidates[0]

    for group, target in joins.items():
        seen = {group}
        while target in joins and target not in seen:
            seen.add(target)
            target = joins[target]
        if target not in seen:
            target.names += group.names
            group.names = []
    return [group for group in groups if group.names]


def _group_equal_names(names: Sequence[Name]) -> list[Group]:
    """A name without a legal form joins the first with one. Acme AB and Acme AS stay apart."""
    first_suffix: dict[tuple, str] = {}
    for name in (name for name in names if name.suffix):
        first_suffix.setdefault((_usual_words(name), name.label), name.suffix)
    groups: dict[tuple, Group] = {}
    for name in names:
        key = _usual_words(name), name.label
        suffix = name.suffix or first_suffix.get(key, "")
        groups.setdefault((*key, suffix), Group(name.label)).add(name)
    return list(groups.values())


def _usual_words(name: Name) -> tuple[str, ...]:
    """The same for all of a place's common names: "Prussia" and "the Kingdom of Prussia"."""
    if not is_place(name.label):
        return name.words
    words = _STATE_FORMS.sub("", " ".join(name.words))
    return (_COUNTRY_NAMES.get(words, words),)


def _short_forms(name: Name) -> Iterator[tuple[str, ...]]:
    """A name's acronyms, and for an organisation its first or last words."""
    words = name.words
    for full in (words, (*words, name.suffix) if name.suffix else ()):
        for kept in (full, [word for word in full if word not in _LINKING_WORDS]):
            if len(kept) > 1:
                yield ("".join(word[:1] for word in kept),)
    # In "Bank of Finland" and "Friends of Acme", the last words name something else.
    if is_organisation(name.label) and _LINKING_WORDS.isdisjoint(words):
        for size in range(1, min(len(words), 4)):
            yield from (
                part for part in (words[:size], words[-size:]) if set(part) - _GENERIC_WORDS
            )


def _abbreviates(short: Group, full: Group) -> bool:
    """Whether a name that could be short for another is so in this text."""
    name, full_name = short.names[0], full.names[0]
    if name.words[0] not in full_name.words:
        return any(token.is_upper for token in name.span)
    if not is_organisation(short.label) or name.suffix:
        return False
    # A short form follows the full name, or stands in the headline. One that comes earlier, or
    # beside the full name, is another entity: Sony owns Sony Music.
    sentences = {each.sentence for each in full.names}
    earlier = [each for each in short.names if each.span.start < full_name.span.start]
    is_headline = len(earlier) <= 1 and all(each.sentence == 0 for each in earlier)
    is_firm = full_name.words[-1] in FIRM_WORDS and len(full_name.words) == len(name.words) + 1
    is_beside = any(each.sentence in sentences for each in short.names)
    return is_firm or (is_headline and not is_beside)


def _introduces_alias(first: Name, second: Name) -> bool:
    """Whether the text says that the second name is the first, as in "Norvik Mills (NM)"."""
    doc, start, end = first.span.doc, first.span.end, second.span.start
    if end - start > 6 or VALUES.intersection([first.label, second.label]):
        return False
    between = doc[start:end].text.strip()
    if (
        between.removeprefix(",").strip().removeprefix("also ").removeprefix("better ")
        in _ALIAS_CUES
    ):
        return True
    if between.rstrip('"“') != "(" or doc[second.span.end : second.span.end + 1].text not in ')"”':
        return False
    # The letters of an abbreviation stand in its full name, in order, starting with the first.
    short, full = sorted(("".join(name.words) for name in (first, second)), key=len)
    letters = iter(full)
    return short[:1] == full[:1] and all(letter in letters for letter in short)

"""What the resolver works with: the names in a Doc, and the groups that it puts them in."""

import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from spacy.tokens import Span, Token

from ..facts.names import TITLES, is_person, plain_name
from ..util.words import word_set
from .first_names import FEMALE_NAMES, MALE_NAMES
from .lexicon import FEMALE_WORDS, GENERATIONS, LEGAL_FORMS, MALE_WORDS

Gender = Literal["male", "female"]
#: The entity types of dates and amounts, which name nothing.
VALUES = word_set("CARDINAL DATE MONEY ORDINAL PERCENT QUANTITY TIME")
_ORGANISATIONS = word_set("org organisation organization company")
_PLACES = word_set("gpe loc location place")
_LONG_FORMS = {"incorporated": "inc", "corporation": "corp", "limited": "ltd", "company": "co"}
#: The types whose names may well start with a year.
_DATED = VALUES | word_set("EVENT LAW PRODUCT WORK_OF_ART")
_POSSESSIVES = word_set("'s ’s ' ’")


def is_organisation(label: str) -> bool:
    """Whether an entity type is the one for organisations, in any of the usual schemes."""
    return label.casefold() in _ORGANISATIONS


def is_place(label: str) -> bool:
    """Whether an entity type is one for places, in any of the usual schemes."""
    return label.casefold() in _PLACES


def bare_word(token: Token) -> str:
    """A token in lower case, without full stops and accents."""
    word = token.lower_.replace(".", "")
    if word.isascii():
        return word
    return "".join(c for c in unicodedata.normalize("NFKD", word) if not unicodedata.combining(c))


def gender_of(word: str) -> Gender | None:
    """What a title or a noun says of a person's gender."""
    return "male" if word in MALE_WORDS else "female" if word in FEMALE_WORDS else None


def _repeats(words: list[str]) -> bool:
    return words[: len(words) // 2] == words[len(words) // 2 :]


class Name:
    """One mention by name, taken apart.

    Attributes:
        span: Where it stands.
        root: Its syntactic head.
        sentence: The number of its sentence.
        label: Its entity type, which the resolver may mend.
        words: Its bare words, without an article, a title, a suffix or a possessive.
        title: Such as "mr", in the span or just before it. Or else "".
        suffix: A generation such as "jr", or a legal form such as "ltd". Or else "".
        is_added: Whether the recogniser has missed it.
    """

    def __init__(self, span: Span, sentence: int, *, is_added: bool = False) -> None:
        self.span, self.root, self.sentence = span, span.root, sentence
        self.label, self.is_added = span.label_, is_added
        self.title = self.suffix = ""
        words = [
            bare_word(token)
            for token in span
            if not (token.is_space or token.text in _POSSESSIVES)
            and (not token.is_punct or self.label in VALUES)
        ]
        # A recogniser may take in the year of a heading, or of "In 2014 Berg left".
        has_year = span[0].shape_ == "dddd" and (is_person(self.label) or len(words) == 2)
        if len(words) > 1 and (words[0] == "the" or (has_year and self.label not in _DATED)):
            del words[0]
        while len(words) > 1 and words[0] in TITLES and is_person(self.label):
            self.title = words.pop(0)
        if span.start and (before := span.doc[span.start - 1]).is_title:
            self.title = self.title or (word if (word := bare_word(before)) in TITLES else "")
        while len(words) > 1 and words[-1] in (
            GENERATIONS if is_person(self.label) else LEGAL_FORMS
        ):
            last = words.pop()
            self.suffix = self.suffix or _LONG_FORMS.get(last, last)
        if len(words) > 2 and (is_person(self.label) or _repeats(words)):
            # A heading runs into the text below it, and the recogniser takes both for one name.
            words = [word for at, word in enumerate(words, 1) if word not in words[at:]]
        self.words = tuple(words) or (span.text,)


@dataclass(eq=False)
class Group:
    """The mentions of one entity.

    Attributes:
        label: Its entity type.
        names: Its mentions by name. A group without any is an unnamed person or thing, which is
            only kept so that no pronoun of its own is given to another.
        anaphors: Its pronouns and phrases.
        nouns: What the text calls it, as "maker" in "Norvik, a paper maker".
        gender: A person's, once it is known.
    """

    label: str
    names: list[Name] = field(default_factory=list)
    anaphors: list[Span] = field(default_factory=list)
    nouns: set[str] = field(default_factory=set)
    gender: Gender | None = None

    def add(self, name: Name) -> None:
        """Take in a name, and what it says of gender. A title is surer than a first name."""
        self.names.append(name)
        if is_person(self.label):
            first = name.words[0] if len(name.words) > 1 or not name.title else ""
            guess: Gender | None = (
                "male" if first in MALE_NAMES else "female" if first in FEMALE_NAMES else None
            )
            is_surname = len(name.words) == 1 and len(self.names) > 1
            self.gender = gender_of(name.title) or self.gender or (None if is_surname else guess)

    def fullest_name(self) -> str:
        """The name with the most words. For a person, a first name and a surname are enough."""
        counts = Counter(name.words for name in self.names)
        enough = 2 if is_person(self.label) else 99
        best = max(
            self.names,
            key=lambda name: (
                min(len(name.words), enough),
                len(name.span) <= len(name.words) + 2,
                counts[name.words],
                -len(name.span),
            ),
        )
        return plain_name(best.span)

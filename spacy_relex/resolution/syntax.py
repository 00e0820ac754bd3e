"""Questions about a noun that the English dependency parse answers."""

from collections.abc import Iterator

from spacy.tokens import Token

from .lexicon import FIRM_NOUNS, FORMS_OF_BE

SUBJECTS = ("nsubj", "nsubjpass")
#: No chain of heads is followed further, so that a parser's odd tree can't make the time quadratic.
MAX_DEPTH = 12


def is_firm_noun(noun: str) -> bool:
    """Whether a noun can stand for any company, as "firm" and "carmaker" can."""
    return noun in FIRM_NOUNS or (noun.endswith("maker") and noun not in ("lawmaker", "filmmaker"))


def phrase_head(token: Token) -> Token:
    """The token whose grammatical role this one shares, as an apposition or a conjunct."""
    for _ in range(MAX_DEPTH):
        if token.dep_ not in ("appos", "conj") or token.head.pos_ in ("VERB", "AUX"):
            break
        token = token.head
    return token


def predicate_of(subject: Token) -> Token:
    """A subject's verb, or after a form of "be" the adjective or participle."""
    verb = subject.head
    return next((child for child in verb.rights if child.dep_ == "acomp"), verb)


def descriptions(root: Token) -> Iterator[str]:
    """The nouns that say what a name is: appositions, and the noun in "X is a bank"."""
    for child in root.children:
        is_title = child.dep_ in ("compound", "nmod") and not child.ent_type
        if child.tag_ == "NN" and (child.dep_ == "appos" or is_title):
            yield child.lower_
    if root.dep_ == "appos" and root.head.tag_ == "NN":
        yield root.head.lower_
    if root.dep_ == "nsubj" and root.head.lower_ in FORMS_OF_BE:
        yield from (c.lower_ for c in root.head.rights if c.dep_ == "attr" and c.tag_ == "NN")


def subject_of(verb: Token) -> Token | None:
    """The verb's own subject."""
    return next((child for child in verb.children if child.dep_ in SUBJECTS), None)


def governing_subject(token: Token) -> Token | None:
    """The subject of the nearest clause around a token that has one, unless that is the token."""
    inner = token
    for _ in range(MAX_DEPTH):
        if (verb := inner.head) == inner:
            break
        if (subject := subject_of(verb)) is not None and subject != inner:
            is_relative = verb.dep_ == "relcl" and subject.tag_ in ("WP", "WDT")
            return verb.head if is_relative else subject
        inner = verb
    return None


def co_subject(pronoun: Token) -> Token | None:
    """The subject that an object pronoun can't refer to: in "Bob hired him", it isn't Bob."""
    verb = pronoun.head.head if pronoun.dep_ == "pobj" else pronoun.head
    if pronoun.dep_ not in ("dobj", "dative", "pobj") or verb.pos_ not in ("VERB", "AUX"):
        return None
    if verb.dep_ in ("conj", "xcomp") and subject_of(verb) is None:
        verb = verb.head
    return subject_of(verb)

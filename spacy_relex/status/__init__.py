"""Reading from an English parse whether a relation is asserted, ended, negated or uncertain."""

from spacy.tokens import Token

from ..doc.relation import Status
from . import cues
from .cues import stem
from .scope import Scope, governors, helpers, is_infinitive, is_verb


def read_status(scope: Scope) -> Status:
    """What the words in and above a relation's scope say of it."""
    words = _bearing_words(scope)
    if any(_is_negated(word) for word in words) or _has_negated_argument(scope):
        is_doubled = any(_is_negated(word) and _denies(word, words) for word in words)
        return "uncertain" if is_doubled else "negated"
    if any(_denies(word, words) for word in words):
        return "negated"
    is_done = any(
        stem(word.text) in cues.COMPLETING and word.tag_ in ("VBD", "VBN") for word in words
    )
    if any(_is_hedged(word) or (not is_done and _leaves_open(word, words)) for word in words):
        return "uncertain"
    return "ended" if _has_ended(scope) else "asserted"


def _bearing_words(scope: Scope) -> list[Token]:
    """The path, and what governs it.

    What a noun phrase says is taken for granted, as in "Acme's chief, Ada Berg, may not come",
    unless it names an event.
    """
    top = scope.top
    if top in scope.args and not scope.path:
        # "Acme and Teal" are related by what is said of both.
        is_pair = any(arg.dep_ == "conj" or _following(arg) == "and" for arg in scope.args)
        above = governors(top) if is_pair else []
        above += [each for word in above for each in word.rights if _is_said_of_them(each)]
        below = (each for word in above for each in word.rights if each.dep_ in ("dobj", "xcomp"))
        return [*above, *below]
    is_statement = top not in scope.args and (is_verb(top) or top.dep_ == "acomp")
    above = governors(top) if is_statement or any(map(_is_event, scope.path)) else []
    # The matter may come last, as in "approached Teal about a takeover".
    about = (
        each for word in scope.path for each in word.rights if each.lower_ in ("about", "over")
    )
    matters = [each for word in about for each in word.rights if _is_event(each)]
    # In "made a bid for Teal", the parser may hang "for" from the verb instead of the noun.
    verbs = (
        each.head for each in scope.path if each.lower_ in ("for", "with") and is_verb(each.head)
    )
    objects = (each for verb in verbs for each in verb.rights if each.dep_ == "dobj")
    plans = [each for each in objects if stem(each.text) in ("bid", "offer", "proposal", "talk")]
    return [*scope.path, *above, *matters, *plans]


def _is_said_of_them(verb: Token) -> bool:
    """As "agreed" is in "Acme and Teal said they had agreed to merge"."""
    return verb.dep_ == "ccomp" and any(each.lower_ == "they" for each in verb.lefts)


def _is_event(word: Token) -> bool:
    return not is_verb(word) and stem(word.text) in cues.EVENTS | cues.PLANS


def _following(token: Token) -> str:
    return token.nbor().lower_ if token.i + 1 < len(token.doc) else ""


def _is_negated(word: Token) -> bool:
    children = helpers(word)
    said = {child.lower_ for child in children}
    if word.dep_ == "conj" and any(each.lower_ == "nor" for each in word.head.rights):
        return True
    if word.lower_ == "without" or (word.lower_ == "of" and "instead" in said):
        return True
    if word.lower_ in ("secret", "doubt", "surprise"):
        return False
    # "Did not join until May" says that it happened.
    if "until" in said and "did" in said:
        return False
    for child in children:
        if child.lower_ in cues.NEGATIONS and _following(child) not in ("only", "just", "less"):
            if child.i < word.i or (is_verb(word) and child.dep_ != "cc"):
                return not _says_no_longer(word)
        elif is_verb(word) and any(map(_is_no, _objects_of(child))):
            return not _says_no_longer(word)
    return False


def _objects_of(child: Token) -> list[Token]:
    """The noun in "makes no parts" and in "at no time", if this child of a verb leads to one."""
    if child.dep_ == "prep":
        return [each for each in child.rights if each.lower_ in ("time", "point", "stage")]
    return [child] if child.dep_ == "dobj" else []


def _is_no(noun: Token) -> bool:
    return any(child.lower_ == "no" and child.dep_ == "det" for child in noun.lefts)


def _has_negated_argument(scope: Scope) -> bool:
    """As in "neither Acme nor Teal", and "in Cork, not in Dublin"."""
    for arg in scope.args:
        start = (arg.head if arg.dep_ == "pobj" else arg).left_edge
        before = arg.doc[max(start.i - 1, 0) : start.i + 1]
        if any(token.lower_ in ("not", "neither", "nor") for token in before):
            return _following(before[0]) not in ("only", "just")
    return False


def _is_phrase(word: Token, phrases: frozenset[tuple[str, str]]) -> bool:
    return any((stem(word.text), child.lower_) in phrases for child in word.rights)


def _complements(word: Token) -> list[Token]:
    """A word, with the adjective that it links to its subject: "false" in "the report is false"."""
    return [word, *(child for child in word.rights if child.dep_ == "acomp")]


def _denies(word: Token, words: list[Token]) -> bool:
    nouns = (each for word in words if not is_verb(word) for each in (word, *word.lefts))
    has_plan = any(stem(each.text) in cues.PLANS for each in nouns)
    return (
        any(stem(each.text) in cues.DENYING for each in _complements(word))
        or (has_plan and is_verb(word) and stem(word.text) in cues.DENYING_AN_ATTEMPT)
        or _is_phrase(word, cues.DENYING_PHRASES)
        or any(child.lower_ in cues.DENYING_MODIFIERS for child in word.children)
    )


def _is_hedged(word: Token) -> bool:
    """Whether a word's own modal, adverb, adjective or conjunction leaves it open."""
    children = helpers(word)
    # A biography's "would later join" has happened.
    is_history = {"would"} < {each.lower_ for each in children} & {"would", "later", "eventually"}
    for child in children:
        text, role = child.lower_, child.dep_
        if (
            (role == "aux" and text in cues.MODALS and not is_history)
            or (role in ("mark", "prep") and text in cues.CONDITIONS)
            or (role == "advmod" and text in cues.HEDGES)
            or (text == "according" and any(map(_is_hearsay, child.subtree)))
            or (role in ("amod", "compound") and text in cues.OPEN_MODIFIERS)
        ):
            return True
    is_question = any(child.text == "?" for child in children)
    return is_question and word.left_edge.lower_ not in ("why", "how", "when")


def _is_hearsay(token: Token) -> bool:
    return token.lower_ in ("unconfirmed", "rumours", "rumors", "speculation")


def _leaves_open(word: Token, words: list[Token]) -> bool:
    """Whether a word says that what it governs is only planned, wished for or rumoured."""
    own = stem(word.text)
    below = [each for each in words if each != word and word.is_ancestor(each)]
    has_clause = any(each.dep_ in ("ccomp", "xcomp", "pcomp") or _is_event(each) for each in below)
    if word.lower_ in cues.OPEN_STATES and has_clause and not is_verb(word):
        return True
    if word.tag_.startswith("NN"):
        is_arranged = own in cues.ARRANGEMENTS and any(map(is_infinitive, word.rights))
        return is_arranged or (own in cues.PLANS and word.pos_ != "PROPN")
    if is_verb(word) and is_infinitive(word) and word.dep_ not in ("xcomp", "acl"):
        # An infinitive is a purpose or a headline's future, but "left to found Teal" has happened.
        return stem(word.head.text) not in cues.LEAVING | cues.MOVING
    is_hearsay = word.lower_ in ("said", "reported") and any(map(is_infinitive, below))
    if own in cues.OPEN_WITH_A_CLAUSE and (has_clause or own == stem("interested")):
        return True
    # One can also offer a service or pursue a degree, so any other object clears the verb.
    objects = [each for each in word.rights if each.dep_ == "dobj"]
    is_ordinary = any(
        not (_is_event(each) or each.ent_type or each.tag_ == "CD") for each in objects
    )
    return is_hearsay or (own in cues.OPEN_WITH_ANY_OBJECT and not is_ordinary)


def _says_no_longer(word: Token) -> bool:
    near = word.doc[max(word.i - 3, 0) : min(word.right_edge.i + 1, word.i + 8)].text.lower()
    return any(phrase in near for phrase in ("no longer", "any more", "anymore", "any longer"))


def _has_ended(scope: Scope) -> bool:
    # A modifier of an argument counts if the other one hangs from it: "former Acme chief Ada Berg".
    for word in [*scope.path, *([scope.top] if scope.top in scope.args else [])]:
        children = helpers(word)
        said = {child.lower_ for child in children}
        is_past = word.tag_ == "VBD" or (word.tag_ == "VBN" and said.isdisjoint(("has", "have")))
        own = stem(word.text)
        if (
            not cues.ENDING_MODIFIERS.isdisjoint(said)
            or (not said.isdisjoint(("longer", "more", "not", "n't")) and _says_no_longer(word))
            or (word.lower_ == "used" and any(map(is_infinitive, word.rights)))
            or (is_past and _has_an_end_date(word))
            or (own in cues.BREAKING and any(stem(each.text) in cues.TIES for each in scope.path))
            or _is_phrase(word, cues.LEAVING_PHRASES)
            or (own in cues.LEAVING and word not in scope.args and not _names_a_goal(word, scope))
        ):
            return True
    return False


def _has_an_end_date(verb: Token) -> bool:
    """As in "until 2019", "from 2001 to 2012" and "between 2001 and 2012"."""
    doc, start = verb.doc, verb.left_edge.i
    for token in doc[start : min(verb.right_edge.i + 1, start + 60)]:
        if (word := token.lower_) in ("until", "till"):
            if (token.head.head if token.dep_ == "mark" else token.head) == verb:
                return not any(child.dep_ == "neg" for child in verb.lefts)
        elif word in ("from", "between") and _nearest_verb(token) == verb:
            years = [each for each in doc[token.i : token.i + 8] if each.shape_ == "dddd"]
            if len(years) > 1:
                return True
    return False


def _nearest_verb(token: Token) -> Token | None:
    return next(filter(is_verb, token.ancestors), None)


def _names_a_goal(word: Token, scope: Scope) -> bool:
    """Whether the relation is with where someone went, or a buyer, and not with what was left."""
    for each in scope.path:
        if each.head == word and (each.lower_ in ("to", "for", "in") or is_infinitive(each)):
            return True
    # A firm that sells a product goes on selling it.
    return stem(word.text) == stem("sell") and word.tag_ != "VBN"

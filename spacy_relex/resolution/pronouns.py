"""Whom "he" and "she" mean, and what "it" means."""

from collections.abc import Mapping

from spacy.tokens import Token

from ..facts.names import is_person
from .discourse import Discourse, clear_winner
from .groups import Gender, Group, is_organisation
from .lexicon import EMPTY_IT_VERBS, FORMS_OF_BE, FOUNDING_VERBS, MANAGING_VERBS, SAYING_VERBS
from .phrases import is_referring_noun
from .syntax import MAX_DEPTH, SUBJECTS, co_subject, governing_subject, phrase_head

GENDERS: dict[str, Gender] = {
    **dict.fromkeys(("he", "him", "his"), "male"),
    **dict.fromkeys(("she", "her"), "female"),
}
#: What it adds to a person's salience to have had all the mentions so far, as in a biography.
MAIN_CHARACTER = 2.0
#: What it adds to be the subject of the clause around the pronoun.
OWN_CLAUSE = 2.0
#: What it adds to be the last sentence's subject, if the pronoun is this one's.
SAME_ROLE = 0.7
#: The share of their score that is left to someone whose gender isn't known yet.
UNKNOWN_GENDER = 0.6
#: A pronoun stays unresolved unless the best score is this many times the next.
MARGIN = 1.1


def resolve_personal(
    pronoun: Token, sentence: int, discourse: Discourse, named: Mapping[int, Group]
) -> Group | None:
    """The person that he, him, his, she or her refers to. `named` has each name's entity."""
    gender = GENDERS[pronoun.lower_]
    people = [group for group in discourse.in_mind() if is_person(group.label)]
    total = sum(discourse.counts[group] for group in people) + 2
    scores = {
        group: discourse.salience(group, sentence)
        + MAIN_CHARACTER * (discourse.counts[group] - 1) / total
        for group in people
    }
    subject = governing_subject(pronoun)
    # The subject may be still to come, as in "After her studies, Berg moved to Oslo".
    owner = _entity_at(subject, discourse, named)
    is_quoted = (
        subject is not None and subject.i > pronoun.i and subject.head.lower_ in SAYING_VERBS
    )
    if owner and is_person(owner.label) and not (is_quoted and pronoun.dep_ != "poss"):
        scores[owner] = scores.get(owner, 0) + OWN_CLAUSE
    topic = _entity_at(discourse.topics.get(sentence - 1), discourse, named)
    if topic in scores and pronoun.dep_ in SUBJECTS and sentence not in discourse.topics:
        scores[topic] += SAME_ROLE
    for other in (co_subject(pronoun), pronoun.head if pronoun.dep_ == "poss" else None):
        if excluded := _entity_at(other, discourse, named):
            scores.pop(excluded, None)
    fitting = {
        group: score * (1 if group.gender else UNKNOWN_GENDER)
        for group, score in scores.items()
        if group.gender in (gender, None)
    }
    if found := clear_winner(fitting, MARGIN):
        found.gender = gender
    return found


def resolve_it(
    pronoun: Token, sentence: int, discourse: Discourse, named: Mapping[int, Group]
) -> Group | None:
    """The named thing that "it" or "its" refers to, in the few patterns that leave little doubt."""
    role, verb = pronoun.dep_, pronoun.head
    is_business = role == "dobj" and (
        verb.lower_ in FOUNDING_VERBS or (verb.lower_ in MANAGING_VERBS and verb.tag_ != "VB")
    )
    if not (is_business or role == "poss" or (role in SUBJECTS and not _is_empty(pronoun))):
        return None
    subject = governing_subject(pronoun)
    found = _entity_at(subject, discourse, named)
    if is_business:
        firms = {
            group: discourse.salience(group, sentence)
            for group in discourse.in_mind()
            if is_organisation(group.label)
            and group is not found
            and discourse.sentences_since(group, sentence) <= 1
        }
        return clear_winner(firms, 2.0)
    if subject is None:
        topic = discourse.topics.get(sentence)
        if topic is None and not _follows_a_name(pronoun, named):
            topic = discourse.topics.get(sentence - 1)
        if (
            topic is None
            or topic.is_ancestor(pronoun)
            or _brings_in_a_thing(phrase_head(topic).head)
        ):
            return None
        subject, found = topic, discourse.referents[topic.i]
    if found is None or is_person(found.label) or found.label == "NORP":
        return None
    # Of "Acme and Teal", neither is "it".
    partners = [each for each in subject.rights if each.dep_ in ("conj", "cc")]
    partners += [subject.head] if subject.dep_ == "conj" else []
    is_plural = any(not _is_one_name(subject, each) for each in partners)
    return None if is_plural else found


def _is_one_name(token: Token, other: Token) -> bool:
    """Whether two tokens lie in one entity, as those of "Cooper Tire & Rubber" do."""
    start, end = sorted([token.i, other.i])
    return all(each.ent_iob_ == "I" for each in token.doc[start + 1 : end + 1])


def _is_empty(pronoun: Token) -> bool:
    """Whether a subject "it" may stand for a clause or an event, as in "it is clear that"."""
    verb = pronoun.head
    if verb.lower_ in EMPTY_IT_VERBS or verb.pos_ not in ("VERB", "AUX"):
        return True
    if pronoun.dep_ == "nsubjpass":
        return any(child.dep_ == "ccomp" for child in verb.rights)
    if verb.lower_ not in FORMS_OF_BE:
        return False
    complements = (each for each in verb.rights if each.dep_ in ("attr", "acomp"))
    return not any(is_referring_noun(each.lower_) or each.tag_ == "VBN" for each in complements)


def _follows_a_name(pronoun: Token, named: Mapping[int, Group]) -> bool:
    """Whether a name that is nearer than the last sentence's subject may be meant."""
    for i in range(pronoun.i, max(pronoun.i - MAX_DEPTH, 0), -1):
        if pronoun.doc[i].is_sent_start:
            return False
        if (group := named.get(i - 1)) and not is_person(group.label):
            return True
    return pronoun.i >= MAX_DEPTH


def _brings_in_a_thing(verb: Token) -> bool:
    """Whether the clause has an object that a later "it" may mean too: "Acme built a mill"."""
    objects = (each for each in verb.rights if each.dep_ == "dobj" and each.tag_ == "NN")
    return any(each.left_edge.lower_ in ("a", "an") for each in objects)


def _entity_at(
    token: Token | None, discourse: Discourse, named: Mapping[int, Group]
) -> Group | None:
    """The entity of the phrase with this head: its own, or that of a name in apposition."""
    if token is None:
        return None
    for each in (token, *(child for child in token.rights if child.dep_ == "appos")):
        if found := named.get(each.i) or discourse.referents.get(each.i):
            return found
    return None

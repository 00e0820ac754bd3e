"""What a definite phrase such as "the company" or "the Paris-based firm" means."""

from spacy.tokens import Span, Token

from ..facts.names import is_person
from .discourse import Discourse, clear_winner
from .groups import Group, gender_of, is_organisation, is_place
from .lexicon import BODY_NOUNS, CONTRASTS, PERSON_NOUNS, PLACE_NOUNS
from .syntax import co_subject, is_firm_noun

#: The most sentences back to any entity but the one that is mentioned most.
MAX_SENTENCES = 3
#: A phrase stays unresolved unless the best salience is this many times the next.
MARGIN = 1.5
_PLAIN_FIRM_NOUNS = ("company", "firm")
_NOT_FIRMS = BODY_NOUNS - {"bank", "airline", "studio", "network", "subsidiary", "unit"}


def is_person_noun(noun: str) -> bool:
    """Whether a noun stands for a person."""
    return noun in PERSON_NOUNS or gender_of(noun) is not None


def is_referring_noun(noun: str) -> bool:
    """Whether a noun can stand for a person, an organisation or a place."""
    return is_person_noun(noun) or is_firm_noun(noun) or noun in BODY_NOUNS or noun in PLACE_NOUNS


def definite_phrase(noun: Token) -> Span | None:
    """From "the" to the noun, unless more words say which is meant: "the firm that Al owns"."""
    lefts = list(noun.lefts)
    if not lefts or lefts[0].lower_ != "the" or any(each.lower_ in CONTRASTS for each in lefts):
        return None
    # A name picks out another one, as in "the Oslo unit", unless it says where a company is based.
    is_company = noun.lower_ in _PLAIN_FIRM_NOUNS
    modifiers = [each for each in lefts if not (is_company and is_place(each.ent_type_))]
    if any(each.tag_ in ("NNP", "JJS", "CD") for each in modifiers):
        return None
    # "The telephone business" is a whole industry.
    if noun.lower_ == "business" and len(lefts) > 1:
        return None
    for child in noun.rights:
        is_set_off = noun.nbor().text == ","
        if child.lower_ == "of" or (child.dep_ in ("relcl", "acl", "appos") and not is_set_off):
            return None
    return noun.doc[lefts[0].i : noun.i + 1]


def resolve_phrase(phrase: Span, sentence: int, discourse: Discourse) -> Group | None:
    """The entity that the text has called by the noun, or else the company that is most in mind."""
    noun = phrase[-1].lower_
    # In "Norvik bought the firm", the firm isn't Norvik.
    subject = co_subject(phrase[-1])
    excluded = None if subject is None else discourse.referents.get(subject.i)
    in_mind = [group for group in discourse.in_mind() if group is not excluded]
    main = max(in_mind, key=discourse.counts.__getitem__, default=None)
    near = [
        group
        for group in in_mind
        if group is main or discourse.sentences_since(group, sentence) <= MAX_SENTENCES
    ]
    fitting = [group for group in near if noun in group.nouns]
    if is_firm_noun(noun) and (not fitting or noun in _PLAIN_FIRM_NOUNS):
        fitting += filter(_may_be_firm, near)
    fitting = [group for group in fitting if is_person(group.label) or not is_person_noun(noun)]
    return clear_winner({group: discourse.salience(group, sentence) for group in fitting}, MARGIN)


def _may_be_firm(group: Group) -> bool:
    return is_organisation(group.label) and group.nouns.isdisjoint(_NOT_FIRMS)

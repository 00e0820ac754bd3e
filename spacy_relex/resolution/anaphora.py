"""Reading a Doc from start to end, and linking each pronoun and phrase on the way."""

from collections.abc import Sequence

from spacy.tokens import Doc, Span, Token

from ..facts.names import is_person
from .discourse import Discourse
from .groups import VALUES, Group, gender_of
from .lexicon import BODY_NOUNS, PLACE_NOUNS
from .phrases import definite_phrase, is_person_noun, is_referring_noun, resolve_phrase
from .pronouns import GENDERS, resolve_it, resolve_personal
from .syntax import descriptions, is_firm_noun


def link_anaphors(doc: Doc, groups: Sequence[Group], sentences: Sequence[int]) -> None:
    """Add pronouns and phrases to the groups. `sentences` has each token's sentence number."""
    named = {name.root.i: g for g in groups if g.label not in VALUES for name in g.names}
    in_names = {
        i for group in groups for name in group.names for i in range(name.span.start, name.span.end)
    }
    for group in dict.fromkeys(named.values()):
        _learn_nouns(group)
    used_nouns = {noun for group in groups for noun in group.nouns}
    discourse = Discourse()
    for token, sentence in zip(doc, sentences, strict=True):
        span: Span | None = None
        if token.i in in_names:
            found = named.get(token.i)
        elif (word := token.lower_) in GENDERS or word in ("it", "its"):
            resolve = resolve_personal if word in GENDERS else resolve_it
            span, found = doc[token.i : token.i + 1], resolve(token, sentence, discourse, named)
        elif token.tag_ == "NN" and (word in used_nouns or is_referring_noun(word)):
            if not _stands_alone(token):
                continue
            span = definite_phrase(token)
            found = (span and resolve_phrase(span, sentence, discourse)) or _unnamed(word)
        else:
            continue
        if found:
            discourse.mention(found, token, sentence)
            if span:
                found.anaphors.append(span)


def _learn_nouns(group: Group) -> None:
    """Note what the text calls an entity, and what that says of a person's gender."""
    for name in group.names:
        described = set(descriptions(name.root))
        if is_person(group.label):
            group.gender = group.gender or next(
                filter(None, map(gender_of, sorted(described))), None
            )
            described.add(name.title)
        else:
            described.update(w for w in name.words if w in BODY_NOUNS or w in PLACE_NOUNS)
            described.update(filter(is_firm_noun, name.words))
        group.nouns |= described


def _stands_alone(noun: Token) -> bool:
    """Whether a noun heads a mention of its own, and doesn't only describe another."""
    if noun.dep_ in ("appos", "attr", "compound", "nmod", "oprd") or noun.head.lower_ == "as":
        return False
    return not any(child.dep_ == "appos" and child.pos_ == "PROPN" for child in noun.rights)


def _unnamed(noun: str) -> Group:
    """Someone or something without a name, to which later pronouns and phrases may refer."""
    is_body = is_firm_noun(noun) or noun in BODY_NOUNS
    label = "PERSON" if is_person_noun(noun) else "ORG" if is_body else ""
    return Group(label, nouns={noun}, gender=gender_of(noun))

"""The public corpora's own annotation, in our labels. What they leave open stays unknown.

Each reader yields records with the number of their text. A label that starts with "-" has its head
and tail the other way round.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, combinations, product
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from spacy_relex.corpus.record import Record

from . import texts
from .labels import ROLES, Mention, Triple, make_record, overlap

Numbered = Iterator[tuple[int, Record]]

CORE = {
    "product_or_service_of": "-makes",
    "acquired_by": "-acquired",
    "collaboration": "partner_of",
    "shareholder_of": "invested_in",
    "competitor_of": "competes_with",
    "subsidiary_of": "-owns",
    "brand_of": "-owns",
}
#: Wikidata's properties, by name, as FewRel and Re-DocRED have them.
WIKIDATA = {
    "employer": "works_for",
    "member of sports team": "works_for",
    "military branch": "works_for",
    "chairperson": "-leads",
    "head of government": "-leads",
    "head of state": "-leads",
    "member of": "member_of",
    "member of political party": "member_of",
    "founded by": "-founded",
    "owned by": "-owns",
    "parent organization": "-owns",
    "subsidiary": "owns",
    "headquarters location": "based_in",
    "developer": "-makes",
    "manufacturer": "-makes",
    "residence": "lives_in",
    "place of birth": "born_in",
    "place of death": "died_in",
    "country of citizenship": "citizen_of",
    "educated at": "studied_at",
    "spouse": "married_to",
    "child": "parent_of",
    "father": "-parent_of",
    "mother": "-parent_of",
    "sibling": "sibling_of",
    "located in the administrative territorial entity": "located_in",
    "country": "located_in",
}
#: Re-DocRED's facts hold in a document, and are often inferred. With these labels, a sentence is
#: only taken to state one if the mentions are at most `NEAR` tokens apart.
OFTEN_INFERRED, NEAR = {"located_in", "based_in", "citizen_of", "leads"}, 6
#: For each of KnowledgeNet's relations, the labels that imply it.
KNOWLEDGENET = {
    "CEO": ["-leads"],
    "CHILD_OF": ["-parent_of"],
    "EDUCATED_AT": ["studied_at"],
    "EMPLOYEE_OR_MEMBER_OF": ["works_for", "member_of"],
    "FOUNDED_BY": ["-founded"],
    "HEADQUARTERS": ["based_in"],
    "NATIONALITY": ["citizen_of"],
    "PLACE_OF_BIRTH": ["born_in"],
    "PLACE_OF_RESIDENCE": ["lives_in"],
    "POLITICAL_AFFILIATION": ["member_of"],
    "SPOUSE": ["married_to"],
    "SUBSIDIARY_OF": ["-owns", "-acquired"],
}
#: These cover only part of their label: a chair leads too, and a person may own a company.
NARROWER = {"CEO", "POLITICAL_AFFILIATION", "SUBSIDIARY_OF"}
#: Where a relation stands for two labels, these words in the sentence choose the second.
SECOND_LABEL = {
    "EMPLOYEE_OR_MEMBER_OF": re.compile(r"member|band|party|elected|fellow|board", re.IGNORECASE),
    "SUBSIDIARY_OF": re.compile(r"acqui|bought|purchas|sold|took over|taken over", re.IGNORECASE),
}


def directed(head: Any, label: str, tail: Any) -> tuple[Any, str, Any]:
    """The triple, turned round if its label starts with "-"."""
    return (tail, label[1:], head) if label.startswith("-") else (head, label, tail)


def core(data: Path, recogniser: Language) -> Numbered:
    """CORE's pairs that lie in one sentence."""
    for number, row in enumerate(texts.read_core(data)):
        tokens = texts.plain(row["context"])
        pair = [(row[f"{role}_start"], row[f"{role}_end"] + 1) for role in ("e1", "e2")]
        if row["invert_relation"]:
            pair.reverse()
        stops = [0, *(at + 1 for at, token in enumerate(tokens) if token == "."), len(tokens)]
        start = max(stop for stop in stops if stop <= min(pair)[0])
        end = min(stop for stop in stops if stop > start)
        if max(pair)[1] <= end and row["relation"] != "merged_with":
            pair = [(first - start, last - start) for first, last in pair]
            label = CORE.get(row["relation"])
            yield from _one_pair(number, tokens[start:end], pair, label, recogniser)


def fewrel(data: Path, recogniser: Language) -> Numbered:
    """FewRel's pairs of the properties that we have."""
    for number, row in enumerate(texts.read_fewrel(data)):
        if label := WIKIDATA.get(row["relation"]):
            tokens = texts.plain(row["tokens"])
            yield from _one_pair(number, tokens, [row["h"], row["t"]], label, recogniser)


def _one_pair(
    number: int, tokens: list[str], pair: Sequence, label: str | None, recogniser: Language
) -> Numbered:
    """One pair with its label or None. The recogniser's other spans are only context."""
    text, (head, tail) = " ".join(tokens), (_characters(tokens, *each) for each in pair)
    if overlap(head, tail) or len(tokens) > 70:
        return
    doc = recogniser(text)
    if label is None:
        args = [(*head, "ORG"), (*tail, "ORG")]
        yield number, make_record(text, with_others(doc, args), [], [args], complete=False)
        return
    head, label, tail = directed(head, label, tail)
    args = [typed(doc, *each) for each in zip((head, tail), ROLES[label], strict=True)]
    triples = [(args[0], label, args[1])]
    yield number, make_record(text, with_others(doc, args), triples, complete=False)


def knowledgenet(data: Path, recogniser: Language) -> Numbered:
    """The training folds' sentences, each complete for the labels that it was annotated for."""
    for number, row in enumerate(texts.read_knowledgenet(data)):
        looked_for = set(row["annotated_for"]) & KNOWLEDGENET.keys()
        if row["fold"] == texts.TEST_FOLD or not looked_for:
            continue
        doc, triples = recogniser(row["text"]), []
        for relation, head, tail in knowledgenet_facts(row, doc):
            is_second = relation in SECOND_LABEL and bool(SECOND_LABEL[relation].search(doc.text))
            triples.append(directed(head, KNOWLEDGENET[relation][is_second], tail))
        mentions = with_others(doc, [each for triple in triples for each in triple[::2]])
        complete = {
            label.lstrip("-") for name in looked_for - NARROWER for label in KNOWLEDGENET[name]
        }
        if complete:
            yield number, make_record(doc.text, mentions, triples, annotated_for=sorted(complete))


def knowledgenet_facts(row: dict[str, Any], doc: Doc) -> list[tuple[str, Mention, Mention]]:
    """A sentence's facts but those with dates. The corpus has no types: they follow from roles."""
    facts, mentions = [], dict[tuple, Mention]()
    for fact in row["facts"]:
        if fact["r"] in KNOWLEDGENET:
            head, label, tail = directed(
                tuple(fact["h"]), KNOWLEDGENET[fact["r"]][0], tuple(fact["t"])
            )
            for place, kinds in zip((head, tail), ROLES[label], strict=True):
                is_parent = label == "owns"
                mentions.setdefault(place, typed(doc, place, ["ORG"] if is_parent else kinds))
            facts.append((fact["r"], mentions[tuple(fact["h"])], mentions[tuple(fact["t"])]))
    return facts


def redocred(data: Path, recogniser: Language) -> Numbered:
    """Re-DocRED's sentences. A pair is a negative only if it has no fact in the whole document."""
    names = texts.read_properties(data)
    for number, document in enumerate(texts.read_redocred(data)):
        facts = defaultdict(list)
        for fact in document["labels"]:
            facts[frozenset((fact["h"], fact["t"]))].append(fact | {"r": names.get(fact["r"])})
        for sentence, tokens in enumerate(map(texts.plain, document["sents"])):
            entities = {
                entity: places
                for entity, mentions in enumerate(document["vertexSet"])
                if (places := [each for each in mentions if each["sent_id"] == sentence])
            }
            if len(entities) > 1 and len(tokens) <= 70:
                doc = recogniser(" ".join(tokens))
                yield number, _redocred_sentence(doc, tokens, sentence, entities, facts)


def _redocred_sentence(
    doc: Doc, tokens: list[str], sentence: int, entities: dict[int, list], facts: dict
) -> Record:
    kinds = {"PER": ["PERSON"], "ORG": ["ORG"], "LOC": ["GPE", "LOC", "FAC", "NORP"]}

    def mention(each: dict) -> Mention:
        return typed(doc, _characters(tokens, *each["pos"]), kinds.get(each["type"], ["OTHER"]))

    def distance(pair: tuple[dict, dict]) -> int:
        return max(each["pos"][0] for each in pair) - min(each["pos"][1] for each in pair)

    triples: list[Triple] = []
    unrelated = []
    for pair in combinations(entities, 2):
        nearest = min(product(*(entities[each] for each in pair)), key=distance)
        args = dict(zip(pair, map(mention, nearest), strict=True))
        if distance(nearest) < 0:
            continue
        if not facts[frozenset(pair)]:
            unrelated.append(list(args.values()))
        for fact in facts[frozenset(pair)]:
            if fact["r"] in WIKIDATA and sentence in fact["evidence"]:
                head, label, tail = directed(args[fact["h"]], WIKIDATA[fact["r"]], args[fact["t"]])
                label = "based_in" if (head[2], label) == ("ORG", "located_in") else label
                if label not in OFTEN_INFERRED or distance(nearest) <= NEAR:
                    triples.append((head, label, tail))
    mentions = [mention(each) for group in entities.values() for each in group]
    return make_record(doc.text, mentions, triples, unrelated, complete=False)


def typed(doc: Doc, place: Sequence[int], kinds: list[str]) -> Mention:
    """The place with the recogniser's type for it if that is one of `kinds`, or else the first."""
    found = (each.label_ for each in doc.ents if overlap((each.start_char, each.end_char), place))
    return place[0], place[1], next((kind for kind in found if kind in kinds), kinds[0])


def with_others(doc: Doc, mentions: list[Mention]) -> list[Mention]:
    """The mentions, and the recogniser's spans that overlap none of them."""
    found = ((each.start_char, each.end_char, each.label_) for each in doc.ents)
    return [*mentions, *(new for new in found if not any(overlap(new, old) for old in mentions))]


def _characters(tokens: list[str], start: int, end: int) -> tuple[int, int]:
    """A range of tokens as one of characters, once the tokens are joined by spaces."""
    starts = [0, *accumulate(len(token) + 1 for token in tokens)]
    return starts[start], starts[end] - 1

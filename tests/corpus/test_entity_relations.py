"""Facts between entities, in a record and on its Doc."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_relex import RelexError, render
from spacy_relex.corpus.bags import bag_docs
from spacy_relex.corpus.docs import doc_to_record, record_to_doc
from spacy_relex.corpus.entity_relations import shown_relations
from spacy_relex.corpus.record import parse_record
from spacy_relex.doc.white_space import without_white_space
from tests.helpers import linked, triples

WORKS = ("works_for", "ada", "acme")
TEXT = (
    "[Ada|PERSON=ada] left.  Then [Byron|PERSON=ada] joined [Acme|ORG=acme], as [Cy|PERSON=cy] saw."
)


def test_a_fact_is_shown_once_and_stays_between_entities(blank):
    original = linked(TEXT, WORKS, ("knows", "ada", "nobody"))
    doc = record_to_doc(original, blank)
    assert triples(doc) == [("works_for", "Byron", "Acme")]
    assert [(fact.head.kb_id, fact.tail.kb_id) for fact in doc._.facts] == [WORKS[1:]]
    assert "works_for(Byron, Acme)" in render([original])
    for each in (doc, without_white_space(doc)):
        assert doc_to_record(each).all_relations == original.all_relations
    doc._.relations = doc._.relations
    assert doc_to_record(doc).entity_relations is None


@given(st.lists(st.sampled_from(["[x|T=a]", "[x|T=b]", "[x|T=a,b]", "[x|T=c]", "so"]), max_size=9))
def test_a_fact_is_put_on_its_nearest_mentions(words):
    each = linked(" ".join(["[x|T=b] so so", *words, "so so [x|T=a]"]), ("r", "a", "b"))
    head, tail = (each.spans[arg] for arg in shown_relations(each)[0].args)
    gaps = [
        abs(a.start - b.start)
        for a in each.spans
        for b in each.spans
        if (a.kb_id, b.kb_id) == ("a", "b")
    ]
    assert (head.kb_id, tail.kb_id) == ("a", "b")
    assert abs(head.start - tail.start) == min(filter(None, gaps))


def test_a_mention_with_two_ids_belongs_to_both_entities(blank):
    each = linked("[X|Drug=x] harms [heart and lung|Organ=h,l].", ("r", "x", "h"), ("r", "x", "l"))
    assert [fact.tail.kb_id for fact in record_to_doc(each, blank)._.facts] == ["h", "l"]


def test_a_bag_has_the_fact_on_each_pair_of_mentions(blank):
    each = linked("[Ada|PERSON=ada], or [Byron|PERSON=ada], joined [Acme|ORG=acme].", WORKS)
    found = [triple for doc in bag_docs([record_to_doc(each, blank)], 9) for triple in triples(doc)]
    assert sorted(found) == [("works_for", "Ada", "Acme"), ("works_for", "Byron", "Acme")]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"relations": [{"args": [0, 2], "label": "r"}]}, "not both"),
        ({"entity_relations": [{"args": ["ada", "ada"], "label": "r"}]}, "twice"),
        ({"entity_relations": [{"args": ["ada"], "label": "r"}]}, "entity_relations.0.args"),
    ],
)
def test_a_bad_record_is_refused(change, message):
    with pytest.raises(RelexError, match=f"a:1: .*{message}"):
        parse_record("a:1", linked(TEXT, WORKS).model_dump() | change)

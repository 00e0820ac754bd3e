import subprocess
import sys

import pytest
from hypothesis import given as for_all
from hypothesis import strategies as st
from spacy.pipeline import merge_entities
from spacy.tokens import Doc, DocBin, Span

from spacy_relex import Relation, RelexError
from tests.helpers import given, triples

EXPECTED = [("works_for", "Ada Byron", "Acme Corp"), ("sold", "Acme Corp", "Ada Byron", "Hooli")]


@pytest.fixture
def doc(blank):
    doc = given(blank, "Then [Ada Byron|PERSON] joined [Acme Corp|ORG]. Not [Hooli|ORG].")
    ada, acme, hooli = doc.ents
    acme = Span(doc, acme.start, acme.end, "ORG", kb_id="Q1")
    doc._.relations = [
        Relation((acme, ada, hooli), "sold"),
        Relation((ada, acme), "works_for", 0.5),
    ]
    return doc


def through_doc_bin(doc):
    data = DocBin(docs=[doc], store_user_data=True).to_bytes()
    return next(DocBin().from_bytes(data).get_docs(doc.vocab))


@pytest.mark.parametrize(
    "carry",
    [
        Doc.copy,
        through_doc_bin,
        lambda doc: Doc(doc.vocab).from_bytes(doc.to_bytes()),
        lambda doc: Doc.from_docs([Doc(doc.vocab, ["First", "this"]), doc]),
        lambda doc: doc[1:].as_doc(copy_user_data=True),
        merge_entities,
    ],
)
def test_relations_survive(doc, carry):
    doc = carry(doc)
    assert triples(doc) == EXPECTED
    first = doc._.relations[0]
    assert (first.score, first.head.label_, first.tail.kb_id_) == (0.5, "PERSON", "Q1")


def test_partial_annotation_survives(doc):
    doc._.relations_complete = False
    doc._.unrelated = [doc.ents[1:]]
    doc = through_doc_bin(doc)
    assert not doc._.relations_complete
    assert doc._.unrelated == [doc.ents[1:]]
    doc._.relations_complete = True
    assert doc._.relations_complete


def test_a_slice_has_only_the_relations_inside_it(doc):
    assert triples(doc[:7].as_doc(copy_user_data=True)) == EXPECTED[:1]
    rest = doc[3:].as_doc(copy_user_data=True)
    assert triples(rest) == []
    assert triples(Doc.from_docs([Doc(doc.vocab, ["long"] * 9), rest])) == []


def test_the_list_is_frozen(doc):
    with pytest.raises(NotImplementedError, match="Assign"):
        doc._.relations.append(doc._.relations[0])


def test_only_pairs_have_a_head(doc):
    with pytest.raises(RelexError, match="3 arguments"):
        _ = doc._.relations[1].head


def test_bad_relations_are_refused_and_nothing_is_lost(doc):
    for args, label, score in [(doc.ents[:1], "a", 1), (doc.ents, "", 1), (doc.ents, "a", 2)]:
        with pytest.raises(RelexError):
            Relation(args, label, score)
    with pytest.raises(RelexError, match="another Doc"):
        doc._.relations = doc.copy()._.relations
    assert triples(doc) == EXPECTED


def test_another_librarys_extension_is_left_alone_until_the_component_is_used():
    script = """
import spacy, sys, pytest
from spacy.tokens import Doc
nlp = spacy.blank("en")
assert "spacy_relex" not in sys.modules
Doc.set_extension("relations", default="theirs")
import spacy_relex
assert nlp("a")._.relations == "theirs"
with pytest.warns(UserWarning, match="another library"):
    nlp.add_pipe("relation_extractor")
assert nlp.make_doc("a")._.relations == []
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@for_all(st.permutations(range(4)), st.booleans())
def test_slices_joined_in_any_order_keep_their_own_relations(blank, order, spaced):
    verbs = ["left", "sued", "runs", "owns"]
    doc = given(blank, "".join(f"[Ada|P] {verb} [Acme|O]. " for verb in verbs))
    doc._.relations = [Relation(doc.ents[2 * n : 2 * n + 2], verbs[n]) for n in (0, 2, 3)]
    slices = [doc[4 * n : 4 * n + 4].as_doc(copy_user_data=True) for n in order]
    joined = Doc.from_docs(slices, ensure_whitespace=spaced)
    found = [(rel.label, joined[rel.head.end].text) for rel in joined._.relations]
    assert found == [(verbs[n], verbs[n]) for n in order if n != 1]


def test_relations_are_complete_only_where_they_were_assigned(blank):
    bare, negative = blank("Ada left."), blank("Bo left.")
    negative._.relations = []
    assert (bare._.relations, bare._.relations_complete) == ([], False)
    assert through_doc_bin(negative)._.relations_complete
    assert negative[1:].as_doc(copy_user_data=True)._.relations_complete
    assert not negative[1:].as_doc()._.relations_complete
    assert Doc.from_docs([negative, negative])._.relations_complete
    assert not Doc.from_docs([negative, bare, negative])._.relations_complete

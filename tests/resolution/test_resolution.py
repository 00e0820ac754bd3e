import re

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Span

from tests.helpers import needs_sm, with_spans

pytestmark = needs_sm


def entities(doc):
    return [
        (each.name, each.label, *(span.text for span in each.mentions)) for each in doc._.entities
    ]


@pytest.fixture(scope="module")
def resolve(parser):
    resolver = spacy.blank("en").add_pipe("entity_resolver")
    return lambda markup, change=None: resolver(
        (change or (lambda doc: doc))(with_spans(parser, markup))
    )


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (
            "[Ada Berg|PERSON] spoke. Ms [Berg|PERSON] left, and [A. Berg|PERSON] waved.",
            [("Ada Berg", "PERSON", "Ada Berg", "Berg", "A. Berg")],
        ),
        (
            "[Ada Berg|PERSON] met [Tom Berg|PERSON]. Mr [Berg|PERSON] left.",
            [("Ada Berg", "PERSON", "Ada Berg"), ("Tom Berg", "PERSON", "Tom Berg", "Berg")],
        ),
        (
            "[The World Trade Organization|ORG] met. Delegates like the [WTO|ORG].",
            [("World Trade Organization", "ORG", "The World Trade Organization", "WTO")],
        ),
        (
            "[Norvik Mills Ltd|ORG] grew. [Norvik Mills's|ORG] sales rose. We like [Norvik|ORG].",
            [("Norvik Mills Ltd", "ORG", "Norvik Mills Ltd", "Norvik Mills's", "Norvik")],
        ),
        (
            "[Sony|ORG] owns [Sony Music|ORG].",
            [("Sony", "ORG", "Sony"), ("Sony Music", "ORG", "Sony Music")],
        ),
        (
            "[Ada Berg|PERSON] spoke. Later [Berg|ORG] retired.",
            [("Ada Berg", "PERSON", "Ada Berg", "Berg")],
        ),
        (
            "[Ada Berg|PERSON] founded [Berg|PERSON] in spring.",
            [("Ada Berg", "PERSON", "Ada Berg"), ("Berg", "ORG", "Berg")],
        ),
        (
            "[Pemble|ORG] acquired [Quarlo Bakery|PERSON].",
            [("Pemble", "ORG", "Pemble"), ("Quarlo Bakery", "ORG", "Quarlo Bakery")],
        ),
        (
            "[Anna Berg|PERSON] met [John Lind|PERSON]. He thanked her.",
            [
                ("Anna Berg", "PERSON", "Anna Berg", "her"),
                ("John Lind", "PERSON", "John Lind", "He"),
            ],
        ),
        (
            "[Teal & Oak Co.|ORG] said it grew. The [Oslo|GPE] company has a new mill.",
            [
                ("Teal & Oak Co.", "ORG", "Teal & Oak Co.", "it", "The Oslo company"),
                ("Oslo", "GPE", "Oslo"),
            ],
        ),
        (
            "[John Lind|PERSON] won. He sang. He left. [Paul Berg|PERSON] was elected. He wept.",
            [
                ("John Lind", "PERSON", "John Lind", "He", "He"),
                ("Paul Berg", "PERSON", "Paul Berg", "He"),
            ],
        ),
        (
            "[Norvik|ORG] grew fast. The company moved, and it sold its mill.",
            [("Norvik", "ORG", "Norvik", "The company", "it", "its")],
        ),
        (
            "[Norvik|ORG] grew. The [Paris|GPE]-based firm has a new mill.",
            [("Norvik", "ORG", "Norvik", "The Paris-based firm"), ("Paris", "GPE", "Paris")],
        ),
    ],
)
def test_mentions_are_grouped(resolve, markup, expected):
    assert entities(resolve(markup)) == expected


@pytest.mark.parametrize(
    "markup",
    [
        "[Norvik|ORG] grew. It is clear that wages rose.",
        "[Norvik|ORG] and [Teal|ORG] met. It grew.",
        "[Norvik|ORG] bought the company.",
        "[Norvik|ORG] grew. Many people left the telephone business.",
        "[John Lind|PERSON] hired him.",
        "[John Lind|PERSON] spoke. She left.",
        "[John Lind|PERSON] left. A man came in, and he sat down.",
    ],
)
def test_a_doubtful_pronoun_or_phrase_stays_unlinked(resolve, markup):
    doc = resolve(markup)
    linked = [span for each in doc._.entities for span in each.mentions]
    assert sorted((span.start, span.end) for span in linked) == [(e.start, e.end) for e in doc.ents]


def test_given_clusters_decide(resolve):
    def cluster(doc):
        doc.spans["coref_clusters_1"] = [doc[3:5], doc[6:7]]
        return doc

    doc = resolve("[John Lind|PERSON] met [Paul Berg|PERSON]. He left, and he wept.", cluster)
    assert entities(doc)[1] == ("Paul Berg", "PERSON", "Paul Berg", "He")
    assert entities(doc)[0] == ("John Lind", "PERSON", "John Lind")


def test_given_ids_decide(resolve):
    def link(doc):
        ids = zip(doc.ents, ["Q1", "Q2", "Q1"], strict=True)
        doc.ents = [Span(doc, span.start, span.end, span.label, kb_id=each) for span, each in ids]
        return doc

    doc = resolve("[Acme|ORG] sued [Acme|ORG] and praised [Initech|ORG].", link)
    assert [(each.kb_id, len(each.mentions)) for each in doc._.entities] == [("Q1", 2), ("Q2", 1)]


NAMES = "[Ada Berg|PERSON] [Berg|ORG] [Berg|PERSON] [Berg Holdings|ORG] [BH|ORG] [May|DATE]"
ODD_NAMES = "[the|ORG] ['s|PERSON] [Mr|PERSON] [.|ORG]"
WORDS = [
    "the firm",
    "\n\n",
    *["she", "her", "he", "it", "its", "founded", "said", "and", ",", ".", "(", ")"],
]


@given(st.lists(st.sampled_from(WORDS + re.findall(r"\[.*?\]", NAMES + ODD_NAMES)), max_size=25))
def test_each_name_gets_one_entity_and_doc_ents_gains_nothing(resolve, pieces):
    markup = " ".join(pieces)
    doc = resolve(markup)
    assert [span.text for span in doc.ents] == re.findall(r"\[(.*?)\|", markup)
    places = [(span.start, span.end) for each in doc._.entities for span in each.mentions]
    assert len(places) == len(set(places))
    for span in doc.ents:
        assert (span._.entity.label, span._.entity in doc._.entities) == (span.label_, True)

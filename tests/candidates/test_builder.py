from itertools import combinations, pairwise

import numpy as np
import pytest
import spacy
from hypothesis import given as for_all
from hypothesis import strategies as st
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc, Span

from spacy_relex import RelexError
from spacy_relex.candidates.builder import CandidateBuilder
from spacy_relex.candidates.rules import RelationStats, Rules, configure_rules, learn_rules
from spacy_relex.candidates.schema import Schema
from spacy_relex.doc.layout import Layout
from tests.helpers import given

WORDS = st.lists(st.sampled_from(["a", "b", "c", "d", ".", "!", '"', ","]), min_size=1, max_size=40)


@st.composite
def texts_with_spans(draw):
    words = draw(WORDS)
    places = st.tuples(st.integers(0, len(words) - 1), st.integers(1, 3), st.sampled_from("AB"))
    spans = {(start, min(start + n, len(words))): kind for start, n, kind in draw(st.lists(places))}
    return words, spans


@for_all(st.lists(WORDS, min_size=1, max_size=3))
def test_sentences_are_the_sentencizers_whatever_the_batch(blank, texts):
    docs = [Doc(blank.vocab, words) for words in texts]
    found = Layout(docs, [[]] * len(docs)).sentence_starts
    lengths = [len(sentence) for doc in docs for sentence in Sentencizer()(doc).sents]
    assert np.diff(found).tolist() == lengths


def test_a_blank_line_ends_a_sentence_and_a_span_never_does(blank):
    doc = given(blank, "A title\n\nThen [Yahoo ! Japan|ORG]\ngrew")
    assert Layout([doc], [doc.ents]).sentence_starts.tolist() == [0, 2, 7]


@pytest.mark.parametrize(
    ("lang", "text", "n_sentences"),
    [
        ("en", "Acme hired Messrs. Berg and Lind. They left.", 2),
        ("en", "Acme paid approx. ten times that. It grew.", 2),
        ("en", "Acme hired\n\nthe two of them.", 1),
        ("en", "acme paid . it grew .", 2),
        ("de", "Acme kauft evtl. Hooli. Das wäre neu.", 2),
        ("zh", "他花了3.5亿元买下qq.com。她很高兴！真的？", 3),
    ],
)
def test_an_abbreviation_or_a_page_break_ends_no_sentence(lang, text, n_sentences):
    assert len(Layout([spacy.blank(lang)(text)], [[]]).sentence_starts) == n_sentences + 1


def test_in_chinese_an_opening_mark_starts_its_sentence_and_a_closing_one_ends_it():
    doc = spacy.blank("zh")("他说：“好。”他走了。《家》是书。“是吗？”")
    starts = Layout([doc], [[doc[11:14]]]).sentence_starts.tolist()
    sentences = [doc[start:end].text for start, end in pairwise(starts)]
    assert sentences == ["他说：“好。”", "他走了。", "《家》是书。", "“是吗？”"]


def test_a_docs_own_boundaries_are_kept(blank):
    doc = Doc(blank.vocab, list("a.bcd"), sent_starts=[True, False, False, True, False])
    assert Layout([doc], [[]]).sentence_starts.tolist() == [0, 3, 5]


@for_all(
    st.lists(texts_with_spans(), min_size=1, max_size=3),
    st.integers(2, 3),
    st.integers(1, 3),
    st.integers(0, 12),
)
def test_candidates_equal_brute_force(blank, texts, arity, max_sentences, max_distance):
    signature = ["A", "B", "A"][:arity]
    rules = Rules(arity, {"r": [signature]}, max_sentences, max_distance, max_tokens=16)
    docs = [Doc(blank.vocab, words) for words, _ in texts]
    spans = [
        [Span(doc, *place, label) for place, label in sorted(places.items())]
        for doc, (_, places) in zip(docs, texts, strict=True)
    ]
    found = CandidateBuilder(Schema(["r"], [], ["A", "B"], False, rules))(docs, spans)

    expected = []
    for doc, group in zip(docs, spans, strict=True):
        sentence_of = Layout([doc], [group]).sentence_of
        expected += [
            args
            for args in combinations(group, arity)
            if sorted(arg.label_ for arg in args) == sorted(signature)
            and args[-1].start - args[0].end <= max_distance
            and sentence_of(args[-1].start) - sentence_of(args[0].end - 1) < max_sentences
        ]
    assert [tuple(found.layout.spans[i] for i in sorted(args)) for args in found.args] == expected
    bounds = found.layout.bounds[found.args]
    assert (found.windows[:, :1] <= bounds[:, :, 0]).all()
    assert (found.windows[:, 1:] >= bounds[:, :, 1]).all()
    assert (np.diff(found.windows) <= max(16, max_distance + 6 + 8)).all()


def test_rules_ignore_a_rare_outlier_and_can_be_overridden():
    relation_stats = [RelationStats("r", ("A", "B"), 1, 20)] * 400 + [
        RelationStats("r", ("B", "B"), 4, 900)
    ]
    rules = learn_rules(relation_stats, configure_rules())
    assert rules == Rules(2, {"r": [["A", "B"], ["B", "B"]]}, 1, 20, 256)
    assert (
        learn_rules(relation_stats, configure_rules(max_sentences=3, types={})).max_sentences == 3
    )
    assert learn_rules(relation_stats[-1:], configure_rules()).max_distance == 128


def test_too_many_tuples_are_refused_before_they_are_built(trained):
    doc = trained.make_doc("a " * 9000)
    doc.spans["relex_spans"] = [
        Span(doc, i, i + n, "ORG") for i in range(8000) for n in range(1, 10)
    ]
    with pytest.raises(RelexError, match="over 5,000,000 tuples"):
        trained(doc)

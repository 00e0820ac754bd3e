import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin

from spacy_relex.corpus.docs import doc_to_full_record, record_to_doc
from spacy_relex.corpus.record import Record
from tests.helpers import record, triples


@st.composite
def records(draw):
    text = draw(st.text("ab.-' \n😀中", min_size=1, max_size=20))
    edges = [i for i, char in enumerate(text) if not char.isspace()] or [None]
    ends = draw(st.lists(st.tuples(st.sampled_from(edges), st.sampled_from(edges)), max_size=5))
    places = sorted({(min(pair), max(pair) + 1) for pair in ends if pair[0] is not None})
    labels, ids = st.sampled_from(["A", "B", None]), st.sampled_from(["Q1", None])
    spans = [{"start": a, "end": b, "label": draw(labels), "kb_id": draw(ids)} for a, b in places]
    args = st.lists(st.integers(0, max(len(spans) - 1, 1)), min_size=2, max_size=3, unique=True)
    tuples = st.lists(args, max_size=3 * (len(spans) > 1), unique_by=tuple)
    return Record(
        id=draw(st.sampled_from([None, 7, "x"])),
        text=text,
        spans=spans,
        relations=[{"args": each, "label": "r"} for each in draw(tuples)],
        unrelated=sorted(draw(tuples)),
        complete=draw(st.booleans()),
        meta=draw(st.sampled_from([None, {"a": [1, None], "b": None}])),
    )


@given(records())
def test_a_record_survives_a_doc_bin_and_a_line(blank, original):
    data = DocBin(docs=[record_to_doc(original, blank)], store_user_data=True).to_bytes()
    [doc] = DocBin().from_bytes(data).get_docs(blank.vocab)
    copy = Record.model_validate_json(doc_to_full_record(doc).to_line())
    for each in (original, copy):
        each.relations.sort(key=lambda relation: relation.args)
    assert copy.model_dump() == original.model_dump()


def test_an_offset_inside_a_token_splits_it_and_white_space_is_trimmed(blank):
    doc = record_to_doc(record("A [bio|X][tech |Y]firm.", ("r", 0, 1)), blank)
    assert [token.text for token in doc] == ["A", "bio", "tech", "firm", "."]
    assert triples(doc) == [("r", "bio", "tech")]
    assert not doc.has_annotation("SENT_START")


def test_own_tokens_and_parse_are_kept(blank):
    parse = {"tokens": ["New York", "isn't", "old"], "heads": [1, 1, 1], "tags": ["N", "V", "A"]}
    doc = record_to_doc(
        record("[New York|X] isn't  [old|Y]", deps=["s", "ROOT", "o"], **parse), blank
    )
    assert [(token.text, token.head.i, token.dep_) for token in doc if not token.is_space] == [
        ("New York", 1, "s"),
        ("isn't", 1, "ROOT"),
        ("old", 1, "o"),
    ]
    split = record_to_doc(record("New [York|X] isn't old", **parse), blank)
    assert [(token.text, token.head.text) for token in split][:2] == [
        ("New ", "isn't"),
        ("York", "New "),
    ]


def test_tokens_must_spell_the_text(blank):
    with pytest.raises(ValueError, match="from character 1"):
        record_to_doc(record("a b c", tokens=["a", "c"]), blank)

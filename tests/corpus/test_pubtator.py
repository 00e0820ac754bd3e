"""PubTator's format and BioC, whose facts are between entities."""

import json
import re
import socket
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_relex import RelexError
from spacy_relex.corpus.files import write_records
from spacy_relex.corpus.formats import read_corpus
from spacy_relex.corpus.formats.entity_ids import split_ids
from spacy_relex.corpus.texts import read_texts
from tests.corpus import exports
from tests.helpers import DATA, TOY, linked, needs_data, read, record, run, write

TITLE, ABSTRACT = "Aspirin harms.", "It caused renal and hepatic failure, and pain."
PUBTATOR = f"""7|t|{TITLE}
7|a|{ABSTRACT}
7\t0\t7\tAspirin\tChemical\tC1
7\t25\t50\trenal and hepatic failure\tDisease\tD1|D2
7\t56\t60\tpain\tDisease\t-1
7\tCID\tC1\tD2

"""
MENTIONS = [
    ("Aspirin", "Chemical", "C1"),
    ("renal and hepatic failure", "Disease", "D1"),
    ("renal and hepatic failure", "Disease", "D2"),
    ("pain", "Disease", None),
]
EXPECTED = [("7", f"{TITLE} {ABSTRACT}", MENTIONS, [("CID", "C1", "D2")])]


@pytest.fixture
def load(tmp_path):
    return partial(exports.load, tmp_path)


def content(records):
    return [
        (
            each.id,
            each.text,
            [(each.text[span.start : span.end], span.label, span.kb_id) for span in each.spans],
            [(fact.label, *fact.args) for fact in each.all_relations],
        )
        for each in records
    ]


@pytest.mark.parametrize(
    "text",
    [
        PUBTATOR,
        "\ufeff" + PUBTATOR.replace("\n", "\r\n"),
        "My corpus\n\n" + PUBTATOR.replace("\n", "\n\n").rstrip(),
        PUBTATOR.replace("|t|", "|T|").replace("|a|", "|A|"),
        PUBTATOR.replace("D1|D2", "D1,D2").replace("\t-1", "").replace("C1\tD2", "C1\tD2\tNovel"),
        PUBTATOR.replace("D1|D2", "D1;D2\trenal failure|hepatic failure").replace("-1", "-"),
    ],
)
def test_pubtator_as_it_is_saved(load, text):
    assert content(load(text, "a.txt")[0]) == EXPECTED


@pytest.mark.parametrize(
    ("field", "ids"),
    [
        ("D1|-1|D1", ["D1"]),
        ("p|SUB|V|600|E", ["p|SUB|V|600|E"]),
        ("|Allele|A|,rs12", ["|Allele|A|", "rs12"]),
        ("tmVar:c|DEL|7|;HGVS:c.7del", ["tmVar:c|DEL|7|;HGVS:c.7del"]),
        ("Paris, Texas", ["Paris, Texas"]),
    ],
)
def test_an_id_with_bars_or_commas_of_its_own_stays_whole(field, ids):
    assert split_ids(field, {"Paris, Texas"}) == ids


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("7\tCID\tC1\tD2", "7 CID C1 D2", r"a\.txt:6: .*parted by tabs"),
        ("7\tCID", "8\tCID", r"a\.txt:6: .*follows the title of '7'"),
        ("\tAspirin\t", "\tCodeine\t", r"a\.txt:3: .*should be 'Codeine'"),
        ("\t0\t7\t", "\t0\t", r"a\.txt:3: a mention needs"),
    ],
)
def test_a_bad_line_is_named_and_can_be_skipped(load, old, new, message):
    with pytest.raises(RelexError, match=message):
        load(PUBTATOR.replace(old, new), "a.txt")
    records, notes = load(PUBTATOR.replace(old, new), "a.txt", skip_bad=True)
    assert len(records) == 1 and "Left out 1" in notes


def test_a_fact_without_a_mention_is_kept_and_reported(tmp_path):
    (path := tmp_path / "a.txt").write_text(PUBTATOR + "7\tCID\tC1\tD9\n")
    for name in ("b.jsonl", "b.spacy", "b.pubtator"):
        output = run("convert", path, tmp_path / name)
        assert "1 with an entity that has no mention" in output and "a.txt:1" in output
        [(*_, facts)] = content(read_corpus(tmp_path / name))
        assert facts == [("CID", "C1", "D2"), ("CID", "C1", "D9")]
    assert "relations" not in read(tmp_path / "b.jsonl")[0]


def test_pubtator_is_written_as_it_was_read(tmp_path):
    (path := tmp_path / "a.txt").write_text(PUBTATOR)
    run("convert", path, tmp_path / "b.txt", "--to", "pubtator")
    assert (tmp_path / "b.txt").read_text() == PUBTATOR


@needs_data
def test_cdr_survives_being_written(tmp_path, blank):
    records = read_corpus(DATA / "bc5cdr" / "CDR_TrainingSet.PubTator.txt.gz")[:100]
    write_records(records, tmp_path / "a.pubtator", blank)
    for before, after in zip(
        content(records), content(read_corpus(tmp_path / "a.pubtator")), strict=True
    ):
        assert (*before[:2], set(before[2]), before[3]) == (*after[:2], set(after[2]), after[3])


@given(st.text("ab |\t\n\r\x0b\u2028é😀", max_size=12))
def test_no_text_breaks_a_written_file(tmp_path_factory, blank, words):
    original = linked(f"{words} [Ada|PERSON=a] {words} [Acme|ORG=b]", ("r", "a", "b"), id=words)
    write_records([original] * 2, path := tmp_path_factory.mktemp("a") / "a.pubtator", blank)
    copies = read_corpus(path)
    assert [each[2:] for each in content(copies)] == [content([original])[0][2:]] * 2
    assert [span.start for span in copies[0].spans] == [span.start for span in original.spans]


def test_only_asserted_relations_are_written_as_facts(tmp_path, blank):
    denied = record("[Cy|PERSON] never joined [Acme|ORG].", ("works_for", 0, 1))
    denied.relations[0].status = "negated"
    write_records([TOY[0], denied], tmp_path / "a.pubtator", blank)
    facts = [each[3] for each in content(read_corpus(tmp_path / "a.pubtator"))]
    assert facts == [[("works_for", "Ada_Byron#1", "Acme#2")], []]
    triple = write(tmp_path / "a.jsonl", [record("[a|A] [b|B] [c|C]", ("r", 0, 1, 2))])
    assert "only pairs" in run("convert", triple, tmp_path / "b.pubtator", code=1)


def test_pubtator_texts_have_spans_only_if_the_file_has_mentions(tmp_path):
    bare = "8|t|No one.\n8|a|\n"
    (tmp_path / "a.txt").write_text(PUBTATOR + bare)
    (tmp_path / "b.txt").write_text(bare)
    found = [(each.id, each.has_spans) for each in read_texts(tmp_path)]
    assert found == [("7", True), ("8", True), ("8", False)]


def annotation(number, offset, text, **infons):
    location = {"offset": offset, "length": len(text)}
    return {"id": str(number), "infons": infons, "text": text, "locations": [location]}


def bioc_document(*relations):
    failure = "renal and hepatic failure"
    in_abstract = [
        annotation(1, 110, failure, type="Disease", MESH="D1|D2"),
        annotation(2, 120, "hepatic failure", type="Disease", CompositeRole="IndividualMention"),
        annotation(3, 141, "pain", type="Disease", MESH="-1"),
    ]
    aspirin = annotation(0, 0, "Aspirin", type="Chemical", identifier="C1")
    passages = [
        {"offset": 0, "text": TITLE, "annotations": [aspirin]},
        {
            "offset": 100,
            "sentences": [{"offset": 100, "text": ABSTRACT, "annotations": in_abstract}],
        },
    ]
    return {"id": "7", "passages": passages, "relations": list(relations)}


def as_xml(tag, part):
    attributes = {key: part[key] for key in ("id", "refid", "role", "length") if key in part}
    if tag == "location":
        attributes["offset"] = part["offset"]
    inner = [f'<infon key="{key}">{value}</infon>' for key, value in part.get("infons", {}).items()]
    for key, value in part.items():
        if isinstance(value, list):
            inner += [as_xml(key[:-1], each) for each in value]
        elif key in ("id", "offset", "text"):
            inner.append(f"<{key}>{value}</{key}>")
    listed = "".join(f' {key}="{value}"' for key, value in attributes.items())
    return f"<{tag}{listed}>{''.join(inner)}</{tag}>\n"


def bioc_xml(document, doctype='<!DOCTYPE collection SYSTEM "BioC.dtd">'):
    return f'<?xml version="1.0"?>\n{doctype}\n' + as_xml("collection", {"documents": [document]})


@pytest.mark.parametrize(
    "infons",
    [
        {"relation": "CID", "Disease": "D2", "Chemical": "C1"},
        {"type": "CID", "entity1": "C1", "entity2": "D2", "novel": "No"},
        {"type": "CID", "role1": "Chemical|C1", "role2": "Disease|D2", "score": "0.9"},
    ],
)
def test_bioc_is_read_like_pubtator(load, infons):
    document = bioc_document({"id": "R0", "infons": infons})
    assert content(load(bioc_xml(document), "a.xml")[0]) == EXPECTED
    for value in ({"documents": [document]}, {"PubTator3": [document]}, document):
        assert content(load(json.dumps(value, indent=1), "a.json")[0]) == EXPECTED


def test_bioc_offsets_may_be_written_as_text(load):
    text = json.dumps(bioc_document({"infons": {"type": " CID", "entity1": "C1", "entity2": "D2"}}))
    assert content(load(re.sub(r": (\d+)", r': "\1"', text), "a.json")[0]) == EXPECTED


def test_bioc_relations_between_annotations_stay_between_mentions(load):
    nodes = [{"refid": "0", "role": "cause"}, {"refid": "3", "role": "effect"}]
    document = bioc_document({"id": "R0", "infons": {"type": "causes"}, "nodes": nodes})
    records, _ = load(bioc_xml(document), "a.xml")
    assert exports.named(records) == [("causes", "Aspirin", "pain")]


def test_xml_expands_no_entity_and_fetches_nothing(load, tmp_path):
    (secret := tmp_path / "secret").write_text("hidden")
    document = bioc_document({"id": "R0", "infons": {"type": "CID", "a": "C1", "b": "D2"}})
    for value in ('"hidden"', f'SYSTEM "{secret.as_uri()}"'):
        xml = bioc_xml(document, f"<!DOCTYPE collection [<!ENTITY e {value}>]>")
        with pytest.raises(RelexError, match=r"a\.xml:\d+: .*never expanded"):
            load(xml.replace("harms", "&e;"), "a.xml")
    with socket.create_server(("127.0.0.1", 0)) as server:
        doctype = f'<!DOCTYPE collection SYSTEM "http://127.0.0.1:{server.getsockname()[1]}/a">'
        assert content(load(bioc_xml(document, doctype), "a.xml")[0]) == EXPECTED
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_broken_xml_names_its_line(load):
    with pytest.raises(RelexError, match=r"a\.xml:3: broken XML"):
        load(bioc_xml(bioc_document()).replace("<id>", "<id", 1), "a.xml")

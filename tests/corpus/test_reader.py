import re

import pytest
import spacy
from spacy.language import Language
from spacy.tokens import DocBin

from spacy_relex import RelexError
from spacy_relex.corpus.files import write_records
from spacy_relex.corpus.reader import create_corpus
from tests.helpers import TOY, record, triples, write

GOOD = TOY[0].to_line()


def test_every_kind_of_path_gives_the_same_examples(blank, tmp_path):
    write_records(TOY, tmp_path / "folder" / "a.spacy", blank)
    untidy = tmp_path / "untidy.jsonl"
    untidy.write_bytes(
        b"\xef\xbb\xbf" + write(tmp_path / "a.jsonl", TOY).read_bytes().replace(b"\n", b"\r\n\r\n")
    )
    paths = [tmp_path / "a.jsonl", untidy, tmp_path / "folder", tmp_path / "folder" / "a.spacy"]
    first, *others = [[triples(each.y) for each in create_corpus(path)(blank)] for path in paths]
    assert first[0] == [("works_for", "Ada Byron", "Acme")]
    assert others == [first] * 3


def test_gold_spans_and_their_token_splits_are_given_only_without_a_recogniser(tmp_path):
    corpus = create_corpus(write(tmp_path / "a.jsonl", [record("[bio|X][tech|Y]", ("r", 0, 1))]))
    nlp = spacy.blank("en")
    [example] = corpus(nlp)
    assert (len(example.x.ents), example.x._.relations) == (2, [])
    nlp.add_pipe("ner")
    [example] = corpus(nlp)
    assert (len(example.x), example.x.has_annotation("ENT_IOB")) == (1, False)


def test_frozen_components_annotate_each_text_once(tmp_path):
    seen = []
    Language.component("note_texts", func=lambda doc: seen.append(doc.text) or doc)
    nlp = spacy.blank("en")
    nlp.add_pipe("note_texts")
    list(create_corpus(write(tmp_path / "a.jsonl", TOY), annotate=["note_texts"], limit=4)(nlp))
    assert seen == [each.text for each in TOY[:4]]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "a', "broken JSON"),
        ("[1]", "JSON object"),
        ('{"spans": []}', "text: Field required"),
        ('{"text": "\\ud83d"}', ""),
        (GOOD.replace('"end":9', '"end":99'), "outside the text"),
        (GOOD.replace('"start":0', '"start":0.5'), "spans.0.start"),
        (GOOD.replace("[0,1]", "[0,2]"), "doesn't exist"),
        (GOOD.replace("[0,1]", "[0,-1]"), "doesn't exist"),
        (GOOD.replace("[0,1]", "[1,1]"), "twice"),
    ],
)
def test_a_bad_line_is_named(blank, tmp_path, line, message):
    path = tmp_path / "a.jsonl"
    path.write_text(f"{GOOD}\n{line}")
    with pytest.raises(RelexError, match=re.escape(f"{path}:3: ") + f".*{message}"):
        list(create_corpus(path)(blank))


def test_bad_files_are_named(blank, tmp_path):
    DocBin(docs=[blank("a")]).to_disk(tmp_path / "bare.spacy")
    (tmp_path / "cut.spacy").write_bytes(b"x\x9c1")
    (tmp_path / "latin.jsonl").write_bytes(b'{"text": "\xe9"}')
    causes = {
        "bare.spacy": "store_user_data",
        "cut.spacy": "damaged",
        "latin.jsonl": "UTF-8",
        "gone.jsonl": "No such",
    }
    for name, message in causes.items():
        with pytest.raises(RelexError, match=f"{name}.*{message}"):
            list(create_corpus(tmp_path / name)(blank))

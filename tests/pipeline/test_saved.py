"""Files that a release has saved. They are never made anew: every later release must open them."""

import pickle
import shutil

import pytest
import spacy
import torch
from spacy.tokens import DocBin

from spacy_relex.corpus.docs import doc_to_record
from spacy_relex.corpus.files import read_docs
from tests.helpers import ROOT, TOY, all_scores, assert_learned, examples, record, run

SAVED = ROOT / "tests" / "saved"
FILES = sorted(
    path.relative_to(SAVED / "pipeline-1")
    for path in (SAVED / "pipeline-1").rglob("*")
    if path.is_file() and path.stat().st_size > 1
)


def test_a_pipeline_in_format_1_loads_without_unpickling(monkeypatch):
    for module, name in [(torch, "load"), (pickle, "load"), (pickle, "loads")]:
        monkeypatch.setattr(module, name, None)
    nlp = spacy.load(SAVED / "pipeline-1")
    assert_learned(nlp)
    scores = all_scores(nlp, [example.predicted for example in examples(nlp)])
    assert scores[:2] == pytest.approx([0.995599, 0.995140], abs=1e-5)


@pytest.mark.parametrize("name", ["corpus-1.jsonl", "corpus-1.spacy"])
def test_a_corpus_in_format_1(blank, name):
    fields = {"id": 7, "meta": {"k": [1]}, "complete": False, "unrelated": [[0, 1]]}
    expected = [*TOY, record("[a|X] [b|Y] [c]", ("r", 2, 0, 1), **fields)]
    found = [doc_to_record(doc).to_line() for doc in read_docs(SAVED / name, blank)]
    assert found == [each.to_line() for each in expected]


@pytest.mark.parametrize("path", FILES, ids=str)
def test_any_truncated_file_gives_one_clear_error(tmp_path, path):
    shutil.copytree(SAVED / "pipeline-1", tmp_path / "model")
    data = (tmp_path / "model" / path).read_bytes()
    (tmp_path / "model" / path).write_bytes(data[: len(data) // 2])
    output = run("evaluate", tmp_path / "model", SAVED / "corpus-1.jsonl", code=1)
    assert output.startswith(f"Error: {tmp_path / 'model'}")


def test_in_a_format_1_doc_bin_a_doc_without_a_trace_is_still_a_negative(blank, tmp_path):
    docs = list(DocBin().from_disk(SAVED / "corpus-1.spacy").get_docs(blank.vocab))
    assert [doc._.relations_complete for doc in docs] == [True] * 6 + [False]
    docs[2].user_data.clear()  # What assigning [] left on a Doc of the user's own.
    DocBin(docs=docs, store_user_data=True).to_disk(tmp_path / "own.spacy")
    found = [doc._.relations_complete for doc in read_docs(tmp_path / "own.spacy", blank)]
    assert found == [True] * 6 + [False]

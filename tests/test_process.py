"""Importing or calling the package changes nothing for the rest of the process."""

import subprocess
import sys

import pytest

from tests.helpers import ROOT

SCRIPT = """
import csv, gc, multiprocessing, os, sys
from pathlib import Path

import spacy, torch

spacy.blank("en")  # What other libraries do when spaCy loads their plugins isn't ours.
torch.set_num_threads(2)

def state():
    limits = gc.get_threshold(), gc.isenabled(), csv.field_size_limit(), sys.getrecursionlimit()
    return *limits, torch.get_num_threads(), dict(os.environ)

before = state()
gc.set_threshold = gc.freeze = gc.get_objects = None  # Not even for a while.

from spacy_relex.weak.distant import label_corpus
from tests.helpers import given, triples

nlp, folder = spacy.load(sys.argv[1]), Path(sys.argv[2])
doc = given(nlp, "[Initech|ORG] hired [Bob|PERSON]. " * 3000)
assert len(nlp(doc.copy())._.relations) == 3000
(folder / "texts.csv").write_text("text\\nInitech hired Bob. " + "So. " * 50_000)
(folder / "facts.csv").write_text("head,label,tail\\nBob,works_for,Initech")
label_corpus("blank:en", folder / "texts.csv", folder / "facts.csv", folder / "train.jsonl")
assert state() == before

@spacy.Language.component("multiply")
def multiply(doc):
    torch.ones(1000, 1000).exp()
    return doc

nlp.add_pipe("multiply", first=True)

def in_child():
    assert state() == before
    assert len(spacy.load(sys.argv[1])(doc)._.relations) == 3000
    assert [len(each._.relations) for each in nlp.pipe([doc])] == [3000]
    assert state() == before

child = multiprocessing.get_context("fork").Process(target=in_child, daemon=True)
child.start()
child.join(60)
assert child.exitcode == 0
"""


@pytest.mark.skipif(sys.platform != "linux", reason="other systems don't fork")
def test_neither_the_process_nor_a_fork_of_it_is_changed(saved, tmp_path):
    subprocess.run([sys.executable, "-c", SCRIPT, saved, tmp_path], cwd=ROOT, check=True)

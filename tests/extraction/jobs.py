"""Helpers for the tests of long jobs."""

import os
import subprocess
import sys
import time

import spacy

from spacy_relex.extraction.annotate import Annotator, to_line
from tests.helpers import TOY, record, write


def start(*args):
    return subprocess.Popen([sys.executable, "-m", "spacy_relex", "extract", *map(str, args)])


def wait_for_lines(process, output):
    lines = output.with_name(f"{output.name}.partial")
    while not (lines.exists() and lines.stat().st_size):
        assert process.poll() is None
        time.sleep(0.005)


def write_deadly(path):
    """The toy corpus, with a third line that kills a worker of `load_mortal`."""
    return write(path, [*TOY[:2], record("deadly"), *TOY[2:]])


def load_mortal(pipeline, *settings, **options):
    return Annotator(spacy.load(pipeline), False, _line_or_death)


def _line_or_death(nlp, each, doc):
    if each.text == "deadly":
        os._exit(1)
    return to_line(nlp, each, doc)

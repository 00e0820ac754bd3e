import multiprocessing
import os
import sys

# Threads only slow down models as small as these.
os.environ.setdefault("OMP_NUM_THREADS", "1")

import pyarrow
import pyarrow.parquet
import pytest
import spacy
from hypothesis import settings

from tests.helpers import TOY, read, run, train, write

settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture
def forking(monkeypatch):
    """Make `nlp.pipe` fork, as a user may choose. Only then can torch's threads hang it."""
    if sys.platform == "linux":
        monkeypatch.setattr("spacy.language.mp", multiprocessing.get_context("fork"))


@pytest.fixture(scope="session")
def blank():
    return spacy.blank("en")


@pytest.fixture(scope="session")
def parser():
    """spaCy's small English pipeline without its recogniser. Don't change it."""
    return spacy.load("en_core_web_sm", exclude=["ner"])


@pytest.fixture(scope="session")
def trained():
    """The default model, trained on the toy corpus. Don't change it."""
    return train()


@pytest.fixture(scope="session")
def saved(trained, tmp_path_factory):
    path = tmp_path_factory.mktemp("pipeline")
    trained.to_disk(path)
    return path


@pytest.fixture(scope="session")
def job(saved, tmp_path_factory):
    """A folder with a shard of each kind, and the output of a plain run."""
    folder = tmp_path_factory.mktemp("job")
    (shards := folder / "shards").mkdir()
    records = [each.model_copy(update={"id": n}) for n, each in enumerate(TOY * 1000)]
    write(shards / "a.jsonl", records[:4000])
    rows = [each.model_dump(include={"id", "text", "spans"}) for each in records[4000:]]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), shards / "b.parquet")
    run("extract", saved, shards, folder / "plain.jsonl")
    assert [each["id"] for each in read(folder / "plain.jsonl")] == list(range(6000))
    return shards, (folder / "plain.jsonl").read_bytes()

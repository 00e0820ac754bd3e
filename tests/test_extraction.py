"""Long jobs: failing records, interruptions, several processes and Ray."""

import errno
import json
import os
import subprocess
import sys
import time

import psutil
import pyarrow
import pyarrow.parquet
import pytest
import spacy

from spacy_relex import RelexError
from spacy_relex.corpus.record import Record
from spacy_relex.extraction import annotate, extract, extract_file
from tests.helpers import TOY, needs_sm, read, run, write


@pytest.fixture(scope="module")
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


def start(*args):
    return subprocess.Popen([sys.executable, "-m", "spacy_relex", "extract", *map(str, args)])


def wait_for_lines(process, output):
    lines = output.with_name(f"{output.name}.partial")
    while not (lines.exists() and lines.stat().st_size):
        assert process.poll() is None
        time.sleep(0.005)


def test_a_failing_record_is_reported_and_the_job_goes_on(saved, tmp_path):
    good = TOY[0].to_line().encode()
    outside = json.dumps({"text": "a", "spans": [{"start": 0, "end": 5}]}).encode()
    (tmp_path / "a.jsonl").write_bytes(b"{\n" + good + outside + b'\n{"text": "\xe9"}\n' + good)
    for command, name in [("facts", "b.csv"), ("extract", "b.jsonl")]:
        output = run(command, saved, tmp_path / "a.jsonl", tmp_path / name, code=1)
        assert all(f"a.jsonl:{line}: " in output for line in (1, 3, 4))
        assert "3 texts failed" in output
    assert len(read(tmp_path / "b.jsonl")) == 2


@needs_sm
def test_the_vocabulary_stops_growing(trained, monkeypatch):
    monkeypatch.setattr(annotate, "MAX_NEW_STRINGS", -1)
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe("relation_extractor", source=trained)
    sizes = []
    for word in ("qqa", "qqb", "qqc"):
        [found] = extract(nlp, [Record(text=f"Bill Gates joined Microsoft in May. {word}")])
        assert [relation.label for relation in found.relations] == ["works_for"]
        sizes.append(len(nlp.vocab.strings))
    assert len(set(sizes)) == 1


def test_resume_after_a_kill(saved, job, tmp_path):
    output = tmp_path / "out.jsonl"
    process = start(saved, job[0], output, "--n-process", 2)
    wait_for_lines(process, output)
    workers = psutil.Process(process.pid).children()
    process.kill()
    process.wait()
    _, alive = psutil.wait_procs(workers, timeout=5)
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive)
    assert "--resume" in run("extract", saved, job[0], output, code=1)
    assert "another input" in run("extract", saved, job[0] / "a.jsonl", output, "--resume", code=1)
    run("extract", saved, job[0], output, "--resume")
    assert (output.read_bytes(), list(tmp_path.iterdir())) == (job[1], [output])


def test_resume_after_a_full_disk(saved, job, tmp_path, monkeypatch):
    def sync(file):
        if os.fstat(file).st_size > len(job[1]) * 0.8:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(RelexError, match=r"No space.*--resume"):
        patch.setattr(os, "fsync", sync)
        extract_file(saved, job[0], tmp_path / "out.jsonl")
    assert extract_file(saved, job[0], tmp_path / "out.jsonl", resume=True).n_texts == 6000
    assert (tmp_path / "out.jsonl").read_bytes() == job[1]


def test_a_local_ray_stays_on_loopback_and_survives_a_killed_worker(saved, job, tmp_path):
    output = tmp_path / "out.jsonl"
    process = start(saved, job[0], "--ray", output)
    wait_for_lines(process, output)
    family = psutil.Process(process.pid).children(recursive=True)
    workers = [each for each in family if "_Worker" in " ".join(each.cmdline())]
    workers[0].kill()
    pids = {process.pid, *(each.pid for each in family)}
    ports = [
        each for each in psutil.net_connections() if each.pid in pids and each.status == "LISTEN"
    ]
    assert process.wait(180) == 0
    assert {each.laddr.ip.removeprefix("::ffff:") for each in ports} == {"127.0.0.1"}
    assert output.read_bytes() == job[1]

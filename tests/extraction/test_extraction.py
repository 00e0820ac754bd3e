"""Long jobs: failing records, interruptions and several processes."""

import errno
import gzip
import json
import os

import psutil
import pytest
import spacy

from spacy_relex import RelexError, extraction
from spacy_relex.corpus.record import Record
from spacy_relex.extraction import annotate, extract, extract_file
from tests.extraction.jobs import load_mortal, start, wait_for_lines, write_deadly
from tests.helpers import TOY, needs_sm, read, record, run, write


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
    # Python may have started a helper of its own too, with another command line.
    assert sum(str(output) in each.cmdline() for each in workers) == 2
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
    annotated = []

    def to_line(nlp, each, doc):
        annotated.append(each.id)
        return annotate.to_line(nlp, each, doc)

    monkeypatch.setitem(extraction.RESULTS, ".jsonl", to_line)
    assert extract_file(saved, job[0], tmp_path / "out.jsonl", resume=True).n_texts == 6000
    assert annotated[0] > 3000 and annotated[-1] == 5999
    assert (tmp_path / "out.jsonl").read_bytes() == job[1]


def test_a_table_numbers_its_texts_as_the_input_does_despite_a_failure(saved, tmp_path):
    (tmp_path / "a.jsonl").write_text(TOY[0].to_line() + "{\n" + TOY[1].to_line())
    run("extract", saved, tmp_path / "a.jsonl", tmp_path / "b.csv", code=1)
    header, *rows = (tmp_path / "b.csv").read_text(encoding="utf-8").splitlines()
    assert header.startswith("\ufeffid,head,")
    assert [row.split(",")[:2] for row in rows] == [["1", "Ada Byron"], ["3", "Bob"]]


def test_writing_a_table_adds_no_word_to_the_vocabulary(saved, tmp_path, monkeypatch):
    nlp = spacy.load(saved)
    monkeypatch.setattr(annotate, "MAX_NEW_STRINGS", -1)
    monkeypatch.setattr(extraction, "load_pipeline", lambda name: nlp)
    texts = write(tmp_path / "a.jsonl", [record("[Initech|ORG] hired [Qqzx|PERSON].")])
    assert extract_file(saved, texts, tmp_path / "b.csv").n_relations == 1
    assert "Qqzx" not in nlp.vocab.strings


def test_a_folder_is_read_whole_and_without_the_jobs_own_output(saved, tmp_path):
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(TOY[0].to_line().encode()))
    write(tmp_path / "b.ndjson", TOY[1:2])
    (tmp_path / ".ipynb_checkpoints").mkdir()
    write(tmp_path / ".ipynb_checkpoints" / "b.jsonl", TOY)
    for name in ("c.md", "d.md", "e.pdf"):
        (tmp_path / name).write_text("Ada joined Acme.")
    for _ in range(2):
        output = run("extract", saved, tmp_path, tmp_path / "out.jsonl", "--force")
        assert [each["text"] for each in read(tmp_path / "out.jsonl")] == [TOY[0].text, TOY[1].text]
        assert all(kind in output for kind in ["2 .md files", "1 .pdf files", "1 hidden"])


def test_a_record_that_kills_its_process_fails_alone(saved, tmp_path):
    command = ["extract", saved, write_deadly(tmp_path / "a.jsonl"), tmp_path / "out.jsonl"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(extraction, "_load", load_mortal)
        output = run(*command, "--n-process", 2, code=1)
    assert "a.jsonl:3: the text kills its worker" in output
    assert [each["text"] for each in read(tmp_path / "out.jsonl")] == [each.text for each in TOY]

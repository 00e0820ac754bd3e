"""The commands in the guide, run as they stand."""

import csv
import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import spacy

from spacy_relex.corpus.files import read_records
from spacy_relex.corpus.writers import WRITERS
from spacy_relex.corpus.writers.destination import Destination
from tests.helpers import ROOT, SAMPLE, needs_sm, run


def follow(heading):
    """Run the first block of commands under a heading."""
    text = (ROOT / "docs" / "guide.md").read_text(encoding="utf-8").partition(heading)[2]
    shutil.copytree(SAMPLE, "assets/sample", dirs_exist_ok=True)
    for line in re.search(r"```sh\n(.*?)```", text, re.DOTALL)[1].splitlines():
        program, *args = shlex.split(line)
        if program == "spacy-relex":
            run(*args)
        else:
            subprocess.run([sys.executable, *args], check=True, capture_output=True)


def table(path):
    with Path(path).open(encoding="utf-8-sig") as file:
        return [(row["head"], row["label"], row["tail"]) for row in csv.DictReader(file)]


@needs_sm
@pytest.mark.slow
def test_from_a_table_of_facts_to_new_facts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    follow("## I have a table of facts")
    true = {
        (names[head], relation.label, names[tail])
        for path in SAMPLE.glob("*.jsonl")
        for each in read_records(path)
        for names in [[each.text[span.start : span.end] for span in each.spans]]
        for relation in each.relations
        for head, tail in [relation.args]
    }
    new = table("new_facts.csv")
    assert not set(new) & set(table(SAMPLE / "facts.csv"))
    assert len(set(new[:10]) & true) >= 3


@needs_sm
def test_from_texts_alone_to_the_facts_that_they_state(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    follow("## I have only texts")
    assert len(table("facts.csv")) >= 12


@needs_sm
def test_the_readme_opens_with_what_its_example_prints(capsys, tmp_path, monkeypatch):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    code = re.search(r"```python\n(.*?)```", readme, re.DOTALL)[1]
    exec(code)
    printed = re.sub(r"score=.*?\)", "...)", capsys.readouterr().out)
    assert printed == code.partition("\n# ")[2]
    monkeypatch.chdir(tmp_path)
    shutil.copytree(SAMPLE / "articles", "assets/sample/articles")
    run(*shlex.split(re.search(r"```sh\nspacy-relex (.*)", readme)[1]))
    assert "Maria Alvarez" in Path("graph.html").read_text("utf-8")


@needs_sm
def test_the_annotation_loop(tmp_path, monkeypatch):
    """The sample's annotation stands in for the annotator, and `fast` for the default model."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(SAMPLE, "assets/sample")
    news = Path("assets/sample/news.txt")
    news.write_text("".join(news.read_text("utf-8").splitlines(keepends=True)[:150]), "utf-8")
    gold = {each.text: each for path in SAMPLE.glob("*.jsonl") for each in read_records(path)}
    text = (
        (ROOT / "docs" / "guide.md").read_text("utf-8").partition("## I have time to annotate")[2]
    )
    rounds = []
    for line in re.findall(r"(?m)^spacy-relex (.*)", text.partition("\n## ")[0]):
        command, *args = shlex.split(line)
        if command == "train":
            Path(args[0]).write_text(submit([gold[each] for each in rounds[-1]]), "utf-8")
            args += ["--max-steps", 12, *([] if "--from" in args else ["--preset", "fast"])]
        run(command, *args)
        if command == "suggest":
            rounds.append([task["data"]["text"] for task in json.loads(Path(args[2]).read_bytes())])
    assert [len(each) for each in rounds] == [50, 50] and not {*rounds[0]} & {*rounds[1]}
    assert sum(bool(gold[each].relations) for each in rounds[0]) >= 40
    assert (
        sum(len(list(read_records(path))) for path in Path("model2.training").glob("*.jsonl"))
        == 100
    )


def submit(records):
    """Label Studio's export of these records."""
    WRITERS["label-studio"](records, Destination(path := Path("tasks.json"), spacy.blank("en")))
    return path.read_text("utf-8").replace('"predictions"', '"annotations"')

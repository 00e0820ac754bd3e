"""The public corpora's raw texts, numbered, so that labels can refer to them by offsets."""

import csv
import json
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup

from spacy_relex.util.files import read_text

#: Of each source, the texts whose number divides by this are the dev set.
DEV_EVERY = 8
#: KnowledgeNet's fold that is never trained on.
TEST_FOLD = 4


def read(path: Path) -> str:
    """A file's text. It may lie there compressed, with .gz after its name."""
    return read_text(path if path.exists() else path.with_name(f"{path.name}.gz"))


def read_json(path: Path) -> Any:
    """A JSON file's value."""
    return json.loads(read(path))


def plain(tokens: Iterable[str]) -> list[str]:
    """The tokens, with plain quotation marks."""
    return ['"' if token in ("``", "''") else token for token in tokens]


def read_core(data: Path) -> list[dict[str, Any]]:
    """CORE's passages."""
    return [row for part in ("train", "test") for row in read_json(data / f"core/{part}.json")]


def read_redocred(data: Path) -> list[dict[str, Any]]:
    """Re-DocRED's documents."""
    paths = (data / f"redocred/{part}_revised.json" for part in ("dev", "test"))
    return [document for path in paths for document in read_json(path)]


def read_knowledgenet(data: Path) -> list[dict[str, Any]]:
    """KnowledgeNet's sentences of all folds, from its table with a row for each fact."""
    with zipfile.ZipFile(data / "knowledgenet/human_readable-v10-notest.zip") as archive:
        page = BeautifulSoup(archive.read("human_readable-v10-notest.html").decode(), "lxml")
    sentences: dict[tuple, dict[str, Any]] = {}
    for row in page.select("tbody tr"):
        fold, doc, start, end, *places, relation, text = (cell.text for cell in row("td"))
        new = {"fold": int(fold), "doc": int(doc), "start": int(start), "text": text[1:]}
        key = int(doc), int(start), int(end)
        sentence = sentences.setdefault(key, new | {"annotated_for": set(), "facts": []})
        sentence["annotated_for"].add(relation)
        if all(place.isdigit() for place in places):
            offsets = [int(place) - int(start) for place in places]
            sentence["facts"].append({"h": offsets[:2], "t": offsets[2:], "r": relation})
    return [sentences[key] for key in sorted(sentences)]


def read_properties(data: Path) -> dict[str, str]:
    """The name of each of Wikidata's properties, by its code."""
    return {code: name for code, (name, _) in read_json(data / "fewrel/pid2name.json").items()}


def read_fewrel(data: Path) -> list[dict[str, Any]]:
    """FewRel's sentences, each once: `tokens`, token ranges `h` and `t`, and the `relation`."""
    names = read_properties(data)
    rows = [
        {"tokens": row["tokens"], "relation": names[code]}
        | {role: [row[role][2][0][0], row[role][2][0][-1] + 1] for role in "ht"}
        for part in ("val_wiki", "mgfte/val", "mgfte/test")
        for code, group in read_json(data / f"fewrel/{part}.json").items()
        for row in group
    ]
    rows += [
        {"tokens": row["token"], "relation": row["relation"]}
        | {role: row[role]["pos"] for role in "ht"}
        for part in ("dev", "train_0.1")
        for row in map(json.loads, read(data / f"fewrel/wiki80/{part}.txt").strip().split("\n"))
    ]
    return list({" ".join(row["tokens"]): row for row in rows}.values())


def read_gap(data: Path) -> list[str]:
    """GAP's passages."""
    texts: list[str] = []
    for part in ("development", "test", "validation"):
        lines = read(data / f"gap/gap-{part}.tsv").split("\n")
        texts += (
            row["Text"] for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
        )
    return texts


def read_texts(data: Path) -> dict[str, list[str]]:
    """The texts of each source."""
    documents = ([word for part in each["sents"] for word in part] for each in read_redocred(data))
    return {
        "core": [" ".join(plain(row["context"])) for row in read_core(data)],
        "fewrel": [" ".join(plain(row["tokens"])) for row in read_fewrel(data)],
        "gap": read_gap(data),
        "knowledgenet": [row["text"] for row in read_knowledgenet(data)],
        "redocred": [" ".join(plain(tokens)) for tokens in documents],
    }

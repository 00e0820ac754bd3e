"""Turn WordNet's nouns into a spaCy lookup table of hypernyms.

Usage: python scripts/wordnet.py DICT_FOLDER OUTPUT_FOLDER

DICT_FOLDER holds WordNet 3's `data.noun` and `index.noun`, as Debian's `wordnet-base` installs
them in /usr/share/wordnet. `man 5 wndb` describes them.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from spacy.lookups import Lookups

from spacy_relex.models.hypernyms import N_HYPERNYMS, TABLE

N_SENSES = 2
# The top of the hierarchy ("entity", "physical entity") is the same for nearly all words.
FIRST_LEVEL = 3


def rows(path: Path) -> Iterator[list[str]]:
    """The fields of each entry of a WordNet file, without its gloss."""
    lines = path.read_text(encoding="utf-8").splitlines()
    return (line.split("|")[0].split() for line in lines if not line.startswith(" "))


def plural(noun: str) -> str:
    """A noun's regular plural."""
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "x", "z", "ch", "sh")) else "s")


def make_table(folder: Path) -> dict[str, list[int]]:
    """For each form of a noun: the broad classes of its main senses, then the first's hypernyms."""
    classes, parents = {}, {}
    for fields in rows(folder / "data.noun"):
        classes[fields[0]] = int(fields[1])
        pointers = (fields[at + 1] for at, field in enumerate(fields) if field in ("@", "@i"))
        parents[fields[0]] = next(pointers, None)

    table = {}
    for fields in rows(folder / "index.noun"):
        noun, senses = fields[0], fields[-int(fields[2]) :]
        chain = [senses[0]]
        while parent := parents[chain[0]]:
            chain.insert(0, parent)
        ids = [classes[sense] for sense in (senses * N_SENSES)[:N_SENSES]]
        if "_" not in noun:
            table[noun] = [*ids, *map(int, chain[FIRST_LEVEL:])][:N_HYPERNYMS]
    irregular = {form: table[noun] for form, noun, *_ in rows(folder / "noun.exc") if noun in table}
    return {plural(noun): ids for noun, ids in table.items()} | table | irregular


def main(folder: Path, output: Path) -> None:
    """Write the table."""
    if not (folder / "data.noun").exists():
        sys.exit(f"{folder}: WordNet isn't there. On Debian: apt-get install wordnet-base")
    lookups = Lookups()
    lookups.add_table(TABLE, make_table(folder))
    output.mkdir(parents=True, exist_ok=True)
    lookups.to_disk(output)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

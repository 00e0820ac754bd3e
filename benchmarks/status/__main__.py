"""Score `relation_status` on sentences whose two arguments are marked.

Usage: python -m benchmarks.status [dev|test] [PIPELINE] [--errors]

The sentences beside this file are made up and model-labelled. A status counts as right if it is on
the right side: asserted or ended, against negated or uncertain.
"""

import re
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path

import spacy
from spacy.language import Language

from spacy_relex import Relation
from spacy_relex.doc.relation import FACTUAL, STATUSES


def read_status(nlp: Language, markup: str) -> str:
    """The status of a relation between the two spans in square brackets."""
    marks = [match.span() for match in re.finditer(r"\[.*?\]", markup)]
    doc = nlp(re.sub(r"[][]", "", markup), disable=["relation_status"])
    places = ((start - 2 * n, end - 2 * n - 2) for n, (start, end) in enumerate(marks))
    args = [doc.char_span(*place, alignment_mode="expand") for place in places]
    doc._.relations = [Relation(tuple(filter(None, args)), "related")]
    return nlp.get_pipe("relation_status")(doc)._.relations[0].status


def main() -> None:
    """Print each class's share of right answers."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["dev", "test"], default="dev")
    parser.add_argument("pipeline", nargs="?", default="en_core_web_lg")
    parser.add_argument("--errors", action="store_true", help="Print each wrong status.")
    args = parser.parse_args()
    nlp = spacy.load(args.pipeline)
    nlp.add_pipe("relation_status")
    counts: Counter[tuple[str, str]] = Counter()
    for line in Path(__file__).with_name(f"{args.part}.tsv").read_text("utf-8").splitlines():
        gold, markup = line.split("\t")
        counts[gold, found := read_status(nlp, markup)] += 1
        if args.errors and found != gold:
            print(f"{gold}, not {found}: {markup}")
    for gold in STATUSES:
        total = sum(counts[gold, found] for found in STATUSES)
        right = sum(
            counts[gold, each] for each in STATUSES if (each in FACTUAL) == (gold in FACTUAL)
        )
        print(f"{gold:10} right side {right}/{total}, exact {counts[gold, gold]}/{total}")


if __name__ == "__main__":
    main()

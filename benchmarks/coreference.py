"""Score `entity_resolver` on GUM's biographies and news, from raw text.

Usage: python -m benchmarks.coreference GUM_FOLDER [--part dev] [--pipeline en_core_web_lg]

Of those files in alphabetical order, every second one is the test set, from the second on. The dev
set is the others. A span counts as the smallest annotated mention around it. A pronoun or phrase is
right if it corefers with most of its entity's names, and wrong if it is no mention.
"""

import re
from argparse import ArgumentParser
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import spacy
from spacy.tokens import Doc, Span

from spacy_relex.doc.mentions import is_added
from spacy_relex.resolution.groups import VALUES
from spacy_relex.resolution.pronouns import GENDERS

_BRACKET = re.compile(r"\(([a-z]+-\d+)[^()]*(\)?)|([a-z]+-\d+)[^()]*\)")
_CLOSING = re.compile(r"[.,;:!?%)\]”/-]|['’](s|re|ve|d|ll|m)?|n['’]t")


class Gold(NamedTuple):
    """An annotated mention, by its characters."""

    start: int
    end: int
    entity: str


def read_gum(path: Path) -> tuple[str, list[Gold]]:
    """A document's tokens, joined as a writer would, and its mentions."""
    text, mentions, is_glued, is_quoted = "", [], True, False
    opened: dict[str, list[int]] = defaultdict(list)
    for line in path.read_text("utf-8").splitlines():
        if line.count("\t") == 2:
            _, word, brackets = line.split("\t")
            is_quoted ^= word == '"'
            is_closing = _CLOSING.fullmatch(word) or (word == '"' and not is_quoted)
            text += word if is_glued or is_closing else f" {word}"
            is_glued = word in "([“$/-" or (word == '"' and is_quoted)
            for opening, is_single, closing in _BRACKET.findall(brackets):
                if opening:
                    opened[opening].append(len(text) - len(word))
                if entity := closing or (is_single and opening):
                    mentions.append(Gold(opened[entity].pop(), len(text), entity))
    return text, mentions


def gold_entity(span: Span, mentions: list[Gold]) -> str | None:
    """The entity of the smallest mention around the span's head. A pronoun must be that mention."""
    start, end = span.root.idx, span.root.idx + len(span.root)
    around = [each for each in mentions if each.start <= start and end <= each.end]
    if span.root.tag_.startswith("PRP"):
        around = [each for each in around if each[:2] == (start, end)]
    return min(around, key=lambda each: each.end - each.start).entity if around else None


def judge(doc: Doc, mentions: list[Gold]) -> Iterator[tuple[str, str, Span]]:
    """Each decision as its kind, "right", "wrong" or "missed", and its span."""
    names = [span for span in doc.ents if span.label_ not in VALUES | {"NORP"}]
    gold = {span: gold_entity(span, mentions) for span in names}
    found = {span: span._.entity for span in names}
    for first, second in combinations(names, 2):
        is_same = gold[first] is not None and gold[first] == gold[second]
        if found[first] == found[second]:
            yield "names", "right" if is_same else "wrong", second
        elif is_same:
            yield "names", "missed", second

    right = set()
    for entity in doc._.entities:
        own = [gold_entity(span, mentions) for span in entity.mentions if not is_added(span)]
        for span in entity.mentions:
            if is_added(span) and span.root.tag_ != "NNP":
                is_right = own and gold_entity(span, mentions) == Counter(own).most_common(1)[0][0]
                right.update([span.root.i] if is_right else [])
                yield _kind(span), "right" if is_right else "wrong", span

    spans = {each: doc.char_span(*each[:2], alignment_mode="expand") for each in mentions}
    named = {each.entity for each, span in spans.items() if span and span.root.tag_ == "NNP"}
    for each, span in spans.items():
        if span and each.entity in named and span.root.i not in right:
            is_phrase = span[0].lower_ == "the" and span.root.tag_ == "NN"
            if is_phrase or span.text.lower() in [*GENDERS, "it", "its"]:
                yield _kind(span), "missed", span


def _kind(span: Span) -> str:
    word = span.text.lower()
    return "he, she" if word in GENDERS else "it" if word in ("it", "its") else "phrases"


def main() -> None:
    """Print the precision, recall and F1 of each kind of link."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=["dev", "test", "interviews"], default="dev")
    parser.add_argument("--pipeline", default="en_core_web_lg")
    args = parser.parse_args()
    nlp = spacy.load(args.pipeline)
    nlp.add_pipe("entity_resolver")
    report([(nlp(text), mentions) for text, mentions in read_part(args.folder, args.part)])


def read_part(folder: Path, part: str) -> list[tuple[str, list[Gold]]]:
    """The documents of the dev set, the test set or the interviews."""
    paths = sorted([*folder.glob("GUM_bio_*"), *folder.glob("GUM_news_*")])
    parts = {"dev": paths[::2], "test": paths[1::2], "interviews": folder.glob("GUM_interview_*")}
    return list(map(read_gum, parts[part]))


def report(documents: list[tuple[Doc, list[Gold]]]) -> None:
    """Print a line for each kind of link."""
    counts = Counter(each[:2] for document in documents for each in judge(*document))
    for kind in ("he, she", "names", "it", "phrases"):
        right, wrong, missed = (counts[kind, each] for each in ("right", "wrong", "missed"))
        scores = right / (right + wrong or 1), right / (right + missed or 1)
        f_score = 2 * right / (2 * right + wrong + missed or 1)
        print(f"{kind:8} P {scores[0]:.1%}  R {scores[1]:.1%}  F1 {f_score:.1%}  ({right + wrong})")


if __name__ == "__main__":
    main()

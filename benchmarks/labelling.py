"""Time `label` with a blank pipeline beside tokenising alone.

Usage: python -m benchmarks.labelling [SIZE [WORDS]]

There are SIZE facts between made-up names, and SIZE sample sentences, in each of which two names
are replaced by those of one fact. Any further name is that of another entity in the table. Names
are drawn from WORDS words. With few of them, the tokenizer's cache makes it many times faster.
"""

import random
import sys
import time
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy

from spacy_relex.corpus.files import read_records
from spacy_relex.weak.distant import label_corpus


def main(size: str = "100000", n_words: str = "100000") -> None:
    """Make up the facts and the texts, and print both times."""
    rng = random.Random(0)
    syllables = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]

    words = ["".join(rng.choices(syllables, k=3)).title() for _ in range(int(n_words))]
    facts = [[" ".join(rng.sample(words, 2)) for _ in "ht"] for _ in range(int(size))]
    samples = (
        each for each in read_records(Path("assets/sample/train.jsonl")) if len(each.spans) > 1
    )
    texts = []
    for fact, record in zip(facts, cycle(samples)):
        text, names = record.text, [*fact, *(rng.choice(facts)[0] for _ in record.spans)]
        for span, name in reversed(list(zip(record.spans, names, strict=False))):
            text = text[: span.start] + name + text[span.end :]
        texts.append(text)

    nlp, start = spacy.blank("en"), time.perf_counter()
    for _ in map(nlp.tokenizer, [*texts, *(name for fact in facts for name in fact)]):
        pass
    tokenising = time.perf_counter() - start
    with TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("texts.txt", "facts.csv", "train.jsonl")]
        paths[0].write_text("\n".join(texts), encoding="utf-8")
        paths[1].write_text("head,label,tail\n" + "".join(f"{a},knows,{b}\n" for a, b in facts))
        start = time.perf_counter()
        labeller = label_corpus("blank:en", *paths)
        labelling = time.perf_counter() - start
    print(f"Found {len(labeller.found)} of {len(facts)} facts")
    print(f"label {labelling:.1f} s, tokenising {tokenising:.1f} s, {labelling / tokenising:.1f}x")


if __name__ == "__main__":
    main(*sys.argv[1:])

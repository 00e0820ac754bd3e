"""Score descriptions on KnowledgeNet's raw documents, without and with `entity_resolver`.

Usage: python -m benchmarks.resolver_gain FACTS.jsonl.gz [--folds 1 2] [--pipeline en_core_web_lg]

The corpus has only some sentences of each document. A document here is those sentences in order,
if there are several and the first is the opening one. A relation counts in the sentences that are
annotated for its label. It is right if its two entities have mentions that overlap a fact's.
"""

from argparse import ArgumentParser
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import spacy
import srsly
from spacy.tokens import Doc

from spacy_relex import Entity
from spacy_relex.pipeline.loading import add_described_extractor
from spacy_relex.util.files import read_json_lines

#: A document's first sentence starts after its title, and so before this character.
OPENING = 100

Sentence = dict[str, Any]


def read_documents(path: Path, folds: list[int]) -> list[list[Sentence]]:
    """The sentences of each document, in order."""
    documents = defaultdict(list)
    for _, sentence in read_json_lines(path):
        if sentence["fold"] in folds:
            documents[sentence["doc"]].append(sentence)
    ordered = (sorted(each, key=lambda sentence: sentence["start"]) for each in documents.values())
    return [each for each in ordered if len(each) > 1 and each[0]["start"] < OPENING]


def judge(doc: Doc, sentences: list[Sentence], label: str) -> Iterator[str]:
    """Each relation as "right" or "wrong", and each annotated fact as "found" or "missed"."""
    start = 0
    for sentence in sentences:
        end = start + len(sentence["text"])
        if label in sentence["annotated_for"]:
            facts = [
                [(start + fact[role][0], start + fact[role][1]) for role in "ht"]
                for fact in sentence["facts"]
                if fact["r"] == label
            ]
            own = (each for each in doc._.relations if start <= each.args[0].start_char < end)
            found = set()
            for *entities, is_symmetric in {
                (each.head._.entity, each.tail._.entity, each.symmetric) for each in own
            }:
                orders = [entities, entities[::-1]] if is_symmetric else [entities]
                matched = {
                    number
                    for number, places in enumerate(facts)
                    if any(
                        all(map(_is_mentioned_at, order, places, strict=True)) for order in orders
                    )
                }
                found |= matched
                yield "right" if matched else "wrong"
            yield from ("found" if number in found else "missed" for number in range(len(facts)))
        start = end + 1


def _is_mentioned_at(entity: Entity, place: tuple[int, int]) -> bool:
    return any(span.start_char < place[1] and place[0] < span.end_char for span in entity.mentions)


def main() -> None:
    """Print precision and recall for both pipelines."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("facts", type=Path)
    parser.add_argument("--folds", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--pipeline", default="en_core_web_lg")
    args = parser.parse_args()
    documents = read_documents(args.facts, args.folds)
    descriptions = srsly.read_yaml(Path(__file__).with_name("knowledgenet.yml"))
    nlp = spacy.load(args.pipeline)
    for title in ("without the resolver", "with it"):
        counts: Counter[str] = Counter()
        # One label at a time, so that no time goes to documents that can't be scored for it.
        for label, description in descriptions.items():
            extractor = add_described_extractor(nlp, {label: description}, {})
            chosen = [each for each in documents if any(label in s["annotated_for"] for s in each)]
            texts = (" ".join(sentence["text"] for sentence in each) for each in chosen)
            for doc, sentences in zip(nlp.pipe(texts), chosen, strict=True):
                counts.update(judge(doc, sentences, label))
            nlp.remove_pipe(extractor.name)
        n_facts = counts["found"] + counts["missed"]
        precision = counts["right"] / (counts["right"] + counts["wrong"])
        print(f"{title}: P {precision:.1%}, R {counts['found'] / n_facts:.1%} of {n_facts} facts")
        if "entity_resolver" not in nlp.pipe_names:
            nlp.add_pipe("entity_resolver")
    print(f"{len(documents)} documents")


if __name__ == "__main__":
    main()

"""Convert SanWen, as whole texts and as the annotated pairs that its papers classify.

Usage: python scripts/sanwen.py SANWEN_FOLDER OUTPUT_FOLDER

Each of the folders `texts` and `pairs` gets train.jsonl, dev.jsonl and test.jsonl. A record in
`pairs` is one relation, with its two spans and the sentences that they lie in.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import spacy
from spacy.tokens import Doc

from spacy_relex.corpus.convert import prepare_corpus, summarise
from spacy_relex.corpus.docs import span_record
from spacy_relex.corpus.files import to_docs, write_records
from spacy_relex.corpus.record import Record, RelationRecord
from spacy_relex.corpus.report import Report
from spacy_relex.doc.layout import find_passages
from spacy_relex.doc.storage import get_relations

ORIGIN = (
    "relation_extraction of https://github.com/lancopku/Chinese-Literature-NER-RE-Dataset "
    "(Xu et al. 2017), at commit 021b3c1,"
)
PARTS = {"test": "Testing", "dev": "Validation", "train": "Training"}


def cut_pairs(doc: Doc) -> Iterator[Record]:
    """A record for each of the Doc's relations."""
    relations = get_relations(doc)
    passages = find_passages(doc, [relation.args for relation in relations])
    for relation, passage in zip(relations, passages, strict=True):
        spans = [span_record(arg) for arg in relation.args]
        for span in spans:
            span.start, span.end = span.start - passage.start_char, span.end - passage.start_char
        listed = RelationRecord(args=[0, 1], label=relation.label)
        yield Record(text=passage.text, spans=spans, relations=[listed], complete=False)


def main(folder: str, output: str) -> None:
    """Write both corpora. A training text that is in the dev or the test set too is left out."""
    nlp, held_out = spacy.blank("zh"), set[str]()
    for part, name in PARTS.items():
        if not (source := Path(folder, name)).is_dir():
            sys.exit(f"{source} is missing. Put the folder {ORIGIN} at {folder}.")
        report = Report(skip_bad=True)
        records = prepare_corpus(source, nlp, report, drop_labels=["Coreference"])
        records = [record for record in records if record.text not in held_out]
        held_out.update(record.text for record in records)
        pairs = [pair for doc in to_docs(records, nlp) for pair in cut_pairs(doc)]
        write_records(records, Path(output, "texts", f"{part}.jsonl"), nlp)
        write_records(pairs, Path(output, "pairs", f"{part}.jsonl"), nlp)
        print(f"{part}: {summarise(records)}", *report.lines(), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])

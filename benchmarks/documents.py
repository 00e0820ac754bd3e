"""Score a pipeline on a corpus's sentences, and on the same sentences joined into documents.

Usage: python -m benchmarks.documents PIPELINE CORPUS.jsonl

The documents are plain text, with a space between sentences and no boundaries marked.
"""

import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from spacy.util import minibatch

from spacy_relex.corpus.files import read_records, write_records
from spacy_relex.corpus.record import Record
from spacy_relex.evaluation import evaluate
from spacy_relex.pipeline.loading import load_pipeline


def join(records: Sequence[Record], keep_tokens: bool) -> Record:
    """One record with the texts and the annotation of several."""
    joined = Record(text="", tokens=[] if keep_tokens else None)
    for record in records:
        shift, first = len(joined.text), len(joined.spans)
        joined.text += record.text + " "
        if joined.tokens is not None:
            joined.tokens += record.tokens or []
        for span in record.spans:
            place = {"start": span.start + shift, "end": span.end + shift}
            joined.spans.append(span.model_copy(update=place))
        for relation in record.relations:
            args = [arg + first for arg in relation.args]
            joined.relations.append(relation.model_copy(update={"args": args}))
    return joined


def main(pipeline: str, corpus: str) -> None:
    """Print the F1 for documents of each size."""
    nlp, records = load_pipeline(pipeline), list(read_records(Path(corpus)))
    for keep_tokens in (True, False) if records[0].tokens else (False,):
        for size in (1, 20, len(records)):
            with TemporaryDirectory() as folder:
                path = Path(folder, "joined.jsonl")
                write_records(
                    (join(part, keep_tokens) for part in minibatch(records, size)), path, nlp
                )
                score = 100 * evaluate(nlp, path)["rel_micro_f"]
            tokens = "the corpus's" if keep_tokens else "spaCy's"
            print(f"{size:5} sentences to a text, {tokens} tokens: {score:.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])

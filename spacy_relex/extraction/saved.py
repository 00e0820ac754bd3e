"""The facts in what `extract` has saved, without a model."""

import sys
from collections.abc import Collection, Iterator, Mapping
from itertools import count
from pathlib import Path

import spacy
from spacy.language import Language

from ..corpus.docs import record_to_doc
from ..corpus.record import Record, record_batches
from ..corpus.texts import read_texts
from ..doc.relation import FACTUAL
from ..facts import Fact, merge_statements
from ..facts.statements import Statement, find_statements
from ..util.errors import RelexError, at
from ..util.streams import progress


def read_saved_facts(
    source: Path,
    *,
    statuses: Collection[str] = FACTUAL,
    aliases: Mapping[str, str] | None = None,
    outputs: Collection[Path] = (),
) -> list[Fact]:
    """The facts in the output of `extract`, or in any corpus of ours, best first.

    The other arguments are those of `extract_facts`.

    Args:
        source: A `.jsonl` or `.spacy` file, or a folder of `.jsonl` files.

    Example:
        >>> read_saved_facts(Path("train.jsonl"))[0].names
        ('Ada Byron', 'Acme')
    """
    return merge_statements(_read_statements(source, outputs), statuses=statuses, aliases=aliases)


def _read_statements(source: Path, outputs: Collection[Path]) -> Iterator[list[Statement]]:
    # Spans are saved by their characters, so the texts' language doesn't matter to them.
    nlp = spacy.blank("en")
    nlp.max_length, numbers = sys.maxsize, count(1)
    for batch in record_batches(progress(read_texts(source, outputs), "Reading")):
        # Without a memory zone, the vocabulary would keep every word of the corpus.
        with nlp.memory_zone():
            texts = [_to_statements(record, next(numbers), nlp) for record in batch]
        yield from texts


def _to_statements(record: Record, number: int, nlp: Language) -> list[Statement]:
    with at(record.place):
        if "relations" not in record.model_fields_set and record.entity_relations is None:
            raise RelexError(
                "this is a bare text, not the .jsonl or .spacy output of `extract`. To find its "
                "relations, name a pipeline before the input."
            )
        if not record.all_relations:
            return []
        return find_statements(
            record_to_doc(record, nlp), number if record.id is None else record.id
        )

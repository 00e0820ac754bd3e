"""A training corpus from descriptions: the entailment model's confident answers."""

from collections import Counter, defaultdict
from pathlib import Path

from ..corpus.files import SUFFIXES
from ..corpus.record import Record
from ..corpus.split import DevSplit
from ..corpus.texts import read_texts
from ..extraction import extract
from ..pipeline.loading import add_described_extractor, load_without_extractors
from ..util.errors import RelexError
from ..util.files import check_outputs
from ..util.streams import progress
from .output import corpus_writer

#: A score of at least SURE is a relation. A pair with none above UNSURE is a negative.
SURE, UNSURE = 0.6, 0.3


def teach(
    pipeline: str,
    texts: Path,
    descriptions: Path,
    output: Path,
    *,
    model: str | None = None,
    bfloat16: bool = False,
    max_sentences: int = 1,
    dev: Path | None = None,
    dev_share: float = 0.1,
    overwrite: bool = False,
) -> Counter[str]:
    """Make a training corpus from texts and descriptions, as `spacy-relex label --describe` does.

    The other arguments are those of `label_corpus`.

    Args:
        descriptions: A YAML file with a `Description` for each label.
        model: Another entailment model than the default.
        bfloat16: Run it in bfloat16 where it can't run in 8 bits.

    Returns:
        How many pairs were "related", "unrelated" and "unknown".

    Example:
        >>> paths = Path("texts.txt"), Path("relations.yml"), Path("taught.jsonl")
        >>> teach("pipeline", *paths, model="cross-encoder/nli-MiniLM2-L6-H768").total()
        2
    """
    paths = check_outputs([texts, descriptions], [output, dev], SUFFIXES, overwrite)
    split = DevSplit(dev_share if dev else None)
    nlp = load_without_extractors(pipeline)
    config = {
        "threshold": 0.0,
        "bfloat16": bfloat16,
        "candidates": {"max_sentences": max_sentences},
    }
    teacher = add_described_extractor(
        nlp, descriptions, config | ({"model": model} if model else {})
    )
    counts: Counter[str] = Counter()
    with corpus_writer(paths, nlp, {"model_labelled": teacher.model_name}) as write:
        for record in progress(extract(nlp, read_texts(texts, paths)), "Labelling"):
            counts += keep_confident(record)
            if record.relations or record.unrelated:
                label = record.relations[0].label if record.relations else None
                write(split.assign(record.text, {hash(record.text): label}), record)
        if not counts["related"]:
            raise RelexError(
                f"{texts}: no relation was found in {counts.total()} pairs. Check the templates "
                f"and entity types in {descriptions}."
            )
    return counts


def keep_confident(record: Record) -> Counter[str]:
    """Keep a record's sure relations, mark its clear negatives, and leave the rest unknown.

    The record must have every label and direction of each pair, with its score.
    """
    best: dict[tuple[int, ...], float] = defaultdict(float)
    for relation in record.relations:
        pair = tuple(sorted(relation.args))
        best[pair] = max(best[pair], relation.score or 0)
    record.relations = [each for each in record.relations if (each.score or 0) >= SURE]
    record.unrelated = [list(pair) for pair, score in best.items() if score <= UNSURE]
    record.complete = False
    return Counter(
        "related" if score >= SURE else "unknown" if score > UNSURE else "unrelated"
        for score in best.values()
    )

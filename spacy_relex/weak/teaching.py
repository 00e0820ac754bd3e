"""A training corpus from descriptions: the entailment model's confident answers."""

from collections import Counter, defaultdict
from pathlib import Path

from ..corpus.files import SUFFIXES, check_outputs
from ..corpus.record import Record
from ..corpus.texts import read_texts
from ..errors import RelexError
from ..escaping import escape
from ..extraction import extract
from ..pipelines import extractors, load_pipeline
from ..streams import progress
from ..zero_shot.descriptions import read_descriptions
from .output import corpus_writer, make_sides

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
    """Label the texts. Return how many pairs were "related", "unrelated" and "unknown"."""
    paths = check_outputs([texts, descriptions], [output, dev], SUFFIXES, overwrite)
    sides = make_sides(dev, dev_share)
    relations = {
        label: each.model_dump() for label, each in read_descriptions(descriptions).items()
    }
    nlp = load_pipeline(pipeline)
    for pipe in extractors(nlp):
        nlp.remove_pipe(pipe.name)
    config = {"relations": escape(relations), "threshold": 0.0, "bfloat16": bfloat16}
    config["candidates"] = {"max_sentences": max_sentences}
    nlp.add_pipe(
        "zero_shot_relation_extractor", config=config | ({"model": model} if model else {})
    )
    teacher = extractors(nlp)[0].model_name
    counts: Counter[str] = Counter()
    with corpus_writer(paths, nlp, {"model_labelled": teacher}) as write:
        for record in progress(extract(nlp, read_texts(texts, paths)), "Labelling"):
            counts += keep_confident(record)
            if record.relations or record.unrelated:
                label = record.relations[0].label if record.relations else None
                write(sides.assign(record.text, {hash(record.text): label}), record)
        if not counts["related"]:
            raise RelexError(
                f"{texts}: no relation was found in {counts.total()} pairs. Check the templates "
                f"and entity types in {descriptions}."
            )
    return counts


def keep_confident(record: Record) -> Counter[str]:
    """Turn a record with every scored reading into a partial annotation."""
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

"""Running a pipeline over a corpus: in this process, in several, or on Ray."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from pathlib import Path

from spacy.language import Language

from ..corpus import files as files
from ..corpus import tables
from ..corpus.files import read_records, write_records
from ..corpus.record import Record, record_batches
from ..corpus.texts import find_shards
from ..facts import Fact, RelationMention, merge_mentions
from ..output.graph import write_graph
from ..output.tables import mention_columns, write_rows
from ..pipeline.components import require_extractors, symmetric_labels
from ..pipeline.loading import load_pipeline
from ..util.errors import RelexError
from ..util.files import check_outputs, read_json_lines, reading
from ..util.streams import print_notice, progress_bar
from .annotate import (
    Annotator,
    ChunkResult,
    read_chunks,
    to_line,
    to_mention_lines,
    to_mentions,
    to_record,
    to_row_lines,
)
from .cluster import run_on_ray
from .journal import Journal, Progress
from .processes import run_locally

#: For each kind of output, what is kept of a text until the job is done.
RESULTS = {
    ".jsonl": to_line,
    ".spacy": to_line,
    ".csv": to_row_lines,
    ".tsv": to_row_lines,
    ".graphml": to_mention_lines,
}
#: If this many records fail before one succeeds, the fault is the set-up's, and ends the job.
MAX_EARLY_FAILURES = 100

FailureHandler = Callable[[str], object]


def extract(
    nlp: Language, records: Iterable[Record], given_spans: bool = False
) -> Iterator[Record]:
    """Each record, in order, with the pipeline's spans and relations in place of its own.

    Args:
        nlp: A pipeline with an extractor.
        records: The texts.
        given_spans: Use the records' spans, although the pipeline can find its own.

    Example:
        >>> [record] = extract(nlp, [Record(text="Initech hired Bob.")])
        >>> record.relations[0].label, record.relations[0].args
        ('works_for', [1, 0])
    """
    annotator = Annotator(nlp, given_spans, to_record)
    for batch in record_batches(records):
        yield from annotator.annotate(batch)


def extract_file(
    pipeline: str,
    source: Path,
    output: Path,
    *,
    given_spans: bool = False,
    n_process: int = 1,
    ray: str | None = None,
    resume: bool = False,
    overwrite: bool = False,
    on_failure: FailureHandler = print_notice,
) -> Progress:
    """Write the relations in a file or folder of texts, as `spacy-relex extract` does.

    Args:
        pipeline: A pipeline's folder, or its package's name.
        source: The texts.
        output: A `.jsonl`, `.spacy`, `.csv`, `.tsv` or `.graphml` file.
        given_spans: Use the input's spans, although the pipeline can find its own.
        n_process: The number of processes.
        ray: The address of a Ray cluster, or "local" to start one.
        resume: Go on where a run that was cut off has stopped.
        overwrite: Replace an output that exists.
        on_failure: Is called with a message for each text that fails. By default, that is printed.

    Returns:
        The counts `n_texts`, `n_relations` and `n_failures`.

    Example:
        >>> extract_file("pipeline", Path("texts.txt"), Path("relations.csv")).n_relations
        2
    """
    journal = Journal(output)
    check_outputs([source], [output], RESULTS, overwrite or (resume and journal.is_unfinished))
    if journal.is_unfinished and not (resume or overwrite):
        raise RelexError(f"{journal.lines} is unfinished. Go on with --resume, or use --force.")
    shards = find_shards(source, journal.files)
    pipeline_files = []
    if Path(pipeline).is_dir():
        pipeline = str(Path(pipeline).resolve())
        written = {path.resolve() for path in journal.files}
        pipeline_files = sorted(set(Path(pipeline).rglob("*")) - written)
    load = partial(_load, pipeline, given_spans, output.suffix.lower())
    annotator = load()
    job = [
        _fingerprint(shard.path for shard in shards),
        _fingerprint(pipeline_files) if pipeline_files else pipeline,
        str(given_spans),
    ]
    start = journal.start(job, resume)
    chunks = read_chunks(shards, start.position, start.n_texts + start.n_failures)
    results = run_on_ray(load, chunks, ray) if ray else run_locally(annotator, chunks, n_process)
    try:
        for done in _reported(results, on_failure, has_succeeded=start.n_texts > 0):
            journal.add(done)
    except RelexError as error:
        if not journal.progress.n_texts:
            journal.remove()
            raise
        raise RelexError(f"{error} What is done is kept: go on with --resume.") from None
    _publish(journal.lines, output, annotator.nlp)
    journal.remove()
    return journal.progress


def extract_facts(
    nlp: Language,
    source: Path,
    *,
    given_spans: bool = False,
    n_process: int = 1,
    on_failure: FailureHandler = print_notice,
    outputs: Collection[Path] = (),
) -> list[Fact]:
    """The facts in a file or folder of texts, best first, as `spacy-relex facts` finds them.

    The other arguments are those of `extract` and `extract_file`.

    Args:
        outputs: Files that the caller writes. If they lie in the folder, they aren't read.

    Example:
        >>> sorted(fact.names for fact in extract_facts(nlp, Path("texts.txt")))
        [('Ada Byron', 'Acme'), ('Bob', 'Initech')]
    """
    annotator = Annotator(nlp, given_spans, to_mentions)
    chunks = read_chunks(find_shards(source, outputs))
    results = _reported(run_locally(annotator, chunks, n_process), on_failure)
    mentions = (each for done in results for group in done.results for each in group)
    return merge_mentions(mentions, symmetric_labels(nlp))


def _load(pipeline: str, given_spans: bool, suffix: str) -> Annotator:
    nlp = load_pipeline(pipeline)
    return Annotator(nlp, given_spans, RESULTS[suffix], default_ids=suffix in tables.SUFFIXES)


def _fingerprint(paths: Iterable[Path]) -> str:
    """Changes whenever one of the files does."""
    states = [
        (path.name, path.stat().st_size, path.stat().st_mtime_ns)
        for path in paths
        if path.is_file()
    ]
    return hashlib.sha256(repr(states).encode()).hexdigest()


def _reported(
    results: Iterable[ChunkResult], on_failure: FailureHandler, has_succeeded: bool = False
) -> Iterator[ChunkResult]:
    """Pass the results on, and report their failures.

    Failures are held back until one text has succeeded. If none does, the set-up is at fault, and
    the user gets one error instead of one for each text.
    """
    held: list[ChunkResult] = []
    with progress_bar("Extracting") as bar:
        for done in results:
            bar.update(len(done.results) + len(done.failures))
            held.append(done)
            if has_succeeded := has_succeeded or bool(done.results):
                for each in held:
                    for failure in each.failures:
                        on_failure(failure)
                    yield each
                held = []
            elif sum(len(each.failures) for each in held) >= MAX_EARLY_FAILURES:
                break
    if held:
        raise RelexError(held[0].failures[0])


def _publish(lines: Path, output: Path, nlp: Language) -> None:
    suffix = output.suffix.lower()
    items = (item for _, item in read_json_lines(lines))
    if suffix == ".jsonl":
        with reading(output):
            lines.replace(output)
    elif suffix == ".spacy":
        write_records(read_records(lines), output, nlp)
    elif suffix == ".graphml":
        write_graph(
            merge_mentions(map(RelationMention.from_json, items), symmetric_labels(nlp)), output
        )
    else:
        arity = max(pipe.arity for pipe in require_extractors(nlp))
        write_rows(items, output, mention_columns(arity))

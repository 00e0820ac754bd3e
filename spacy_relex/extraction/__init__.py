"""Running a pipeline over a corpus: in this process, in several, or on Ray."""

import hashlib
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from tqdm import tqdm

from ..corpus import files
from ..corpus.record import Record, record_batches
from ..corpus.texts import find_shards
from ..errors import RelexError
from ..facts import Fact, Mention, find_facts, mentions_of, merge_mentions
from ..output.graph import write_graph
from ..output.tables import mention_columns, mention_rows, write_rows
from ..pipelines import load_pipeline, require_extractors, symmetric_labels
from ..streams import progress_bar
from .annotate import Annotator, Done, to_line, to_record
from .cluster import run_on_ray
from .journal import Journal, Progress
from .processes import run_locally

SUFFIXES = (*files.SUFFIXES, ".csv", ".tsv", ".graphml")
#: If this many records fail before one succeeds, the fault is the set-up's, and ends the job.
PATIENCE = 100

Complain = Callable[[str], object]


def print_failure(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


def extract(
    nlp: Language, records: Iterable[Record], given_spans: bool = False
) -> Iterator[Record]:
    """Each record, in order, with the pipeline's spans and relations in place of its own."""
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
    complain: Complain = print_failure,
) -> Progress:
    """Write the relations in a file or folder of texts. `complain` hears of each failed record.

    ray: The address of a Ray cluster, or "local" to start one.
    resume: Go on where a run that was cut off has stopped.
    """
    journal = Journal(output)
    files.check_outputs(
        [source], [output], SUFFIXES, overwrite or (resume and journal.is_unfinished)
    )
    if journal.is_unfinished and not (resume or overwrite):
        raise RelexError(f"{journal.lines} is unfinished. Go on with --resume, or use --force.")
    shards = [shard.absolute() if ray else shard for shard in find_shards(source)]
    pipeline = str(Path(pipeline).resolve()) if Path(pipeline).is_dir() else pipeline
    annotator = _load(pipeline, given_spans)
    job = [_fingerprint(source), _fingerprint(Path(pipeline)), str(given_spans)]
    start = journal.start(job, resume)
    if ray:
        results = run_on_ray(partial(_load, pipeline, given_spans), shards, start.position, ray)
    else:
        results = run_locally(annotator, shards, start.position, n_process)
    try:
        for done in _reported(results, complain, has_succeeded=start.n_texts > 0):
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
    complain: Complain = print_failure,
) -> list[Fact]:
    """The facts in a file or folder of texts, best first."""
    annotator = Annotator(nlp, given_spans, _to_mentions)
    results = _reported(run_locally(annotator, find_shards(source), n_process=n_process), complain)
    mentions = (each for done in results for group in done.results for each in group)
    return merge_mentions(mentions, symmetric_labels(nlp))


def _to_mentions(nlp: Language, record: Record, doc: Doc) -> list[Mention]:
    return mentions_of(doc)


def _load(pipeline: str, given_spans: bool) -> Annotator:
    return Annotator(load_pipeline(pipeline), given_spans, to_line)


def _fingerprint(path: Path) -> str:
    """Changes whenever a file does. A package's name is no path, and stands for itself."""
    paths = sorted(path.rglob("*")) if path.is_dir() else [path] * path.exists()
    paths = [
        each for each in paths if each.is_file() and each.suffix not in (".partial", ".progress")
    ]
    states = [(each.name, each.stat().st_size, each.stat().st_mtime_ns) for each in paths]
    return hashlib.sha256(repr(states or path.name).encode()).hexdigest()


def _reported(
    results: Iterable[Done], complain: Complain, has_succeeded: bool = False
) -> Iterator[Done]:
    held: list[Done] = []
    with progress_bar("Extracting") as bar:
        for done in results:
            bar.update(len(done.results) + len(done.failures))
            held.append(done)
            if has_succeeded := has_succeeded or bool(done.results):
                for each in held:
                    for failure in each.failures:
                        complain(failure)
                    yield each
                held = []
            elif sum(len(each.failures) for each in held) >= PATIENCE:
                break
    if held:
        raise RelexError(held[0].failures[0])


def _publish(lines: Path, output: Path, nlp: Language) -> None:
    suffix, records = output.suffix.lower(), files.read_records(lines)
    if suffix == ".jsonl":
        with files.reading(output):
            lines.replace(output)
    elif suffix == ".spacy":
        files.write_records(records, output, nlp)
    elif suffix == ".graphml":
        write_graph(find_facts(files.to_docs(records, nlp), symmetric_labels(nlp)), output)
    else:
        arity = max(pipe.schema.rules.arity for pipe in require_extractors(nlp))
        write_rows(mention_rows(files.to_docs(records, nlp)), output, mention_columns(arity))

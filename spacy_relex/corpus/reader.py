"""`spacy-relex.Corpus.v1`: a corpus as the Examples that spaCy trains on."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import cast

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch
from thinc.types import Ints2d

from ..doc.mentions import copy_mentions
from ..doc.record_fields import has_own_tokens, mark_sets_thresholds
from ..doc.spans import UNTYPED, copy_span, find_spans, gold_spans, set_spans
from ..doc.storage import get_relations, get_unrelated
from ..doc.white_space import without_white_space
from ..pipeline.components import extractors, recognisers, takes_given_spans
from ..util.errors import RelexError
from ..util.folders import content_suffix
from .convert import merge_rows
from .files import READ_SUFFIXES, read_docs, to_docs
from .formats import read_corpus
from .parsing import add_parse
from .report import Report


def create_corpus(
    path: Path | None,
    annotate: Sequence[str] = (),
    limit: int = 0,
    sets_thresholds: bool = False,
    parse_with: str | None = None,
) -> Callable[[Language], Iterable[Example]]:
    """Reads a corpus as Examples with their relations.

    Args:
        path: A `.jsonl` or `.spacy` file, or a folder of them.
        annotate: Frozen components, such as a parser, to run on each text as it is read. That is
            once for a training, where `annotating_components` would run in every epoch.
        limit: The most examples to read, or 0 for all.
        sets_thresholds: Have training choose the extractor's thresholds on this corpus.
        parse_with: A pipeline that parses the texts, for a model that needs a parse only to learn.
    """
    return partial(
        _read_for_training, require_path(path), annotate, limit, sets_thresholds, parse_with
    )


def _read_for_training(
    path: Path,
    annotate: Sequence[str],
    limit: int,
    sets_thresholds: bool,
    parse_with: str | None,
    nlp: Language,
) -> Iterator[Example]:
    docs = islice(read_words(path, nlp), limit or None)
    examples = make_examples(docs, path, nlp, annotate=annotate)
    for example in add_parse(examples, parse_with) if parse_with else examples:
        if sets_thresholds:
            mark_sets_thresholds(example.reference)
        yield example


def read_words(path: Path, nlp: Language) -> Iterator[Doc]:
    """The annotated Docs as the components see them: without extra white space, and none empty."""
    docs = read_docs(path, nlp)
    return (without_white_space(doc) for doc in docs if not all(token.is_space for token in doc))


def require_path(path: Path | None) -> Path:
    """The path from a config, where null means that the user forgot to give it."""
    if path is None:
        raise RelexError("A corpus has no path. Give both --paths.train and --paths.dev.")
    return Path(path)


def read_annotated(path: Path, nlp: Language) -> Iterator[Doc]:
    """The Docs of a native corpus, or of a single file in any format that `convert` reads."""
    if path.is_dir() or content_suffix(path) in READ_SUFFIXES:
        return read_docs(path, nlp)
    return to_docs(merge_rows(read_corpus(path), Report()), nlp)


def read_examples(
    path: Path, nlp: Language, *, annotate: Sequence[str] = (), given_spans: bool | None = None
) -> Iterator[Example]:
    """The corpus as Examples for scoring, whose texts keep their own white space."""
    return make_examples(
        read_annotated(path, nlp),
        path,
        nlp,
        annotate=annotate,
        given_spans=given_spans,
        for_training=False,
    )


def make_examples(
    annotated: Iterable[Doc],
    path: Path,
    nlp: Language,
    *,
    annotate: Sequence[str] = (),
    given_spans: bool | None = None,
    for_training: bool = True,
) -> Iterator[Example]:
    """By default, gold spans are given to the pipeline only if it wouldn't predict over them."""
    if given_spans is None:
        given_spans = takes_given_spans(nlp)
    has_relations = False
    for references in minibatch(annotated, 128):
        has_relations = has_relations or any(
            get_relations(doc) or get_unrelated(doc) for doc in references
        )
        for key in {pipe.spans_key for pipe in extractors(nlp)} - {None}:
            for doc in references:  # A recogniser of overlapping spans learns from this group.
                if find_spans(doc, key) is not None or find_spans(doc) is not None:
                    doc.spans[key] = gold_spans(doc, key)
        docs: Iterable[Doc] = [input_doc(doc, nlp, given_spans) for doc in references]
        for name, pipe in nlp.pipeline:
            if name in annotate:
                docs = pipe.pipe(docs) if hasattr(pipe, "pipe") else map(pipe, docs)
        yield from map(Example, docs, references, strict=True)
    # A trained extractor stays as it is while only the recogniser learns from such a corpus.
    if not has_relations and not (for_training and _only_recogniser_learns(nlp)):
        if path.suffix == ".spacy":
            advice = "A DocBin keeps them only with store_user_data=True."
        else:
            advice = "If it is in another format, run `spacy-relex convert` first."
        raise RelexError(f"{path}: the corpus has no relations. {advice}")


def _only_recogniser_learns(nlp: Language) -> bool:
    frozen = nlp.config["training"].get("frozen_components", ())
    learns = any(
        getattr(nlp.get_pipe(name), "is_trainable", False) and name not in frozen
        for name in recognisers(nlp)
    )
    return learns and all(pipe.labels for pipe in extractors(nlp))


def input_doc(reference: Doc, nlp: Language, given_spans: bool) -> Doc:
    """What the pipeline is shown of an annotated Doc.

    Tokens that were split at gold offsets would give those away, so they come only with the
    spans. The corpus's own tags and parse come only if no component predicts them.
    """
    if not (given_spans or has_own_tokens(reference)):
        return nlp.make_doc(reference.text)
    words = reference.to_array("ORTH").tolist()
    doc = Doc(
        reference.vocab, words=words, spaces=reference.to_array("SPACY").astype(bool).tolist()
    )
    assigned = {name for pipe in nlp.pipe_names for name in nlp.get_pipe_meta(pipe).assigns}
    has = reference.has_annotation
    attrs: list[int | str] = []
    if has("TAG") and "token.tag" not in assigned:
        attrs.append("TAG")
    if has("DEP") and "token.dep" not in assigned:
        attrs += ["DEP", "HEAD"]
    if has("SENT_START") and not has("DEP"):
        attrs.append("SENT_START")
    if attrs and len(doc):
        doc.from_array(attrs, cast(Ints2d, reference.to_array(attrs)))
    if given_spans:
        pipes = extractors(nlp)
        if any(getattr(pipe, "relates_entities", False) for pipe in pipes):
            copy_mentions(reference, doc)
        label = UNTYPED if pipes and pipes[0].predicts_types else None
        for key in {pipe.spans_key for pipe in pipes} or {None}:
            set_spans(
                doc, [copy_span(span, doc, label) for span in gold_spans(reference, key)], key
            )
    return doc

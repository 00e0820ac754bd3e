"""A parse for the training texts, from a pipeline that the trained one doesn't keep."""

from collections.abc import Iterable, Iterator
from itertools import tee
from typing import cast

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.types import Ints2d

from ..doc.layout import Layout
from ..doc.spans import find_spans
from ..pipeline.loading import load_pipeline
from ..util.errors import RelexError


def add_parse(examples: Iterable[Example], pipeline: str) -> Iterator[Example]:
    """Give each predicted Doc a dependency tree for each sentence that the extractor would see."""
    nlp = load_pipeline(pipeline)
    names = nlp.pipe_names
    parsers = [name for name in names if "token.dep" in nlp.get_pipe_meta(name).assigns]
    if not parsers:
        raise RelexError(f"`parse_with` names {pipeline}, which has no parser.")
    examples, ahead = tee(examples)
    copies = (_copy_sentences(example.predicted, nlp.vocab) for example in ahead)
    unneeded = names[names.index(parsers[0]) + 1 :]
    for example, parsed in zip(examples, nlp.pipe(copies, disable=unneeded), strict=True):
        for token in parsed:
            example.predicted.vocab.strings.add(token.dep_)
        tree = cast(Ints2d, parsed.to_array(["HEAD", "DEP"]))
        example.predicted.from_array(["HEAD", "DEP"], tree)
        yield example


def _copy_sentences(doc: Doc, vocab: Vocab) -> Doc:
    layout = Layout([doc], [find_spans(doc) or ()])
    starts = layout.word_tokens[layout.sentence_starts[:-1]]
    return Doc(
        vocab,
        words=[token.text for token in doc],
        spaces=[bool(token.whitespace_) for token in doc],
        sent_starts=[*np.isin(np.arange(len(doc)), starts).tolist()],
    )

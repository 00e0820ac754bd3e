"""Showing a transformer where the spans are, still in one pass for all candidates."""

import numpy as np
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..layout import Layout


def mark_spans(layout: Layout) -> list[Doc]:
    """The Docs with brackets around each span.

    A bracket becomes part of a token, so all positions stay. Those tokens are kept out of the
    pipeline's vocabulary.
    """
    tokens = [token for doc in layout.docs for token in doc]
    words, spaces = [token.text for token in tokens], [bool(token.whitespace_) for token in tokens]
    for start, end in layout.bounds.tolist():
        words[start] = f"[ {words[start]}"
        words[end - 1] += " ]"
    starts = np.isin(np.arange(len(words)), layout.sentence_starts).tolist()
    vocab, ends = Vocab(), np.cumsum([len(doc) for doc in layout.docs]).tolist()
    parts = (slice(end - len(doc), end) for doc, end in zip(layout.docs, ends, strict=True))
    return [Doc(vocab, words[part], spaces[part], sent_starts=starts[part]) for part in parts]

"""Showing a transformer where the spans are, still in one pass for all candidates."""

from itertools import pairwise, starmap

import numpy as np
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...doc.layout import Layout


def mark_spans(layout: Layout) -> list[Doc]:
    """Copies of the Docs, without white space, with brackets around each span.

    A bracket is glued to a word, so that the number of tokens stays the same. The copies get a new
    Vocab, which keeps those made-up words out of the pipeline's.
    """
    tokens = [token for doc in layout.docs for token in doc if not token.is_space]
    words = [token.text for token in tokens]
    spaces = [
        token.doc is following.doc and token.idx + len(token) < following.idx
        for token, following in pairwise([*tokens, *tokens[-1:]])
    ]
    for start, end in layout.bounds.tolist():
        words[start] = f"[ {words[start]}"
        words[end - 1] += " ]"
    starts = np.isin(np.arange(len(words)), layout.sentence_starts).tolist()
    vocab, parts = Vocab(), starmap(slice, pairwise(layout.doc_starts.tolist()))
    return [Doc(vocab, words[part], spaces[part], sent_starts=[*starts[part]]) for part in parts]

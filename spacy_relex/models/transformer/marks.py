"""Showing a transformer where the spans are, still in one pass for all candidates."""

from itertools import pairwise, starmap

import numpy as np
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...doc.layout import Bools, Layout
from ...nn.batch import Sizes

#: This share of the training texts has no marks, so that the model learns to do without them too.
UNMARKED_SHARE = 0.1


def choose_marked(layout: Layout, setting: bool | None, sizes: Sizes, is_train: bool) -> Bools:
    """Which spans to mark: all, none, or with a setting of None those where it helps.

    It helps where the marks single out the arguments: in a text with one tuple, for a model that
    has learned from such texts.
    """
    if setting is not None or not sizes.one_tuple:
        return np.full(len(layout.spans), bool(setting))
    is_marked = np.bincount(layout.span_docs, minlength=len(layout.docs)) == sizes.arity
    if is_train:
        is_marked &= np.random.random(len(is_marked)) >= UNMARKED_SHARE
    return is_marked[layout.span_docs]


def mark_spans(layout: Layout, marked: Bools) -> list[Doc]:
    """Copies of the Docs, without white space, with brackets around each marked span.

    A bracket is glued to a word, so that the number of tokens stays the same. The copies get a new
    Vocab, which keeps those made-up words out of the pipeline's.
    """
    tokens = [token for doc in layout.docs for token in doc if not token.is_space]
    words = [token.text for token in tokens]
    spaces = [
        token.doc is following.doc and token.idx + len(token) < following.idx
        for token, following in pairwise([*tokens, *tokens[-1:]])
    ]
    for start, end in layout.bounds[marked].tolist():
        words[start] = f"[ {words[start]}"
        words[end - 1] += " ]"
    starts = np.isin(np.arange(len(words)), layout.sentence_starts).tolist()
    vocab, parts = Vocab(), starmap(slice, pairwise(layout.doc_starts.tolist()))
    return [Doc(vocab, words[part], spaces[part], sent_starts=[*starts[part]]) for part in parts]

from itertools import combinations

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.training import Example
from thinc.api import Adam

from spacy_relex.corpus.record import SpanRecord
from spacy_relex.pipeline.span_tagger import decode_spans
from tests.helpers import TOY, examples, record

NESTED = record("The [Bank of Oslo|ORG] hired [Bob|PERSON].")
NESTED.spans.append(SpanRecord(start=12, end=16, label="GPE"))


def start(records):
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("span_tagger", config={"model": {"max_size": 4}})
    data = examples(nlp, records)
    nlp.initialize(lambda: data)
    return nlp, data


def test_it_learns_nested_spans_and_reloads(tmp_path):
    records = [NESTED, *TOY[:2], record("")]
    nlp, data = start(records)
    unannotated, optimizer = (
        Example(nlp.make_doc(NESTED.text), nlp.make_doc(NESTED.text)),
        Adam(0.01),
    )
    for _ in range(40):
        nlp.update([*data, *[unannotated] * 3], sgd=optimizer)
    nlp.to_disk(tmp_path)
    for doc, each in zip(spacy.load(tmp_path).pipe(r.text for r in records), records, strict=True):
        found = [(span.start_char, span.end_char, span.label_) for span in doc.spans["sc"]]
        assert found == sorted((span.start, span.end, span.label) for span in each.spans)
    assert nlp.evaluate([*data, unannotated])["spans_sc_f"] == 1
    strict = spacy.load(tmp_path, config={"components.span_tagger.threshold": 1.1})
    assert not strict(NESTED.text).spans["sc"]


def test_the_gradient_is_that_of_the_loss():
    nlp, data = start([NESTED, TOY[0]])
    pipe = nlp.get_pipe("span_tagger")
    _, project, output = pipe.model.layers
    output.get_param("W")[:] = np.random.normal(scale=0.1, size=output.get_param("W").shape)
    pipe.update(data)
    docs = [example.predicted for example in data]
    for node, name in [(project, "W"), (pipe.model, "sizes")]:
        weight, gradient = node.get_param(name), node.get_grad(name)
        # Each third of the projection has its own path: first token, last token and mean.
        for rows in np.array_split(np.arange(len(weight)), 3):
            step = np.zeros_like(weight)
            step[rows] = 1e-3 * gradient[rows] / np.linalg.norm(gradient[rows])
            losses = []
            for change in (step, -2 * step, step):
                weight += change
                losses.append(pipe.get_loss(data, pipe.model.predict(docs))[0])
            assert (losses[0] - losses[1]) / 2 == pytest.approx((step * gradient).sum(), rel=0.05)


@given(st.integers(0, 2**32 - 1), st.integers(0, 9))
def test_spans_lie_in_their_doc_and_only_likelier_ones_across_them_remove_any(seed, n_tokens):
    chances = np.random.default_rng(seed).dirichlet([1, 1, 3], (4, n_tokens))
    spans = decode_spans(chances, 0.5)

    def cross(one, other):
        return one[0] < other[0] < one[1] < other[1] or other[0] < one[0] < other[1] < one[1]

    assert not any(cross(*pair) for pair in combinations(spans, 2))
    for step, first in np.ndindex(chances.shape[:2]):
        place, score = (first, first + step + 1), 1 - chances[step, first, -1]
        is_beaten = any(cross(place, span) and span.score > score for span in spans)
        is_wanted = score >= 0.5 and place[1] <= n_tokens and not is_beaten
        assert is_wanted == (place in [span[:2] for span in spans])

from types import SimpleNamespace as Stub

import pytest
from spacy.training import Example

from spacy_relex.corpus.docs import record_to_doc
from spacy_relex.scoring.joint import score_joint
from tests.helpers import record


@pytest.mark.parametrize(
    ("setup", "ignored", "expected"),
    [("given", [], (1 / 3, 0)), ("tokens", [], (2 / 3, 1)), ("tokens", ["X"], (1, 1))],
)
def test_leniency_follows_the_setup(blank, setup, ignored, expected):
    found = record("Ada [Byron|P] joined [Acme|O] in May", ("r", 1, 0))
    true = record("[Ada Byron|P] joined [Acme|O] in [May|X]", ("r", 0, 1))
    pipe = Stub(span_setup=setup, spans_key=None, labels=["r"])
    example = Example(record_to_doc(found, blank), record_to_doc(true, blank))
    scores = score_joint([example], extractors=[pipe], ignore_types=ignored)
    assert (scores["joint_ents_f"], scores["joint_rel_f"]) == pytest.approx(expected)

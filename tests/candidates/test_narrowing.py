import pytest

from spacy_relex.inspection import inspect
from tests.helpers import record, train

NAME = "relation_extractor"


def essay(n_names, far):
    """Ten sentences of names. Each relates its first two, and `far` relations cross the text."""
    sentence = " ".join(["[Ada|PERSON]"] * n_names) + ". "
    near = [("knows", first, first + 1) for first in range(0, 10 * n_names, n_names)]
    return record(sentence * 10, *near, *(("knows", n, n + n_names + 1) for n in range(far)))


def rules_of(records, **candidates):
    nlp = train(records, 0, candidates=candidates)
    return nlp.get_pipe(NAME).schema.rules


def test_far_tuples_that_are_hardly_ever_related_are_left_out(blank):
    rules = rules_of(records := [essay(20, far=1)])
    assert (rules.max_sentences, inspect(records, blank).rules) == (1, rules)
    assert inspect(records, blank).n_missed == 1


@pytest.mark.parametrize(("n_names", "far"), [(3, 1), (20, 18)])
def test_far_tuples_stay_if_they_are_few_or_often_related(blank, n_names, far):
    assert rules_of(records := [essay(n_names, far)]).max_sentences == 2
    assert inspect(records, blank).n_missed == 0


def test_a_limit_that_the_user_has_set_stays():
    rules = rules_of([essay(20, far=1)], max_sentences=3, max_distance=40)
    assert (rules.max_sentences, rules.max_distance) == (3, 40)

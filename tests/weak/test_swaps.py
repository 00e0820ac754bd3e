from hypothesis import given
from hypothesis import strategies as st

from spacy_relex.corpus.record import Record
from spacy_relex.weak.swaps import swap_arguments
from tests.helpers import TOY, record


def names(each):
    return [(span.label, each.text[span.start : span.end]) for span in each.spans]


def frame(each):
    edges = [0, *(at for span in each.spans for at in (span.start, span.end)), len(each.text)]
    return [each.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def test_a_copy_has_other_names_of_the_same_types_in_the_same_words():
    copies = list(swap_arguments(TOY, 5, seed=0))
    known = {name for each in TOY for name in names(each)}
    for copy, original in zip(copies, TOY * 5, strict=True):
        assert frame(copy) == frame(original) and set(names(copy)) <= known
        assert [span.label for span in copy.spans] == [span.label for span in original.spans]
        assert not (copy.relations or copy.complete)
    assert len({each.text for each in copies}) > 20
    assert copies == list(swap_arguments(TOY, 5, seed=0))


def test_a_name_that_stands_twice_is_swapped_alike():
    twice = record("[Ada|PERSON] said that [Ada|PERSON] left.")
    for copy in list(swap_arguments([twice, *TOY], 9, seed=0))[:: len(TOY) + 1]:
        assert len(set(names(copy))) == 1


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(1, 6)), unique=True, max_size=6))
def test_overlapping_spans_keep_their_words(places):
    spans = [{"start": start, "end": start + size} for start, size in sorted(places)]
    original = Record(text="abcdefghijklmnopqrstuvwxyz", spans=spans)
    for copy in swap_arguments([original], 3, seed=0):
        for span, old, new in zip(original.spans, names(original), names(copy), strict=True):
            n_touched = sum(o.start < span.end and span.start < o.end for o in original.spans)
            assert new == old if n_touched > 1 else new in names(original)

import gc
import subprocess
import sys

import numpy as np
import pytest
import spacy
from thinc.api import Adam

from spacy_relex import RelexError
from tests.helpers import assert_learned, examples, given, needs_sm, record, train, triples

NAME = "relation_extractor"
LISTENER = {"@architectures": "spacy.Tok2VecListener.v1", "width": 96, "upstream": "*"}


def with_tok2vec():
    nlp = spacy.blank("en")
    nlp.add_pipe("tok2vec")
    return nlp


@pytest.fixture(scope="module")
def listening():
    return train(nlp=with_tok2vec(), model={"tok2vec": LISTENER}, steps=60)


def test_entities_that_were_never_set_are_an_error(trained, saved):
    with pytest.raises(RelexError, match=r"doc\.ents, which nothing has set"):
        trained("Ada joined Acme.")
    nlp = spacy.load(saved, config={"components": {NAME: {"spans_key": "sc"}}})
    with pytest.raises(RelexError, match=r"doc\.spans\['sc'\]"):
        nlp(given(trained, "[Ada|PERSON] joined [Acme|ORG]."))


@pytest.mark.parametrize(
    "markup", ["", "Nothing.", "[Oslo|GPE] in [May|DATE].", "[May|DATE] [5|MONEY]"]
)
def test_no_entities_or_needless_ones_give_an_empty_list(trained, markup):
    assert trained(given(trained, markup))._.relations == []


def test_labels_of_another_scheme_are_an_error_until_they_are_mapped(trained, saved):
    markup = "[Ada Byron|Peop] joined [Acme|Org] in May."
    with pytest.raises(RelexError, match="entity_labels"):
        trained(given(trained, markup))
    mapping = {"entity_labels": {"Peop": "PERSON", "Org": "ORG"}}
    nlp = spacy.load(saved, config={"components": {NAME: mapping}})
    [relation] = nlp(given(nlp, markup))._.relations
    assert (relation.label, relation.head.label_) == ("works_for", "Peop")


def test_a_recognisers_further_labels_are_harmless(saved):
    nlp = spacy.blank("en")
    patterns = [{"label": "DRUG", "pattern": "aspirin"}, {"label": "ORG", "pattern": "Acme"}]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    nlp.add_pipe(NAME, source=spacy.load(saved))
    assert nlp("Take aspirin or aspirin.")._.relations == []


@needs_sm
def test_a_model_of_other_types_raises_behind_spacys_recogniser():
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe(NAME, source=train([record("[Al|Peop] wed [Bo|Peop].", ("wed", 0, 1))], 0))
    with pytest.raises(RelexError, match="'Peop'"):
        nlp("Barack Obama wed Michelle Robinson.")


def test_a_listener_learns_and_reloads(listening, tmp_path):
    assert_learned(listening)
    listening.to_disk(tmp_path)
    assert_learned(spacy.load(tmp_path))


@pytest.mark.parametrize("has_encoder", [False, True])
def test_a_listener_without_its_encoder_is_an_error(listening, tmp_path, has_encoder):
    listening.to_disk(tmp_path)
    nlp = with_tok2vec() if has_encoder else spacy.blank("en")
    nlp.initialize()
    nlp.add_pipe(NAME, source=spacy.load(tmp_path))
    with pytest.raises(RelexError, match="replace_listeners"):
        nlp(given(nlp, "[Initech|ORG] hired [Bob|PERSON]."))


def test_the_advice_for_listeners_works(listening, tmp_path):
    listening.to_disk(tmp_path)
    source, nlp = spacy.load(tmp_path), spacy.blank("en")
    source.replace_listeners("tok2vec", NAME, ["model.tok2vec"])
    nlp.add_pipe(NAME, source=source)
    doc = nlp(given(nlp, "[Initech|ORG] hired [Bob|PERSON]."))
    assert triples(doc) == [("works_for", "Bob", "Initech")]


def test_a_batch_without_candidates_still_trains_the_shared_encoder():
    nlp = with_tok2vec()
    nlp.add_pipe("ner", config={"model": {"tok2vec": LISTENER}})
    train(nlp=nlp, model={"tok2vec": LISTENER}, steps=0)
    table = next(node for node in nlp.get_pipe("tok2vec").model.walk() if "E" in node.param_names)
    before = table.get_param("E").copy()
    for _ in range(4):
        nlp.update(examples(nlp, [record("Only [Ada|PERSON] here.")]), sgd=Adam(0.01))
    assert not np.array_equal(before, table.get_param("E"))


def test_the_check_of_labels_holds_after_the_collector_is_frozen(saved, request):
    nlp = spacy.blank("en")
    patterns = [{"label": "DRUG", "pattern": "aspirin"}, {"label": "ORG", "pattern": "Acme"}]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    nlp.add_pipe(NAME, source=spacy.load(saved))
    request.addfinalizer(gc.unfreeze)
    gc.freeze()
    assert [doc._.relations for doc in nlp.pipe(["Take aspirin or aspirin."])] == [[]]


@pytest.mark.parametrize(
    "setup",
    [
        "Language.factory('relation_extractor', func=theirs); nlp = spacy.blank('en')",
        "nlp = spacy.blank('en'); type(nlp).factory('relation_extractor', func=theirs)",
    ],
)
@pytest.mark.slow
def test_both_ways_to_keep_the_tutorials_factory_work(setup):
    script = f"""
import spacy
from spacy.language import Language
def theirs(nlp, name): return print
{setup}
assert nlp.add_pipe("relation_extractor") is print
"""
    subprocess.run([sys.executable, "-c", script], check=True)

"""The trainable entailment model, its queries and its templates."""

import json
import pickle

import numpy as np
import pytest
import spacy
import torch
from spacy.util import fix_random_seed
from thinc.api import Adam
from transformers import DebertaV2Config, DebertaV2Model

from spacy_relex import RelexError
from spacy_relex.candidates.gold import GoldAnnotation, make_training_batch
from spacy_relex.models.entailment.deberta import skip_far_positions
from spacy_relex.models.entailment.queries import Query
from spacy_relex.models.entailment.templates import choose_templates, name_templates
from tests.helpers import TOY, all_scores, examples, given, record, train, triples

NAME = "relation_extractor"
SMALL = "cross-encoder/nli-MiniLM2-L6-H768"
TEMPLATES = {"works_for": ["{head} works for {tail}."], "acquired": ["{head} bought {tail}."]}
#: The model has to learn that the second "Al" is meant, and that "wed" goes both ways.
RECORDS = [
    record("[Al|P] met [Al|P], who wed [Bo|P].", ("wed", 2, 1)),
    record("[Cy|P] wed [Di|P] in [Ed|P].", ("wed", 0, 1), complete=False, unrelated=[[1, 2]]),
]


def start(records=TOY, symmetric=(), **settings):
    fix_random_seed(0)
    nlp = spacy.blank("en")
    model = {"@architectures": "spacy-relex.Entailment.v1", "name": SMALL, **settings}
    nlp.add_pipe(NAME, config={"model": model, "symmetric": list(symmetric)})
    nlp.initialize(lambda: examples(nlp, records))
    return nlp


def docs_of(nlp, records=TOY):
    return [example.predicted for example in examples(nlp, records)]


@pytest.fixture(scope="module")
def nlp():
    nlp, optimizer = start(RECORDS, ["wed"]), Adam(0.008, use_averages=False)
    for _ in range(25):
        nlp.update(examples(nlp, RECORDS), sgd=optimizer)
    return nlp


def test_untrained_it_is_the_zero_shot_component():
    untrained, described = start(templates=TEMPLATES, bfloat16=False), spacy.blank("en")
    relations = {
        "works_for": {"templates": TEMPLATES["works_for"], "head": "PERSON", "tail": "ORG"},
        "acquired": {"templates": TEMPLATES["acquired"], "head": "ORG", "tail": "ORG"},
    }
    config = {"relations": relations, "model": SMALL, "int8": False}
    described.add_pipe("zero_shot_relation_extractor", NAME, config=config)
    scores = all_scores(untrained, docs_of(untrained))
    assert scores == all_scores(described, docs_of(described))
    assert min(scores) < 0.1 and max(scores) > 0.9


def test_it_tells_equal_names_apart_and_learns_from_what_is_known(nlp):
    first, second = map(nlp, docs_of(nlp, RECORDS))
    assert [[arg.start for arg in each.args] for each in first._.relations] == [[2, 7]]
    assert ("wed", "Cy", "Di") in triples(second) and ("wed", "Di", "Ed") not in triples(second)


def test_it_reloads_without_the_hub_and_refuses_a_file_outside_its_folder(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path, config={f"components.{NAME}.model.name": "nobody/nothing"})
    assert all_scores(loaded, docs_of(loaded, RECORDS)) == all_scores(nlp, docs_of(nlp, RECORDS))
    path = tmp_path / NAME / "meta.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"files": ["../config.cfg"]}))
    with pytest.raises(RelexError, match="so it is refused"):
        spacy.load(tmp_path)


@pytest.mark.parametrize(
    ("markup", "premise", "hypothesis"),
    [
        ("[Al|P]  met\n[Bo|P].", "Al met Bo.", "Al met Bo"),
        ("Al and [Al|P] met [Bo|P] Alone.", "Al and [Al] met Bo Alone.", "[Al] met Bo"),
        ("[Al|P] met [Al|P].", "[Al] met {Al}.", "[Al] met {Al}"),
    ],
)
def test_only_a_name_that_stands_twice_is_marked(blank, markup, premise, hypothesis):
    doc = given(blank, markup)
    query = Query(doc[:], *doc.ents, "{head} met {tail}")
    assert (next(query.premises()), query.hypothesis()) == (premise, hypothesis)


@pytest.mark.parametrize(
    ("label", "template"),
    [
        ("works_for", "{head} works for {tail}."),
        ("Live_In", "{head} lives in {tail}."),
        ("OrgBased_In", "{head} is based in {tail}."),
        ("PART-OF", "{head} is part of {tail}."),
        ("Kill", "{head} kills {tail}."),
        ("per:spouse", "{tail} is the spouse of {head}."),
        ("+", "{head} + {tail}."),
    ],
)
def test_a_labels_name_is_read_as_a_sentence(label, template):
    assert template in name_templates(label)


def test_only_a_name_that_says_nothing_gets_a_phrase_from_its_examples():
    records = [
        record("[A|G] inhibits [B|G].", ("R1", 0, 1)),
        record("[C|G] is bound by [D|G].", ("R2", 1, 0)),
        record("[E|G] and [F|G]."),
        record("[G|G] spoke at [H|G].", ("based_in", 0, 1)),
    ]
    nlp = train(records, 0)
    builder = nlp.get_pipe(NAME).builder
    batch = make_training_batch([GoldAnnotation(e, None) for e in examples(nlp, records)], builder)

    def repeats_the_text(queries):
        return np.array([each.hypothesis() == each.window.text for each in queries], float)

    assert choose_templates(repeats_the_text, builder.schema, [batch], {}) == {
        "R1": ["{head} inhibits {tail}."],
        "R2": ["{tail} is bound by {head}."],
        "based_in": ["{head} is based in {tail}."],
    }


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"templates": {"typo": ["{head} {tail}"]}}, "names 'typo'"),
        ({"templates": {"acquired": ["{head} bought it"]}}, "needs both"),
        ({"records": [record("[a|A] [b|B] [c|C] [d|C]", ("r", 0, 1, 2))]}, "only pairs"),
    ],
)
def test_what_it_cant_do_is_named(settings, message):
    with pytest.raises(RelexError, match=message):
        start(**settings)


@pytest.mark.parametrize("length", [1, 7, 16, 40])
def test_skipping_debertas_far_positions_changes_no_output(length):
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "vocab_size": 9}
    positions = {"relative_attention": True, "position_buckets": 16, "pos_att_type": "p2c|c2p"}
    config = DebertaV2Config(**sizes, **positions, share_att_key=True, initializer_range=0.5)
    model, pieces = DebertaV2Model(config).eval(), torch.randint(9, (2, length))
    expected = model(pieces).last_hidden_state
    skip_far_positions(model)
    assert "disentangled_attention_bias" in vars(model.encoder.layer[0].attention.self)
    torch.testing.assert_close(
        pickle.loads(pickle.dumps(model))(pieces).last_hidden_state, expected
    )

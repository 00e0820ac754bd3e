"""The harness that every architecture passes."""

import pickle

import numpy as np
import pytest
import spacy
import torch
from thinc.api import Adam

from spacy_relex import RelexError
from spacy_relex.models.shim import get_shim
from tests.helpers import (
    TOY,
    all_scores,
    assert_learned,
    examples,
    given,
    parsed,
    record,
    tiny_bert,
    train,
    triples,
)

NAME = "relation_extractor"
EMBED = {
    "@architectures": "spacy-relex.Embed.v1",
    "attrs": ["NORM", "SHAPE"],
    "rows": [500, 50],
    "widths": [24, 8],
}
CONVOLUTION = {
    "@misc": "spacy-relex.Convolution.v1",
    "n_filters": 24,
    "widths": [2, 3],
    "path_width": 4,
}


def model(name, objective=None, **settings):
    config = {"@architectures": f"spacy-relex.{name}.v1", "tok2vec": EMBED, **settings}
    return config | ({"objective": {"@misc": f"spacy-relex.{objective}.v1"}} if objective else {})


MODELS = {
    "default": {},
    "cnn": model("CNN", "Softmax", convolution=CONVOLUTION, hidden_width=16, lexical_features=True),
    "crcnn": model("CRCNN", convolution=CONVOLUTION),
    "pcnn": model("PCNN", convolution=CONVOLUTION),
    "pcnn-sigmoid": model("PCNN", "Sigmoid"),
    "attention": model("AttentionCNN", convolution=CONVOLUTION),
    "attention-concatenation": model("AttentionCNN", "Ranking", input_attention="concatenation"),
    "attention-difference": model("AttentionCNN", "Softmax", input_attention="difference"),
    "path-attention": model(
        "AttentionCNN",
        "Ranking",
        input_attention=None,
        attentive_pooling=False,
        path_attention=True,
    ),
    "aggcn": model("AGGCN", width=24),
    "gcn": model("AGGCN", "Softmax", width=16, n_heads=0, dense=False, lstm=False, graph="chain"),
    "span-pair": model("SpanPair", hidden_width=32),
    "compact": {"@architectures": "spacy-relex.Compact.v1", "name": tiny_bert(), "n_layers": 1},
    "document": {"@architectures": "spacy-relex.Document.v1", "name": tiny_bert()},
    "joint": model(
        "JointCRF", argument_filters=16, context_filters=16, hidden_width=32, lstm_width=16
    ),
    "joint-softmax": model("JointCRF", context_filters=16, gap_features=False, crf=False),
}


RECORDS = [parsed(each) for each in TOY]


@pytest.fixture(scope="module", params=MODELS)
def nlp(request):
    return train(RECORDS, 60, model=MODELS[request.param])


def docs_of(nlp):
    return [example.predicted for example in examples(nlp, RECORDS)]


def test_it_overfits(nlp):
    assert_learned(nlp, RECORDS)
    assert all(0 <= score <= 1 for score in all_scores(nlp, docs_of(nlp)))


def test_it_reloads_identically(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    from_bytes = type(nlp).from_config(nlp.config).from_bytes(nlp.to_bytes())
    for copy in (spacy.load(tmp_path), from_bytes, pickle.loads(pickle.dumps(nlp))):
        assert all_scores(copy, docs_of(copy)) == all_scores(nlp, docs_of(nlp))


def test_it_gains_a_label_and_a_type_and_keeps_what_it_knew(nlp):
    grown = type(nlp).from_config(nlp.config).from_bytes(nlp.to_bytes())
    data = examples(grown, [parsed(record("[Cy|PERSON] met [Bar|COURT].", ("met", 0, 1)))])
    (pipe := grown.get_pipe(NAME)).extend(data, freeze=True)
    optimizer = Adam(0.01)
    for _ in range(3):
        grown.update(data, sgd=optimizer)
    reloaded = type(nlp).from_config(grown.config).from_bytes(grown.to_bytes())
    assert (pipe.labels[-1], pipe.schema.entity_types[-1]) == ("met", "COURT")
    # A joint model predicts the types, so the new one, which is still untrained, competes.
    if not pipe.predicts_types:
        assert all_scores(reloaded, docs_of(reloaded)) == pytest.approx(
            all_scores(nlp, docs_of(nlp)), abs=0.02
        )


@pytest.mark.parametrize("name", MODELS)
def test_every_parameter_gets_a_gradient(name):
    nlp = train(RECORDS, 1, model=MODELS[name])
    pipe = nlp.get_pipe(NAME)
    pipe.update(examples(nlp, RECORDS))
    for key, weight in get_shim(pipe.model).predictor.named_parameters():
        assert not weight.requires_grad or weight.grad.abs().sum() > 0, key
    for node in pipe.model.walk():
        assert all(np.abs(node.get_grad(key)).sum() > 0 for key in node.param_names)


def test_batch_and_padding_change_nothing(nlp):
    long = parsed(record("So " * 40 + "[Al|PERSON] left [Acme|ORG] " + "again " * 9))
    docs = docs_of(nlp) + [examples(nlp, [long])[0].predicted]
    alone = [score for doc in docs for score in all_scores(nlp, [doc])]
    assert all_scores(nlp, docs) == pytest.approx(alone, abs=1e-5)


def test_a_large_batch_is_cut_into_slices_that_change_nothing(nlp):
    assert all_scores(nlp, docs_of(nlp) * 70) == pytest.approx(
        all_scores(nlp, docs_of(nlp)) * 70, abs=1e-5
    )


def test_docs_with_too_few_spans(nlp):
    records = [parsed(record(markup)) for markup in ["No one.", "Just [Ada|PERSON]."]]
    data = examples(nlp, [record(""), *records])
    assert [doc._.relations for doc in nlp.pipe(each.predicted for each in data)] == [[]] * 3
    copy = pickle.loads(pickle.dumps(nlp))
    assert np.isfinite(copy.update(data)[NAME])
    assert copy.update(data + examples(nlp, RECORDS), drop=0.5)[NAME] >= 0


@pytest.mark.slow
def test_two_processes_after_the_parent_has_predicted(nlp, request, forking):
    threads = torch.get_num_threads()
    request.addfinalizer(lambda: torch.set_num_threads(threads))
    torch.set_num_threads(2)
    expected = [triples(doc) for doc in nlp.pipe(docs_of(nlp) * 40)]
    assert sum(map(len, expected)) == 160
    assert [
        triples(doc) for doc in nlp.pipe(docs_of(nlp) * 40, n_process=2, batch_size=120)
    ] == expected


@pytest.mark.parametrize("name", ["crcnn", "aggcn"])
def test_a_missing_parse_is_an_error(name):
    nlp = train(RECORDS, 0, model=MODELS[name])
    with pytest.raises(RelexError, match="Put a parser"):
        nlp(given(nlp, "[Initech|ORG] hired [Bob|PERSON]."))


def test_a_network_of_pairs_refuses_triples():
    with pytest.raises(RelexError, match="only pairs"):
        train([record("[a|A] [b|B] [c|C]", ("r", 0, 1, 2))], 0)


def test_dropout_reaches_torch():
    nlp = train(steps=0, model=model("CRCNN"))
    pipe, data = nlp.get_pipe(NAME), examples(nlp, TOY[:1])
    assert len({pipe.update(data, drop=0.0)[NAME] for _ in range(3)}) == 1
    assert len({pipe.update(data, drop=0.5)[NAME] for _ in range(3)}) == 3


def test_averages_reach_torch_and_are_taken_back():
    nlp = train(steps=0)
    optimizer = Adam(0.01, use_averages=True)
    for _ in range(3):
        nlp.update(examples(nlp), sgd=optimizer)
    shim = get_shim(nlp.get_pipe(NAME).model)
    before = shim.weights_to_bytes()
    with nlp.use_params(optimizer.averages):
        for name, weight in shim.predictor.named_parameters():
            assert np.array_equal(weight.detach(), optimizer.averages[shim.id, name])
        assert shim.weights_to_bytes() != before
    assert shim.weights_to_bytes() == before

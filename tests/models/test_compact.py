"""The compact model's encoder, word pieces and files. `test_architectures` trains it."""

import pytest
import spacy
import torch
from hypothesis import given as for_all
from hypothesis import strategies as st
from transformers import BertModel

from spacy_relex import RelexError
from spacy_relex.models.bert.pieces import MAX_WORD_PIECES
from spacy_relex.models.bert.pretrained import read_pretrained
from spacy_relex.models.compact.windows import lay_out
from spacy_relex.models.wrapper import make_batch
from spacy_relex.nn import packing
from spacy_relex.nn.bert import Bert
from tests.helpers import TOY, all_scores, examples, given, record, tiny_bert, train

MODEL = {"@architectures": "spacy-relex.Compact.v1", "name": tiny_bert()}


@pytest.fixture(scope="module")
def nlp():
    return train(steps=5, model=MODEL, candidates={"max_tokens": 16, "max_distance": 8})


def test_the_encoder_is_hugging_faces():
    pretrained = read_pretrained(tiny_bert())
    ours, theirs = Bert(pretrained.sizes).eval(), BertModel.from_pretrained(tiny_bert()).eval()
    ours.load_state_dict(pretrained.weights)
    ids = torch.arange(4, 24)
    windows = torch.tensor([[0, 3], [3, 14], [14, 20]])
    expected = [theirs(ids[None, start:end]).last_hidden_state[0] for start, end in windows]
    assert torch.allclose(ours(ids, torch.zeros(20, 32), windows), torch.cat(expected), atol=1e-5)


def test_a_model_that_cant_be_had_is_a_plain_error(tmp_path):
    with pytest.raises(RelexError, match="Can't load the model"):
        read_pretrained(str(tmp_path))


WORDS = ["[Ada Byron|PERSON]", "[Acme|ORG]", "joined", "in", ".", "abcdefghij", "\u200b", "\n"]


@for_all(st.lists(st.lists(st.sampled_from(WORDS), max_size=40), min_size=1, max_size=3))
def test_each_argument_lies_on_its_own_marked_pieces_in_its_window(nlp, texts):
    pipe = nlp.get_pipe("relation_extractor")
    docs = [given(nlp, " ".join(["[Ada Byron|PERSON] [Acme|ORG]", *words])) for words in texts]
    candidates = pipe.builder(docs, [doc.ents for doc in docs])
    pieces = pipe.model.shims[0].pieces
    tokens, batch = lay_out(pieces, candidates, make_batch(candidates, False, torch.device("cpu")))
    words = [pieces.tokenizer.id_to_token(each) for each in tokens[:, 0].tolist()]
    for args, ranges, (start, end) in zip(
        candidates.args, batch.arg_ranges.tolist(), batch.windows.tolist(), strict=True
    ):
        assert (words[start], words[end - 1], words[start:end].count("[CLS]")) == (
            "[CLS]",
            "[SEP]",
            1,
        )
        for arg, (first, last) in zip(args, ranges, strict=True):
            assert start < first < last < end
            assert words[first:last] == candidates.layout.spans[arg].text.lower().split()
            marks = [[candidates.span_types[arg], 1 + (at > first)] for at in range(first, last)]
            assert tokens[first:last, 1:].tolist() == marks


def test_each_word_has_a_few_pieces_and_none_is_a_special_one(nlp):
    pieces = nlp.get_pipe("relation_extractor").model.shims[0].pieces
    long, invisible, special = pieces.split(["abcdefghij", "\u200b", "[SEP]"])
    assert (len(long), invisible) == (MAX_WORD_PIECES, [pieces.unknown])
    assert pieces.closing not in special


def test_a_span_longer_than_the_encoders_positions_is_scored(nlp):
    doc = given(nlp, f"[Bob|PERSON] joined [{'abc ' * 60}Corp|ORG].")
    assert len(all_scores(nlp, [doc])) == 1


@for_all(st.integers(0, 2**32 - 1), st.sampled_from([0, 1e-6, 0.05, 300]))
def test_rounded_weights_are_stored_as_integers_and_all_come_back_exactly(seed, size):
    layer = torch.nn.Linear(9, 5)
    layer.weight.data = size * torch.randn(5, 9, generator=torch.Generator().manual_seed(seed))
    original = layer.weight.detach().clone()
    assert torch.equal(packing.unpack(packing.pack(layer.state_dict()))["weight"], original)
    packing.round_weights(layer)
    packed = packing.pack(layer.state_dict())
    assert packed["weight"].dtype == torch.int8
    assert torch.equal(packing.unpack(packed)["weight"], layer.weight)
    assert (layer.weight - original).abs().max() <= original.abs().max() / 250 + 1e-4


def test_a_new_model_keeps_the_scores_of_the_labels_that_match(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    records = [
        record("[Ada Byron|Person] joined [Acme|Organisation] in May.", ("Works-For", 0, 1)),
        record("[Cy|Person] sued [Globex Corp|Organisation], said [Di|Person].", ("Sued", 0, 1)),
    ]
    new = spacy.blank("en")
    pipe = new.add_pipe("relation_extractor", config={"model": MODEL | {"name": "unread"}})
    data = examples(new, records)
    pipe.initialize(lambda: data, nlp=new, start_from=str(tmp_path))
    assert pipe.labels == ("Sued", "Works-For")
    sued, works_for = all_scores(new, [data[0].predicted])
    assert [works_for] == pytest.approx(all_scores(nlp, [examples(nlp, TOY)[0].predicted]))
    assert sued != pytest.approx(works_for)


def test_only_a_compact_model_is_a_starting_point(saved):
    new = spacy.blank("en")
    pipe = new.add_pipe("relation_extractor", config={"model": MODEL})
    with pytest.raises(RelexError, match="Can't start from"):
        pipe.initialize(lambda: examples(new), nlp=new, start_from=str(saved))
    other = new.add_pipe("relation_extractor", "other")
    with pytest.raises(RelexError, match=r"needs the model spacy-relex\.Compact"):
        other.initialize(lambda: examples(new), nlp=new, start_from="general")

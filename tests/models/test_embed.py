import numpy as np
import pytest
import spacy
from spacy.lookups import Lookups
from spacy.tokens import Doc

from spacy_relex import RelexError
from spacy_relex.models.embed import build_embed


def start(nlp, attrs=("NORM",), **settings):
    model = build_embed(list(attrs), [100] * len(attrs), [4] * len(attrs), **settings)
    return model.initialize(X=[nlp("a")])


def test_vectors_have_one_length_and_fall_back_to_lower_case(blank):
    nlp = spacy.blank("en")
    nlp.vocab.set_vector("cat", np.array([30, -30], "f"))
    model = start(nlp, include_static_vectors=True)
    [vectors] = model.predict([nlp("cat CAT dog")])
    assert vectors[:, 4:] == pytest.approx(np.array([[0.4, -0.4], [0.4, -0.4], [0, 0]]))
    with pytest.raises(RelexError, match="word vectors"):
        model.predict([blank("cat")])


def test_word_dropout_hides_words_in_training_only(blank):
    model = start(blank, ["NORM", "SHAPE"], word_dropout=1.0)
    [vectors], _ = model.begin_update([blank("cat Horse")])
    assert (vectors[0] == vectors[1]).tolist() == [True] * 4 + [False] * 4
    assert not np.equal(*model.predict([blank("cat Horse")])[0]).any()


def test_a_frozen_encoders_output_is_read_from_the_doc(blank):
    model, doc = start(blank, tensor_width=2), blank("cat")
    with pytest.raises(RelexError, match="tensor of width 2"):
        model.predict([doc])
    doc.tensor = np.array([[5, 5]], "f")
    assert model.predict([doc])[0][0, 4:] == pytest.approx([0.4, 0.4])


def test_missing_tags_are_an_error(blank):
    with pytest.raises(RelexError, match="Put a tagger"):
        start(blank, ["TAG"]).predict([blank("cat")])


def test_hypernyms_are_saved_with_the_model(blank, tmp_path):
    lookups = Lookups()
    lookups.add_table("hypernyms", {"cat": [5, 77], "dog": [5, 77], "car": [6]})
    lookups.to_disk(tmp_path)
    model = start(blank, hypernyms=str(tmp_path))
    loaded = build_embed(["NORM"], [100], [4], hypernyms="gone").from_bytes(model.to_bytes())
    cat, dog, car, unknown = loaded.predict([blank("Cat dog car qux")])[0][:, 4:].tolist()
    assert cat == dog != car != unknown
    with pytest.raises(RelexError, match="no table of hypernyms"):
        start(blank, hypernyms="gone")


def test_words_share_the_vectors_of_their_first_and_last_characters(blank):
    model = start(blank, character_width=2)
    [[river, lake, north]] = model.predict([Doc(blank.vocab, ["长江", "长白湖", "北江"])])
    assert (river == lake).tolist() == [False] * 4 + [True] * 2 + [False] * 2
    assert (river == north).tolist() == [False] * 6 + [True] * 2

import pytest
import spacy

from spacy_relex.pipeline.unread import unread_components
from tests.helpers import needs_sm

EMBED = {"@architectures": "spacy-relex.Embed.v1", "attrs": ["POS"], "rows": [9], "widths": [4]}


def pipeline(*further, **config):
    nlp = spacy.blank("en")
    for name in ("tagger", "attribute_ruler", "parser", "ner", *further):
        nlp.add_pipe(name)
    nlp.add_pipe("relation_extractor", config=config)
    return nlp


@needs_sm
def test_spacys_tagging_is_skipped_if_nothing_reads_it(trained):
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe("relation_extractor", source=trained)
    assert unread_components(nlp) == ["tagger", "attribute_ruler", "lemmatizer"]


@pytest.mark.parametrize("reader", ["entity_ruler", "relation_status", "entity_resolver"])
def test_nothing_is_skipped_before_a_component_that_may_read_tags(reader):
    assert unread_components(pipeline(reader)) == []


def test_nothing_is_skipped_for_a_model_a_suggester_or_a_rule_that_needs_it():
    assert unread_components(pipeline()) == ["tagger", "attribute_ruler"]
    model = {"@architectures": "spacy-relex.CNN.v1", "tok2vec": EMBED}
    assert unread_components(pipeline(model=model)) == []
    spacy.registry.misc.register("own_suggester", func=lambda: lambda layout, rules: [])
    assert unread_components(pipeline(suggester={"@misc": "own_suggester"})) == []
    (nlp := pipeline()).get_pipe("attribute_ruler").add([[{"ORTH": "Co"}]], {"NORM": "company"})
    assert unread_components(nlp) == []

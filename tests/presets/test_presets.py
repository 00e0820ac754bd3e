"""Configs with a recogniser, on a base pipeline, and in other languages."""

import contextlib
from pathlib import Path

import pytest
import spacy
from spacy.cli.debug_config import debug_config
from spacy.cli.debug_data import debug_data
from spacy.training.initialize import init_nlp

from spacy_relex import RelexError
from spacy_relex.corpus.reader import create_corpus, read_examples
from spacy_relex.evaluation import evaluate
from spacy_relex.pipeline.components import recognisers
from spacy_relex.presets import PRESETS, make_config
from spacy_relex.presets.layers import extractor
from spacy_relex.presets.sources import find_stock_pipeline
from tests.helpers import (
    SAMPLE,
    TOY,
    all_scores,
    examples,
    given,
    needs_sm,
    read,
    record,
    tiny_bert,
    triples,
    write,
)

SMALL = "sentence-transformers/all-MiniLM-L6-v2"


def train_briefly(config, corpus, steps=2):
    config["paths"].update(train=str(corpus), dev=str(corpus), transformer=SMALL)
    config["paths"]["entailment"] = "cross-encoder/nli-MiniLM2-L6-H768"
    if "Document" in (model := extractor(config)["model"])["@architectures"]:
        model["name"] = tiny_bert()
    nlp = init_nlp(config)
    frozen = config["training"]["frozen_components"]
    data = list(read_examples(corpus, nlp, annotate=frozen))
    for _ in range(steps):
        nlp.update(data, exclude=frozen)
    return nlp


@needs_sm
@pytest.mark.parametrize(
    "preset", ["fast", "cnn", "pcnn_bags", "aggcn", "joint_crf", "transformer"]
)
def test_a_base_pipeline_stays_as_it_is(preset, tmp_path):
    config = make_config(preset, base="en_core_web_sm")
    nlp = train_briefly(config, write(tmp_path / "a.jsonl", TOY))
    base = spacy.load("en_core_web_sm")
    texts = [each["text"] for each in read(SAMPLE / "dev.jsonl")][:20]
    attrs = ["ORTH", "NORM", "TAG", "POS", "LEMMA", "HEAD", "DEP", "ENT_IOB", "ENT_TYPE"]
    for ours, theirs in zip(nlp.pipe(texts), base.pipe(texts), strict=True):
        assert ours.to_array(attrs).tolist() == theirs.to_array(attrs).tolist()
    weights = nlp.config["training"]["score_weights"]
    assert not any(weights[name] for name in ("tag_acc", "dep_las", "lemma_acc"))


@pytest.mark.parametrize("preset", [name for name in PRESETS if name not in ("aggcn", "compact")])
def test_every_preset_trains_with_a_recogniser_in_another_language(preset, tmp_path):
    spacy.blank("de").to_disk(tmp_path / "base")
    config = make_config(preset, train_ner=True, base=str(tmp_path / "base"))
    nlp = train_briefly(config, write(tmp_path / "a.jsonl", TOY), 1)
    assert (nlp.lang, nlp.pipe_names[-1], len(recognisers(nlp))) == (
        "de",
        "relation_extractor",
        1 + nlp.has_pipe("mention_finder"),
    )
    losses = nlp.update(list(read_examples(tmp_path / "a.jsonl", nlp)))
    assert losses[recognisers(nlp)[0]] > 0 and losses["relation_extractor"] > 0


@needs_sm
def test_attention_learns_from_a_parser_that_the_pipeline_doesnt_keep(tmp_path):
    config = make_config("attention_cnn")
    corpus = str(write(tmp_path / "a.jsonl", [*TOY, record("[Cy|PERSON] left. [Acme|ORG] grew.")]))
    config["paths"].update(train=corpus, dev=corpus, base="en_core_web_sm")
    extractor(config)["model"]["tok2vec"]["include_static_vectors"] = False
    nlp = init_nlp(config)
    data = list(create_corpus(Path(corpus), parse_with="en_core_web_sm")(nlp))
    assert [token.head.text for token in data[1].predicted] == ["hired"] * 4
    assert [each.root.text for each in data[-1].predicted.sents] == ["left", "grew"]
    assert nlp.update(data)["relation_extractor"] > 0
    assert nlp.component_names == ["relation_extractor"]
    assert len(all_scores(nlp, [given(nlp, "[Initech|ORG] hired [Bob|PERSON].")])) == 1
    with pytest.raises(RelexError, match="parse_with"):
        nlp.update(examples(nlp))
    with pytest.raises(RelexError, match="has no parser"):
        list(create_corpus(Path(corpus), parse_with="blank:en")(nlp))


@pytest.mark.skipif(not find_stock_pipeline("zh"), reason="no Chinese pipeline is installed")
@pytest.mark.slow
def test_a_chinese_pipelines_segmenter_survives_initialisation(tmp_path):
    texts = [
        record("[王小明|P]住在[北京|L]。", ("lives_in", 0, 1)),
        record("[她|P]没去过[上海|L]。"),
    ]
    config = make_config("crcnn", lang="zh")
    assert extractor(config)["model"]["tok2vec"]["character_width"]
    assert config["nlp"]["pipeline"][1:3] == ["sentencizer", "tok2vec"]
    train_briefly(config, write(tmp_path / "a.jsonl", texts)).to_disk(tmp_path / "m")
    words = [token.text for token in spacy.load(tmp_path / "m").make_doc("我们住在北京")]
    assert words == ["我们", "住", "在", "北京"]


def test_a_medium_pipeline_serves_where_the_large_is_missing(monkeypatch):
    monkeypatch.setattr("spacy_relex.presets.sources.is_package", lambda name: "news_md" in name)
    assert (find_stock_pipeline("de"), find_stock_pipeline("zh")) == ("de_core_news_md", None)


def test_what_a_language_lacks_is_named():
    with pytest.raises(RelexError, match="download tr_core_news_lg"):
        make_config("crcnn", lang="tr")
    with pytest.raises(RelexError, match="has no parser"):
        make_config("aggcn", base="blank:de")


def test_overlapping_spans_get_a_span_tagger(tmp_path):
    nested = TOY[0].model_copy(deep=True)
    nested.spans.append(nested.spans[0].model_copy(update={"end": 3, "label": "NAME"}))
    corpus = write(tmp_path / "a.jsonl", [nested, *TOY[1:]])
    nlp = train_briefly(make_config(train_ner=True, corpus=corpus), corpus, 80)
    assert evaluate(nlp, corpus)["end_to_end"]["rel_strict_f"] == 1
    doc = nlp(nested.text)
    assert {"Ada", "Ada Byron"} <= {span.text for span in doc.spans["sc"]}


def test_beside_a_shared_transformer_fewer_overlaps_call_for_one(tmp_path):
    nested = TOY[0].model_copy(deep=True)
    nested.spans.append(nested.spans[0].model_copy(update={"end": 3}))
    corpus = write(tmp_path / "a.jsonl", [nested, *TOY * 4])
    for preset, recogniser in [("fast", "ner"), ("transformer", "span_tagger")]:
        assert recogniser in make_config(preset, train_ner=True, corpus=corpus)["components"]


def test_an_untrained_span_tagger_floods_no_extractor(tmp_path):
    nested = record("[Ada|PERSON] joined [Acme|ORG].", ("works_for", 0, 1))
    nested.spans.append(nested.spans[0].model_copy(update={"end": 10}))
    corpus = write(tmp_path / "a.jsonl", [nested])
    doc = train_briefly(make_config(train_ner=True, corpus=corpus), corpus, 0)("a b c d")
    assert len(doc.spans["sc"]) == 0


@pytest.mark.parametrize("options", [{}, {"train_ner": True}, {"bags": True}])
@pytest.mark.slow
def test_spacys_debug_commands_take_our_configs(options, tmp_path, capsys):
    make_config(**options).to_disk(tmp_path / "a.cfg", interpolate=False)
    paths = {f"paths.{name}": str(SAMPLE / f"{name}.jsonl") for name in ("train", "dev")}
    debug_config(tmp_path / "a.cfg", overrides=paths)
    with contextlib.suppress(SystemExit):  # It finds the sample too small.
        debug_data(tmp_path / "a.cfg", config_overrides=paths, silent=False)
    output = capsys.readouterr().out
    assert "Config is valid" in output and "Corpus is loadable" in output


def with_rulers_base(tmp_path, **patterns):
    base = spacy.blank("en")
    base.add_pipe("entity_ruler").add_patterns(
        [{"label": label, "pattern": name} for label, names in patterns.items() for name in names]
    )
    base.to_disk(tmp_path / "base")
    return make_config(base=str(tmp_path / "base"))


def test_a_bases_labels_are_mapped_to_the_corpuss_and_saved(tmp_path):
    firms = {"ORG": ["Acme", "Umbra"], "FIRM": ["Initech", "Hooli", "Vandelay"]}
    config = with_rulers_base(tmp_path, PER=["Ada Byron", "Bob"], DATE=["May"], **firms)
    train_briefly(config, write(tmp_path / "a.jsonl", TOY), 60).to_disk(tmp_path / "model")
    nlp = spacy.load(tmp_path / "model")
    assert nlp.get_pipe("relation_extractor").entity_labels == {"PER": "PERSON", "FIRM": "ORG"}
    assert triples(nlp("Initech hired Bob.")) == [("works_for", "Bob", "Initech")]


def test_two_types_under_one_label_of_the_base_become_one(tmp_path):
    config = with_rulers_base(tmp_path, NAME=["Ada Byron", "Bob", "Acme", "Initech", "Hooli"])
    nlp = train_briefly(config, write(tmp_path / "a.jsonl", TOY), 0)
    assert nlp.get_pipe("relation_extractor").entity_labels == {"NAME": "ORG", "PERSON": "ORG"}


def test_a_type_that_the_base_never_finds_is_refused(tmp_path):
    config = with_rulers_base(tmp_path, ORG=["Acme", "Initech"])
    with pytest.raises(RelexError, match="2 of 4 relations need the entity types 'PERSON'"):
        train_briefly(config, write(tmp_path / "a.jsonl", TOY))


@pytest.mark.parametrize("lang", ["zh", "de"])
def test_a_config_has_its_languages_own_tokenizer(lang):
    nlp = spacy.util.load_model_from_config(make_config(lang=lang), auto_fill=True)
    text = "小楼建在山顶, z.B. hier."
    assert [*map(str, nlp.make_doc(text))] == [*map(str, spacy.blank(lang)(text))]

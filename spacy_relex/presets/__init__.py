"""Training configs. `configs/` and `init-config` are both made from the files in this folder."""

from pathlib import Path

from spacy.util import get_lang_class
from thinc.api import Config

from ..util.errors import RelexError, listing
from .layers import (
    add_component,
    add_white_space_components,
    default_config,
    extractor,
    lay_over,
    reader,
)
from .recogniser import add_recogniser
from .sources import keep_pipeline, use_corpus_parse, use_stock_pipeline

#: The files that make up each preset. Later ones are laid over earlier ones.
PRESETS = {
    "fast": ["base", "fast"],
    "cnn": ["base", "parsed", "convolution", "cnn"],
    "crcnn": ["base", "parsed", "convolution", "crcnn"],
    "attention_cnn": ["base", "convolution", "attention_cnn"],
    "pcnn": ["base", "parsed", "convolution", "pcnn"],
    "pcnn_bags": ["base", "pcnn", "pcnn_bags"],
    "aggcn": ["base", "parsed", "aggcn"],
    "joint_crf": ["base", "joint_crf"],
    "transformer": ["base", "transformer"],
    "joint_transformer": ["base", "transformer", "joint_transformer"],
    "compact": ["base", "compact"],
    "document": ["base", "document"],
    "entailment": ["base", "entailment"],
}
#: The pretrained models for other languages than English.
MULTILINGUAL = {
    "transformer": "FacebookAI/xlm-roberta-base",
    "entailment": "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
}
SMALL_MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def make_config(
    preset: str = "fast",
    *,
    lang: str | None = None,
    train_ner: bool = False,
    base: str | None = None,
    corpus: Path | None = None,
    bags: bool = False,
    corpus_parse: bool = False,
    assume_related: bool = False,
) -> Config:
    """A config for `spacy train`, as `spacy-relex init-config` writes it.

    With neither `train_ner` nor `base`, it takes spans as given.

    Args:
        preset: The model.
        lang: The texts' language. By default the base's, or else English.
        train_ner: Add a recogniser that trains beside the extractor.
        base: Keep this pipeline's components as they are, and add the extractor after them.
        corpus: The training corpus. If many spans overlap, the recogniser is a `span_tagger`.
        bags: Train on bags, as `pcnn_bags` always does.
        corpus_parse: Read the corpus's own tags and trees, where the preset would source a parser.
        assume_related: Every candidate has a relation, and the model only chooses which.

    Example:
        >>> make_config("fast", train_ner=True)["nlp"]["pipeline"]
        ['hide_white_space', 'ner', 'restore_white_space', 'relation_extractor']
    """
    if preset not in PRESETS:
        raise RelexError(f"There is no preset {preset!r}. The presets are {listing(PRESETS)}.")
    try:
        language = get_lang_class(lang or "en")
    except ImportError:
        raise RelexError(f"spaCy has no language {lang!r}. Give a code such as en or de.") from None
    config = default_config()
    lay_over(config, *PRESETS[preset])
    # Chinese, Japanese and others need a tokenizer of their own, which spaCy's defaults lack.
    tokenizer = language.default_config["nlp"]["tokenizer"]
    config["nlp"].update(lang=lang or "en", tokenizer=dict(tokenizer))
    if base:
        keep_pipeline(config, base, lang)
    elif corpus_parse and ("parser" in config["components"] or "parse_with" in reader(config)):
        use_corpus_parse(config)
    elif "base" in config["paths"] and config["nlp"]["lang"] != "en":
        use_stock_pipeline(config)
    if preset == "compact" and config["nlp"]["lang"] != "en":
        raise RelexError("The preset compact is for English. Take transformer.")
    if corpus:
        config["paths"]["train"] = str(corpus)
    if train_ner:
        add_recogniser(config, corpus)
    if config["nlp"]["lang"] != "en":
        config["paths"].update(
            {key: MULTILINGUAL[key] for key in MULTILINGUAL if key in config["paths"]}
        )
        if preset == "document":
            extractor(config)["model"]["name"] = SMALL_MULTILINGUAL_ENCODER
    if train_ner or base:
        extractor(config)["wrong_spans"] = 0.05
    if bags or preset == "pcnn_bags":
        add_component(config, "mention_finder", "bags")
    extractor(config)["assume_related"] = assume_related
    add_white_space_components(config)
    return config

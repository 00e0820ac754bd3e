"""Training configs. `configs/` and `init-config` are both made from the files in this folder."""

from pathlib import Path

from spacy.util import get_lang_class
from thinc.api import Config

from ..errors import RelexError, listing

FOLDER = Path(__file__).parent
#: The files that make up each preset. Later ones are laid over earlier ones.
PRESETS = {
    "fast": ["base", "fast"],
    "cnn": ["base", "parsed", "convolution", "cnn"],
    "crcnn": ["base", "parsed", "convolution", "crcnn"],
    "attention_cnn": ["base", "parsed", "convolution", "attention_cnn"],
    "pcnn": ["base", "parsed", "convolution", "pcnn"],
    "pcnn_bags": ["base", "pcnn", "pcnn_bags", "bags"],
    "aggcn": ["base", "parsed", "aggcn"],
    "joint_crf": ["base", "joint_crf"],
}
SECTIONS = ["paths", "system", "nlp", "components", "corpora", "training", "initialize"]


def make_config(
    preset: str = "fast",
    *,
    lang: str = "en",
    train_ner: bool = False,
    bags: bool = False,
    corpus_parse: bool = False,
) -> Config:
    """A config for `spacy train`: on given spans, or with a recogniser that trains beside it.

    `bags` trains any preset on bags, as `pcnn_bags` does. With `corpus_parse`, a preset that would
    source a tagger and a parser reads the corpus's own tags and trees instead.
    """
    if preset not in PRESETS:
        raise RelexError(f"There is no preset {preset!r}. The presets are {listing(PRESETS)}.")
    try:
        get_lang_class(lang)
    except ImportError:
        raise RelexError(f"spaCy has no language {lang!r}. Give a code such as en or de.") from None
    config = Config(section_order=SECTIONS, is_interpolated=False)
    parts = PRESETS[preset] + ["bags"] * bags + ["ner"] * train_ner
    for name in parts:
        _lay_over(config, Config().from_disk(FOLDER / f"{name}.cfg", interpolate=False))
    config["nlp"]["lang"] = lang
    if "base" in config["paths"]:
        config["paths"]["base"] = f"{lang}_core_{'web' if lang in ('en', 'zh') else 'news'}_lg"
    if corpus_parse and "parsed" in parts:
        for name in config["training"]["frozen_components"]:
            config["nlp"]["pipeline"].remove(name)
            del config["components"][name]
        del config["training"]["score_weights"]
        config["training"]["frozen_components"] = []
        # Words must be learned where the frozen encoder no longer says anything about them.
        embed = config["components"]["relation_extractor"]["model"]["tok2vec"]
        embed.update(
            tensor_width=0,
            attrs=["NORM", "TAG", "DEP"],
            rows=[10000, 200, 500],
            widths=[48, 24, 24],
        )
    if train_ner:
        config["nlp"]["pipeline"].insert(-1, "ner")
    if "bags" in parts:
        config["nlp"]["pipeline"].insert(-1, "mention_finder")
    return config


def _lay_over(section: dict, changes: dict) -> None:
    """`Config.merge` drops a section's settings unless both sides name the same function."""
    for key, value in changes.items():
        if isinstance(value, dict) and isinstance(section.get(key), dict):
            _lay_over(section[key], value)
        else:
            section[key] = value

"""Training configs. `configs/` and `init-config` are both made from the files in this folder."""

from pathlib import Path

from spacy.util import get_lang_class
from thinc.api import Config

from ..errors import RelexError, listing

FOLDER = Path(__file__).parent
#: The files that make up each preset. Later ones are laid over earlier ones.
PRESETS = {
    "fast": ["base", "fast"],
    "cnn": ["base", "parsed", "cnn"],
    "crcnn": ["base", "parsed", "crcnn"],
    "attention_cnn": ["base", "parsed", "attention_cnn"],
    "pcnn": ["base", "parsed", "pcnn"],
    "pcnn_bags": ["base", "pcnn", "pcnn_bags", "bags"],
    "joint_crf": ["base", "joint_crf"],
}
SECTIONS = ["paths", "system", "nlp", "components", "corpora", "training", "initialize"]


def make_config(
    preset: str = "fast", *, lang: str = "en", train_ner: bool = False, bags: bool = False
) -> Config:
    """A config for `spacy train`: on given spans, or with a recogniser that trains beside it.

    `bags` trains any preset on bags, as `pcnn_bags` does.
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

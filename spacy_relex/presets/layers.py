"""Putting a config together from the files in this folder."""

from pathlib import Path
from typing import Any

from spacy.language import DEFAULT_CONFIG_PATH
from thinc.api import Config

from ..util.errors import RelexError

SECTIONS = ["paths", "system", "nlp", "components", "corpora", "training", "initialize"]


def default_config() -> Config:
    """spaCy's own defaults. Its `debug` commands need every one of them spelled out."""
    defaults = Config().from_disk(DEFAULT_CONFIG_PATH, interpolate=False)
    return Config(defaults, section_order=SECTIONS, is_interpolated=False)


def add_white_space_components(config: Config) -> None:
    """Keep white space from the components before the extractor, which ignores it by itself."""
    pipeline = config["nlp"]["pipeline"]
    if set(pipeline[:-1]) - {"mention_finder"} and "hide_white_space" not in pipeline:
        for position, name in [(0, "hide_white_space"), (-1, "restore_white_space")]:
            pipeline.insert(position, name)
            config["components"][name] = {"factory": name}


def lay_over(config: Config, *names: str) -> None:
    """Merge the named `.cfg` files of this folder into the config, in turn."""
    for name in names:
        _merge(config, read_layer(name))


def read_layer(name: str) -> Config:
    """One of the `.cfg` files of this folder."""
    return Config().from_disk(Path(__file__).with_name(f"{name}.cfg"), interpolate=False)


def add_component(config: Config, component: str, file: str) -> None:
    """Add the component that a file describes, just before the extractor."""
    if component in config["components"]:
        raise RelexError(f"The base pipeline already has a component {component!r}.")
    lay_over(config, file)
    pipeline = config["nlp"]["pipeline"]
    pipeline.insert(-2 if pipeline[-2:-1] == ["restore_white_space"] else -1, component)


def extractor(config: Config) -> dict[str, Any]:
    """The config's section for the relation extractor."""
    return config["components"]["relation_extractor"]


def reader(config: Config) -> dict[str, Any]:
    """The config's section for the training corpus."""
    return config["corpora"]["train"]


def _merge(section: dict, changes: dict) -> None:
    """Merge sections key by key, but replace a registered function's block as a whole.

    The old function's arguments would be wrong for the new one.
    """
    for key, value in changes.items():
        is_section = isinstance(value, dict) and isinstance(section.get(key), dict)
        if is_section and not any(name.startswith("@") for name in value.keys() & section[key]):
            _merge(section[key], value)
        else:
            section[key] = value

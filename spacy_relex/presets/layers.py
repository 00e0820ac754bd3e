"""Putting a config together from the files in this folder."""

from pathlib import Path
from typing import Any

from thinc.api import Config

from ..errors import RelexError

SECTIONS = ["paths", "system", "nlp", "components", "corpora", "training", "initialize"]


def lay_over(config: Config, *names: str) -> None:
    for name in names:
        _merge(
            config, Config().from_disk(Path(__file__).with_name(f"{name}.cfg"), interpolate=False)
        )


def add_component(config: Config, component: str, file: str) -> None:
    """Add the component that a file describes, just before the extractor."""
    if component in config["components"]:
        raise RelexError(f"The base pipeline already has a component {component!r}.")
    lay_over(config, file)
    config["nlp"]["pipeline"].insert(-1, component)


def extractor(config: Config) -> dict[str, Any]:
    return config["components"]["relation_extractor"]


def _merge(section: dict, changes: dict) -> None:
    """A section that names a function replaces one that names a function too."""
    for key, value in changes.items():
        is_section = isinstance(value, dict) and isinstance(section.get(key), dict)
        if is_section and not any(name.startswith("@") for name in value.keys() & section[key]):
            _merge(section[key], value)
        else:
            section[key] = value

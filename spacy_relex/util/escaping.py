"""Labels and templates in a config, whose syntax has no way to quote them.

spaCy doubles a `$` each time that it saves a config, takes `${tail}` for a variable, and cuts a key
at any of `. : =`. So those characters are saved as numeric references, such as `&#36;`.
"""

import re
from collections.abc import Callable
from typing import Any

_IN_VALUES = re.compile(r"\$|&(?=#)")
_IN_KEYS = re.compile(r"[$.:=\[\]\n]|&(?=#)|^[\s#;@]|\s$")
_REFERENCE = re.compile(r"&#(\d{1,5});")


def escape(setting: Any) -> Any:
    """A setting as it can be saved in a config."""

    def reference(char: re.Match[str]) -> str:
        return f"&#{ord(char[0])};"

    return _map_strings(
        setting,
        lambda key: _IN_KEYS.sub(reference, key),
        lambda text: _IN_VALUES.sub(reference, text),
    )


def unescape(setting: Any) -> Any:
    """The reverse of `escape`."""

    def restore(text: str) -> str:
        return _REFERENCE.sub(lambda number: chr(int(number[1])), text)

    return _map_strings(setting, restore, restore)


def _map_strings(value: Any, on_key: Callable[[str], str], on_value: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {
            on_key(str(key)): _map_strings(each, on_key, on_value) for key, each in value.items()
        }
    if isinstance(value, list | tuple):
        return [_map_strings(each, on_key, on_value) for each in value]
    return on_value(value) if isinstance(value, str) else value

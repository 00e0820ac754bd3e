"""What a component needs to know and spaCy doesn't pass to it, read from the call stack.

spaCy tells a sourced component nothing of the pipeline that it has joined, and `spacy.load` drops
an override that is an empty mapping. Only this module depends on who calls a component, and its
tests fail if spaCy changes that.
"""

import inspect
import weakref
from collections.abc import Iterator
from types import FrameType
from typing import Any

from spacy.language import Language
from spacy.util import load_model, load_model_from_init_py

#: The pipeline that made each component. As an attribute, it would be pickled with the component.
_MAKERS: weakref.WeakKeyDictionary[Any, weakref.ref[Language]] = weakref.WeakKeyDictionary()


def remember_maker(pipe: object, nlp: Language) -> None:
    """Note which pipeline has made this component."""
    _MAKERS[pipe] = weakref.ref(nlp)


def host_pipeline(pipe: object) -> Language | None:
    """The pipeline that is calling this component, or else the one that made it."""
    return calling_pipeline(pipe) or (_MAKERS[pipe]() if pipe in _MAKERS else None)


def calling_pipeline(pipe: object) -> Language | None:
    """The pipeline that is now running or saving this component, if one is."""
    for frame in _frames():
        if frame.f_code.co_qualname.startswith("Language."):
            nlp = frame.f_locals.get("self")
            if isinstance(nlp, Language) and any(each is pipe for _, each in nlp.components):
                return nlp
    return None


def emptied_settings(component: str) -> set[str]:
    """The component's settings that the running `spacy.load` was asked to set to `{}`."""
    prefix = f"components.{component}."
    return {
        path.removeprefix(prefix)
        for path, value in _load_overrides().items()
        if path.startswith(prefix) and value == {}
    }


def is_overridden(component: str, setting: str) -> bool:
    """Whether a setting comes from the caller of `spacy.load`, and not from the saved config."""
    return f"components.{component}.{setting}" in _load_overrides()


def _load_overrides() -> dict[str, Any]:
    for frame in _frames():
        if frame.f_code in (load_model.__code__, load_model_from_init_py.__code__):
            return dict(_flatten(frame.f_locals["config"]))
    return {}


def _frames() -> Iterator[FrameType]:
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        yield frame


def _flatten(config: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in config.items():
        if isinstance(value, dict) and value:
            yield from ((f"{key}.{path}", leaf) for path, leaf in _flatten(value))
        else:
            yield key, value

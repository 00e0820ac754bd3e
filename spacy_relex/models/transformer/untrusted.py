"""Checking a saved Hugging Face model, which may be a stranger's, before transformers reads it.

Some of its settings would make transformers run code from the hub, or fetch other files.
"""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ...util.errors import RelexError

#: What `from_pretrained` is told for a saved model.
OFFLINE = {"local_files_only": True, "trust_remote_code": False}
#: The files whose settings transformers acts on.
SETTINGS_FILES = ("config.json", "tokenizer_config.json")

_PLAIN_NAME = re.compile(r"\w[\w.-]*")
_UNSAFE_NAME = re.compile(r"adapter_config\.json|.*\.py", re.IGNORECASE)
_UNSAFE_KEY = re.compile(
    r".*backbone.*|trust_remote_code|quantization_config|gguf_file|transformers_weights"
    r"|(configuration|fast_tokenizer)_files"
)


def check_saved_model(folder: Path) -> Path:
    """`check_files`, for a folder. Were it missing, transformers would look for it on the hub."""
    if not (folder / "config.json").is_file():
        raise RelexError(
            f"{folder}: the saved model is missing. Copy or install the pipeline again."
        )
    paths = (path for path in folder.iterdir() if not path.name.startswith("."))
    check_files(
        {
            path.name: path.read_bytes() if path.name.lower() in SETTINGS_FILES else b""
            for path in paths
        }
    )
    return folder


def check_files(files: Mapping[str, bytes]) -> None:
    """Refuse a name that leads out of a folder, and unsafe settings. Only those need content."""
    for name, content in files.items():
        if not (isinstance(name, str) and _PLAIN_NAME.fullmatch(name)) or _UNSAFE_NAME.fullmatch(
            name
        ):
            raise _refusal(f"a file called {name!r}")
        if name.lower() in SETTINGS_FILES:
            check_settings(json.loads(content))


def check_settings(settings: Any) -> None:
    """Refuse the settings that reach beyond the model's own files."""
    for key, value in _walk(settings):
        # Any other attention is a compiled kernel, which is fetched from the hub.
        is_kernel = "attn_implementation" in key and value not in (None, "eager", "sdpa")
        is_foreign = key == "model_type" and str(value).startswith("timm")
        if is_kernel or is_foreign or (value and _UNSAFE_KEY.fullmatch(key)):
            raise _refusal(f"the setting {key} = {value!r}")


def _walk(settings: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(settings, dict):
        for key, value in settings.items():
            yield str(key), value
            yield from _walk(value)


def _refusal(what: str) -> RelexError:
    return RelexError(
        f"The saved transformer has {what}. Loading that could run its author's code, or reach "
        "outside the pipeline, so it is refused."
    )

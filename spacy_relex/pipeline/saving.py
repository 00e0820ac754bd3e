"""The files of a saved relation extractor. None of them is a pickle."""

import json
from collections.abc import Callable
from dataclasses import asdict
from typing import NamedTuple

import srsly
from safetensors import SafetensorError
from thinc.api import Model

from ..candidates.rules import RuleOverrides, Rules
from ..candidates.schema import Schema
from ..models.shim import get_shim
from ..util.errors import RelexError

FORMAT_VERSION = 1
META = "meta.json"

pack, unpack = srsly.msgpack_dumps, srsly.msgpack_loads


class SavedState(NamedTuple):
    """What is saved beside the weights.

    Attributes:
        schema: None for an untrained model.
        encoder: The fingerprint of a shared encoder.
        thresholds: Those that training has chosen.
    """

    schema: Schema | None = None
    encoder: list[float] | None = None
    thresholds: dict[str, float] | None = None


def dump(model: Model, state: SavedState) -> dict[str, bytes]:
    """The contents of each file. Settings such as the threshold live in the pipeline's config."""
    own, files = get_shim(model).dump(model)
    meta = {
        "format_version": FORMAT_VERSION,
        "schema": asdict(state.schema) if state.schema else None,
        "encoder": state.encoder,
        "thresholds": state.thresholds,
    }
    return {META: json.dumps(meta | own, indent=1).encode(), **files}


def load(
    model: Model, overrides: RuleOverrides, read: Callable[[str], bytes], origin: str
) -> SavedState:
    """Fill the model with its weights, and return the rest."""
    names_read = []

    def read_and_note(name: str) -> bytes:
        names_read.append(name)
        return read(name)

    try:
        meta = json.loads(read_and_note(META))
        if meta["format_version"] > FORMAT_VERSION:
            raise RelexError(
                f"{origin} was saved in format {meta['format_version']}, and this spacy-relex "
                f"reads up to format {FORMAT_VERSION}. Upgrade spacy-relex."
            )
        if meta["schema"] is None:
            return SavedState()
        saved = Rules(**meta["schema"].pop("rules"))
        rules = overrides.apply(saved)
        if (rules.arity, rules.spans) != (saved.arity, saved.spans):
            raise RelexError(f"{origin}: to change `arity` or `spans`, train the model again.")
        schema = Schema(**meta["schema"], rules=rules)
        state = SavedState(schema, meta["encoder"], meta.get("thresholds"))
        get_shim(model).load(model, meta, read_and_note)
    except RelexError:
        raise
    except (OSError, ValueError, KeyError, RuntimeError, SafetensorError) as error:
        raise RelexError(
            f"{origin}: {names_read[-1]} is missing, damaged or made for another config "
            f"({error}). Copy or install the pipeline again."
        ) from error
    return state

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
from ..nn.batch import Sizes
from ..util.errors import RelexError

FORMAT_VERSION = 1
META, NETWORK, TOK2VEC = "meta.json", "network.safetensors", "tok2vec.msgpack"

pack, unpack = srsly.msgpack_dumps, srsly.msgpack_loads


class SavedState(NamedTuple):
    """What is saved beside the weights. `encoder` is the fingerprint of a shared encoder."""

    schema: Schema | None = None
    encoder: list[float] | None = None


def dump(model: Model, state: SavedState) -> dict[str, bytes]:
    """The contents of each file. Settings such as the threshold live in the pipeline's config."""
    shim = get_shim(model)
    meta = {
        "format_version": FORMAT_VERSION,
        "schema": asdict(state.schema) if state.schema else None,
        "task": shim.cfg.get("task"),
        "encoder": state.encoder,
    }
    return {
        META: json.dumps(meta, indent=1).encode(),
        NETWORK: shim.weights_to_bytes(),
        TOK2VEC: model.get_ref("tok2vec").to_bytes(),
    }


def load(
    model: Model, overrides: RuleOverrides, read: Callable[[str], bytes], origin: str
) -> SavedState:
    """Fill the model with its weights, and return the rest."""
    name = META
    try:
        meta = json.loads(read(name))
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
        state = SavedState(Schema(**meta["schema"], rules=rules), meta["encoder"])
        name = NETWORK
        get_shim(model).load_weights(Sizes(*meta["task"]), read(name))
        name = TOK2VEC
        model.get_ref("tok2vec").from_bytes(read(name))
    except RelexError:
        raise
    except (OSError, ValueError, KeyError, RuntimeError, SafetensorError) as error:
        raise RelexError(
            f"{origin}: {name} is missing, damaged or made for another config ({error}). "
            "Copy or install the pipeline again."
        ) from error
    return state

"""Transformer encoders. The extra `transformers` is imported only once one is built."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

from thinc.api import Model, chain, reduce_mean

from ...util.errors import RelexError
from ...util.private import hugging_face_objects
from ..threads import fork_safe
from .passages import Passages


def require_extra() -> None:
    """Say what to install, if the extra `transformers` is missing."""
    if find_spec("spacy_transformers") is None:
        raise RelexError("This model needs a transformer: pip install 'spacy-transformers>=2,<3'")


def require_pretrained(name: str) -> None:
    """Refuse a model that is neither on this machine nor within reach."""
    require_extra()
    from transformers import AutoConfig

    try:
        AutoConfig.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise RelexError(
            f"Can't load the model {name}. Its first use needs the network, and --preset fast "
            f"needs no download. {error}"
        ) from None


def build_transformer(
    name: str,
    learn_rate_scale: float = 0.1,
    layer_decay: float = 1.0,
    bfloat16: bool = False,
    max_bytes: int = 500,
    int8: bool = False,
) -> Model:
    """A Hugging Face encoder, as a model for spacy-transformers' `transformer` component.

    Args:
        name: A model on the Hugging Face hub, or a folder.
        learn_rate_scale: The optimizer's rate is that of the fresh heads. The encoder's top layer
            learns at this share of it.
        layer_decay: Each layer learns at this share of the rate of the one above. The table of word
            pieces stays frozen.
        bfloat16: Predict in bfloat16. Training uses it wherever the hardware has it, on weights in
            float32.
        max_bytes: A Doc is read in passages of whole sentences, up to this size in UTF-8. A passage
            grows to hold each candidate's window, up to the encoder's limit in word pieces, so
            nothing is truncated. Passages overlap where windows do.
        int8: Predict with 8-bit products on an x86 CPU, as `spacy-relex optimize` sets it.
            There it goes before `bfloat16`.
    """
    require_extra()
    from spacy_transformers.layers import TransformerModel

    from .shim import EncoderShim

    # With `split_special_tokens`, a "</s>" in a text stays text.
    tokenizer = {"padding_side": "right", "split_special_tokens": True, "trust_remote_code": False}
    # A checkpoint that was saved in half precision would otherwise load, and train, in that.
    settings = {"dtype": "float32", "trust_remote_code": False}
    model = TransformerModel(name, list, tokenizer, settings)
    model.init = partial(_initialize, model.init)
    shims = model.layers[0].shims
    shims[0] = EncoderShim(
        hugging_face_objects(shims[0]),
        learn_rate_scale=learn_rate_scale,
        layer_decay=layer_decay,
        bfloat16=bfloat16,
        int8=int8,
    )
    model.attrs["get_spans"] = Passages(shims[0], max_bytes)
    model.attrs["replace_listener_cfg"] = _own_copy
    return model


def build_tok2vec(transformer: Model, mark_spans: bool | None = False) -> Model:
    """A transformer inside the model that uses it. A token's vector is the mean of its pieces'.

    Args:
        transformer: A `TransformerModel`.
        mark_spans: Have it read the text with brackets around every span, still in one pass. With
            null, it does so in texts with a single tuple, if the training texts are such.
    """
    from spacy_transformers.layers import split_trf_batch, trfs2arrays

    model: Model = chain(chain(transformer, split_trf_batch()), trfs2arrays(reduce_mean(), 1.0))
    model.attrs["mark_spans"] = mark_spans
    return model


@fork_safe()
def _initialize(init: Callable, model: Model, X: Any = None, Y: Any = None) -> None:
    try:
        init(model, X=X, Y=Y)
    except RelexError:
        raise
    except (OSError, ValueError) as error:
        raise RelexError(f"Can't load the transformer {model.attrs['name']}: {error}") from None


def _own_copy(transformer: dict[str, Any], listener: dict[str, Any]) -> dict[str, Any]:
    return {"@architectures": "spacy-relex.TransformerTok2Vec.v1", "transformer": transformer}

"""Transformer encoders. Only the modules inside this package need the extra `transformers`."""

from importlib.util import find_spec
from typing import Any

from thinc.api import Model, chain, reduce_mean

from ..errors import RelexError
from .passages import Passages


def require_extra() -> None:
    if find_spec("spacy_transformers") is None:
        raise RelexError("This model needs a transformer: pip install 'spacy-relex[transformers]'")


def build_transformer(
    name: str,
    learn_rate_scale: float = 0.1,
    layer_decay: float = 1.0,
    bfloat16: bool = False,
    max_bytes: int = 500,
) -> Model:
    """`spacy-relex.TransformerModel.v1`, the model of spacy-transformers' component.

    name: A model on the Hugging Face hub, or a folder.
    learn_rate_scale: The share of the optimizer's rate at which the top layer learns.
    layer_decay: Each layer learns at this share of the rate of the one above it.
    bfloat16: Predict in bfloat16. Training uses it wherever the processor has it.
    max_bytes: The most text in one pass, in UTF-8. No tokenizer makes more pieces than bytes.
    """
    require_extra()
    from spacy_transformers.layers import TransformerModel

    from .shim import EncoderShim

    model = TransformerModel(name, Passages(max_bytes), {"padding_side": "right"}, {})
    shims = model.layers[0].shims
    shims[0] = EncoderShim(shims[0]._hfmodel, learn_rate_scale, layer_decay, bfloat16)
    model.attrs["replace_listener_cfg"] = _own_copy
    return model


def build_tok2vec(transformer: Model) -> Model:
    """`spacy-relex.TransformerTok2Vec.v1`: a transformer inside the model that uses it.

    A token's vector is the mean of its pieces'. The layers nest as `replace_listeners` nests them.
    """
    from spacy_transformers.layers import split_trf_batch, trfs2arrays

    return chain(chain(transformer, split_trf_batch()), trfs2arrays(reduce_mean(), 1.0))


def _own_copy(transformer: dict[str, Any], listener: dict[str, Any]) -> dict[str, Any]:
    return {"@architectures": "spacy-relex.TransformerTok2Vec.v1", "transformer": transformer}

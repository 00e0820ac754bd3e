"""Adding a recogniser that trains beside the extractor."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from thinc.api import Config

from ..corpus.files import read_docs
from ..doc.spans import places_of_spans
from .layers import add_component, extractor, read_layer

#: spaCy's recognisers sum their loss over a batch, and the extractor takes the mean. Unscaled,
#: their gradient would drown the extractor's in a shared encoder.
GRAD_FACTOR = 0.01
#: `ner` can't find a span inside another. It sets `doc.ents`, which other components read, so
#: it is worth losing up to this share of the spans.
FEW_OVERLAPS = 0.03
#: On a transformer that it shares, `ner` also learns such a corpus's spans far more slowly.
FEW_OVERLAPS_IF_SHARED = 0.01
#: Beside an entailment model a recogniser gets few steps, so its encoder is small and learns fast.
QUICK_ENCODER, QUICK_ENCODER_SCALE = "distilbert/distilroberta-base", 0.05


def add_recogniser(config: Config, corpus: Path | None) -> None:
    """Add `ner`, or `span_tagger` if many of the corpus's spans overlap.

    A transformer is shared with the extractor. Beside an entailment model, the recogniser gets one
    of its own, as it does beside the compact model if the extra is installed. Otherwise it has its
    own small CNN. With an encoder of its own, the extractor can be sourced into another pipeline.
    """
    docs = list(read_docs(corpus, spacy.blank(config["nlp"]["lang"]))) if corpus else []
    lengths = [end - start for doc in docs for start, end in places_of_spans(doc)]
    n_flat = sum(len(doc.ents) for doc in docs)
    model = extractor(config)["model"]
    is_shared = "transformer" in model.get("tok2vec", ())
    few_overlaps = FEW_OVERLAPS_IF_SHARED if is_shared else FEW_OVERLAPS
    name = "span_tagger" if n_flat < (1 - few_overlaps) * len(lengths) else "ner"
    listener = None
    is_compact = model["@architectures"] == "spacy-relex.Compact.v1"
    keeps_cnn = model["@architectures"] == "spacy-relex.Document.v1" or (
        is_compact and find_spec("spacy_transformers") is None
    )
    if "tok2vec" not in model and not keeps_cnn:
        name = "entity_tagger" if name == "ner" else name
        config["paths"]["transformer"] = QUICK_ENCODER
        tok2vec = extractor(read_layer("transformer"))["model"]["tok2vec"]
        tok2vec["transformer"]["learn_rate_scale"] = QUICK_ENCODER_SCALE
        listener = _add_transformer(config, tok2vec)
    elif is_shared:
        model["tok2vec"] = _add_transformer(config, model["tok2vec"])
        listener = model["tok2vec"] | {"grad_factor": GRAD_FACTOR}
    add_component(config, name, name)
    recogniser = config["components"][name]
    if name == "span_tagger":
        recogniser["model"]["max_size"] = int(np.quantile(lengths, 0.99, method="higher"))
    if listener:
        recogniser["model"]["tok2vec"] = listener
        if name == "ner":
            recogniser["model"]["hidden_width"] = 128
    else:
        has_vectors = "tok2vec" in model and model["tok2vec"]["include_static_vectors"]
        recogniser["model"]["tok2vec"]["pretrained_vectors"] = has_vectors


def _add_transformer(config: Config, tok2vec: dict[str, Any]) -> dict[str, Any]:
    """Make a component of the transformer in this block, and return a listener's block."""
    add_component(config, "transformer", "shared")
    config["components"]["transformer"]["model"] = tok2vec["transformer"]
    return {
        "@architectures": "spacy-transformers.TransformerListener.v1",
        "upstream": "transformer",
        "grad_factor": 1.0,
        "pooling": {"@layers": "reduce_mean.v1"},
    }

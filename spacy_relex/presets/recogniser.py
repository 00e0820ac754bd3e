"""Adding a recogniser that trains beside the extractor."""

from pathlib import Path

import numpy as np
import spacy
from thinc.api import Config

from ..corpus.files import read_docs
from ..doc.spans import OVERLAPPING, gold_spans
from .layers import add_component, extractor

#: spaCy's recognisers sum their loss over a batch, and the extractor takes the mean. Unscaled,
#: their gradient would drown the extractor's in a shared encoder.
GRAD_FACTOR = 0.01


def add_recogniser(config: Config, corpus: Path | None) -> None:
    """Add `ner`, or a span categoriser if the corpus's spans overlap.

    A transformer is shared with the extractor. The other presets' encoders only look words up, so
    there the recogniser has its own, and the extractor can be sourced into another pipeline.
    """
    docs = list(read_docs(corpus, spacy.blank(config["nlp"]["lang"]))) if corpus else []
    name = "spancat" if any(OVERLAPPING in doc.spans for doc in docs) else "ner"
    own = extractor(config)["model"]["tok2vec"]
    if "transformer" in own:
        add_component(config, "transformer", "shared")
        config["components"]["transformer"]["model"] = own["transformer"]
    add_component(config, name, name)
    recogniser = config["components"][name]
    if name == "spancat":
        lengths = [len(span) for doc in docs for span in gold_spans(doc)]
        recogniser["suggester"]["max_size"] = int(np.quantile(lengths, 0.99, method="higher"))
    if "transformer" in own:
        listener = extractor(config)["model"]["tok2vec"]
        recogniser["model"]["tok2vec"] = listener | {"grad_factor": GRAD_FACTOR}
        if name == "ner":
            recogniser["model"]["hidden_width"] = 128
    else:
        recogniser["model"]["tok2vec"]["pretrained_vectors"] = own["include_static_vectors"]

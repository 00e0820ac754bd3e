"""Reading a small BERT from the Hugging Face hub or a folder, without `transformers`."""

import json
from pathlib import Path
from typing import NamedTuple

import safetensors.torch
import torch
from torch import Tensor

from ...nn.bert import BertSizes
from ...util.errors import RelexError

#: The parts of a layer, by our names and by Hugging Face's.
LAYER_PARTS = {
    "attention_output": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "inner": "intermediate.dense",
    "output": "output.dense",
    "output_norm": "output.LayerNorm",
}


class Pretrained(NamedTuple):
    """An encoder's shape, its word pieces, and the `state_dict` of a `Bert`."""

    sizes: BertSizes
    vocabulary: list[str]
    weights: dict[str, Tensor]


def read_pretrained(name: str, n_layers: int | None) -> Pretrained:
    """The embeddings and the lowest `n_layers` layers, or all, of a BERT for lower-case text."""
    try:
        config = json.loads(_fetch(name, "config.json").read_bytes())
        saved = safetensors.torch.load_file(_fetch(name, "model.safetensors"))
        vocabulary = _fetch(name, "vocab.txt").read_text("utf-8").removesuffix("\n").split("\n")
    except (OSError, ValueError) as error:
        raise RelexError(f"Can't load the model {name}: {error}") from None
    if config.get("model_type") != "bert" or "The" in vocabulary:
        raise RelexError(f"{name} is no BERT for lower-case text. Use the preset transformer.")
    sizes = BertSizes(
        n_pieces=config["vocab_size"],
        n_positions=config["max_position_embeddings"],
        n_layers=n_layers or config["num_hidden_layers"],
        n_heads=config["num_attention_heads"],
        width=config["hidden_size"],
        inner_width=config["intermediate_size"],
    )
    saved = {key.removeprefix("bert."): value.float() for key, value in saved.items()}
    return Pretrained(sizes, vocabulary, _rename(saved, sizes.n_layers))


def _fetch(name: str, file: str) -> Path:
    from huggingface_hub import hf_hub_download

    return Path(name, file) if Path(name).is_dir() else Path(hf_hub_download(name, file))


def _rename(saved: dict[str, Tensor], n_layers: int) -> dict[str, Tensor]:
    # All text is in BERT's first segment, so that segment's vector is part of every position's.
    segment = saved["embeddings.token_type_embeddings.weight"][0]
    weights = {
        "pieces": saved["embeddings.word_embeddings.weight"],
        "positions": saved["embeddings.position_embeddings.weight"] + segment,
    }
    for kind in ("weight", "bias"):
        weights[f"norm.{kind}"] = saved[f"embeddings.LayerNorm.{kind}"]
        for number in range(n_layers):
            ours, theirs = f"layers.{number}", f"encoder.layer.{number}"
            roles = ("query", "key", "value")
            parts = [saved[f"{theirs}.attention.self.{role}.{kind}"] for role in roles]
            weights[f"{ours}.query_key_value.{kind}"] = torch.cat(parts)
            for our_part, their_part in LAYER_PARTS.items():
                weights[f"{ours}.{our_part}.{kind}"] = saved[f"{theirs}.{their_part}.{kind}"]
    return weights

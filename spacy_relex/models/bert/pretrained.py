"""Reading a BERT or a RoBERTa from the Hugging Face hub or a folder, without `transformers`."""

import json
import pickle
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import safetensors.torch
import torch
from tokenizers import BertWordPieceTokenizer
from torch import Tensor

from ...nn.bert import Bert, BertSizes
from ...util.errors import RelexError
from .pieces import WordPieces

#: The architectures that are BERT's, each with the number of positions that it leaves unused.
UNUSED_POSITIONS = {"bert": 0, "roberta": 2, "xlm-roberta": 2, "camembert": 2}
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
    pieces: WordPieces
    weights: dict[str, Tensor]


def read_pretrained(name: str, count_layers: Callable[[int], int] = int) -> Pretrained:
    """A pretrained model. Given its number of layers, `count_layers` says how many to keep."""
    try:
        config = json.loads(_fetch(name, "config.json").read_bytes())
        if config.get("model_type") not in UNUSED_POSITIONS:
            raise ValueError("it is no BERT or RoBERTa. The preset transformer takes any encoder.")
        saved = _read_weights(_fetch(name, "model.safetensors", "pytorch_model.bin"))
        pieces = _read_pieces(_fetch(name, "tokenizer.json", "vocab.txt"))
    except (OSError, ValueError, pickle.UnpicklingError) as error:
        raise RelexError(f"Can't load the model {name}: {error}") from None
    sizes = _read_sizes(config)
    sizes = sizes._replace(n_layers=min(count_layers(sizes.n_layers), sizes.n_layers))
    return Pretrained(sizes, pieces, _rename(saved, sizes))


def is_plain_bert(config: dict[str, Any]) -> bool:
    """Whether a `Bert` computes the same as the Hugging Face model with this config."""
    return (
        config.get("model_type") in UNUSED_POSITIONS
        and config.get("hidden_act") == "gelu"
        and not config.get("is_decoder")
    )


def as_bert(model: Any) -> Bert:
    """A loaded Hugging Face encoder as a `Bert`, which shares most of its weights."""
    sizes = _read_sizes(model.config.to_dict())
    with torch.device("meta"):
        bert = Bert(sizes)
    bert.load_state_dict(_rename(model.state_dict(), sizes), assign=True)
    return bert


def _read_sizes(config: dict[str, Any]) -> BertSizes:
    return BertSizes(
        n_pieces=config["vocab_size"],
        n_positions=config["max_position_embeddings"] - UNUSED_POSITIONS[config["model_type"]],
        n_layers=config["num_hidden_layers"],
        n_heads=config["num_attention_heads"],
        width=config["hidden_size"],
        inner_width=config["intermediate_size"],
        norm_epsilon=config.get("layer_norm_eps", 1e-12),
    )


def _fetch(name: str, *files: str) -> Path:
    """The first of these files that the model has."""
    from huggingface_hub import hf_hub_download

    problems = []
    for file in files:
        try:
            if Path(name).is_dir():
                Path(name, file).stat()
                return Path(name, file)
            return Path(hf_hub_download(name, file))
        except OSError as error:
            problems.append(error)
    raise problems[0]


def _read_weights(path: Path) -> dict[str, Tensor]:
    """With `weights_only`, a pickle can't run code. Older models call a norm's weight gamma."""
    if path.suffix == ".bin":
        saved = torch.load(path, map_location="cpu", weights_only=True)
    else:
        saved = safetensors.torch.load_file(path)
    names = (re.sub(r"^(bert|roberta)\.", "", name) for name in saved)
    names = (name.replace(".gamma", ".weight").replace(".beta", ".bias") for name in names)
    return {name: weight.float() for name, weight in zip(names, saved.values(), strict=True)}


def _read_pieces(path: Path) -> WordPieces:
    text = path.read_text("utf-8")
    if path.suffix == ".json":
        return WordPieces(text)
    is_cased = "The" in text.split("\n")
    return WordPieces(BertWordPieceTokenizer(str(path), lowercase=not is_cased).to_str())


def _rename(saved: dict[str, Tensor], sizes: BertSizes) -> dict[str, Tensor]:
    # All text is in BERT's first segment, so that segment's vector is part of every position's.
    segment = saved["embeddings.token_type_embeddings.weight"][0]
    weights = {
        "pieces": saved["embeddings.word_embeddings.weight"],
        "positions": saved["embeddings.position_embeddings.weight"][-sizes.n_positions :] + segment,
    }
    for kind in ("weight", "bias"):
        weights[f"norm.{kind}"] = saved[f"embeddings.LayerNorm.{kind}"]
        for number in range(sizes.n_layers):
            ours, theirs = f"layers.{number}", f"encoder.layer.{number}"
            roles = ("query", "key", "value")
            parts = [saved[f"{theirs}.attention.self.{role}.{kind}"] for role in roles]
            weights[f"{ours}.query_key_value.{kind}"] = torch.cat(parts)
            for our_part, their_part in LAYER_PARTS.items():
                weights[f"{ours}.{our_part}.{kind}"] = saved[f"{theirs}.{their_part}.{kind}"]
    return weights

"""Fine-tuning a pretrained encoder more gently than the fresh layers beside it."""

from typing import Any

import torch
from thinc.api import Optimizer


class LayerwiseAdamW:
    """Steps a Hugging Face model with the settings of thinc's optimizer, at a rate for each layer.

    thinc's optimizer has one rate for all weights, and its step takes as long as the encoder's
    two passes. So torch's fused AdamW takes the step.

    Args:
        learn_rate_scale: The top layer learns at this share of the optimizer's rate.
        layer_decay: Each layer learns at this share of the rate of the one above.
    """

    def __init__(self, learn_rate_scale: float, layer_decay: float) -> None:
        self.learn_rate_scale = learn_rate_scale
        self.layer_decay = layer_decay
        self._adam: torch.optim.AdamW | None = None

    def step(self, model: torch.nn.Module, optimizer: Optimizer) -> None:
        """Apply the model's gradients, and clear them."""
        self._adam = self._adam or torch.optim.AdamW(_layers(model), fused=True)
        for depth, layer in enumerate(self._adam.param_groups):
            layer.update(
                lr=optimizer.learn_rate * self.learn_rate_scale * self.layer_decay**depth,
                betas=(optimizer.b1, optimizer.b2),
                eps=optimizer.eps,
                weight_decay=optimizer.L2,
            )
        if optimizer.grad_clip:
            torch.nn.utils.clip_grad_norm_(model.parameters(), optimizer.grad_clip)
        self._adam.step()
        self._adam.zero_grad()

    def reset(self) -> None:
        """Forget the weights that it has stepped, once the model has been replaced."""
        self._adam = None


def freeze_lower_layers(model: Any, share: float) -> None:
    """Stop the gradient of a Hugging Face model's embeddings, and of this share of its layers."""
    weights = [(_layer_number(name), each) for name, each in model.base_model.named_parameters()]
    n_frozen = int(share * (1 + max(number or 0 for number, _ in weights)))
    for number, weight in weights:
        weight.requires_grad_(number is not None and number >= n_frozen)


def _layer_number(name: str) -> int | None:
    """A weight's layer is told by the first number in its name."""
    return next((int(part) for part in name.split(".") if part.isdigit()), None)


def _layers(model: torch.nn.Module) -> list[dict[str, Any]]:
    """The weights by layer, from the top. One without a layer joins the one before it."""
    layers: dict[int, list] = {}
    number = 0
    for name, weight in model.named_parameters():
        number = own if (own := _layer_number(name)) is not None else number
        layers.setdefault(number, []).append(weight)
    return [{"params": weights} for weights in reversed(layers.values())]

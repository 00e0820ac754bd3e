"""The frozen part of an encoder, whose output training needs to compute only once."""

import torch
from torch import Tensor

from ..bert import Bert

#: Training remembers up to this many bytes: MiniLM's states for about 5,000 abstracts.
MAX_BYTES = 2**30


class LowerLayers:
    """Freezes an encoder's embeddings and its lowest `n_layers` layers, and runs them."""

    def __init__(self, encoder: Bert, n_layers: int) -> None:
        self.encoder, self.n_layers = encoder, n_layers
        encoder.requires_grad_(False)
        encoder.layers[n_layers:].requires_grad_(True)
        self._states: dict[tuple[int, ...], Tensor] = {}
        self._n_bytes = 0

    def __getstate__(self) -> dict:
        # A pipeline is pickled for each worker, which has no use for the training texts' states.
        return self.__dict__ | {"_states": {}, "_n_bytes": 0}

    def __call__(self, ids: Tensor, passes: Tensor, *, remember: bool) -> Tensor:
        """The states of the pieces (pieces,) in the passes (passes, 2). -> (pieces, width)"""
        if not remember:
            return self._run(ids, passes)
        return torch.cat([self._recall(ids[start:end]) for start, end in passes.tolist()]).float()

    def _run(self, ids: Tensor, passes: Tensor) -> Tensor:
        embedded = self.encoder.embed(ids, 0.0, passes)
        return self.encoder.run_layers(embedded, passes, slice(self.n_layers))

    def _recall(self, ids: Tensor) -> Tensor:
        if (states := self._states.get(key := tuple(ids.tolist()))) is None:
            states = self._run(ids, ids.new_tensor([[0, len(ids)]])).half()
            if self._n_bytes < MAX_BYTES:
                self._states[key] = states
                self._n_bytes += states.nbytes
        return states

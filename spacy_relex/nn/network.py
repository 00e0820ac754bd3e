"""The two base classes of the torch side: a whole predictor, and a network inside one."""

from torch import Tensor, nn

from .batch import Batch, Gold, Prediction


class Predictor(nn.Module):
    """The torch side of a model: everything above the token vectors (tokens, token_width)."""

    needs_parse = False
    #: Whether it needs `batch.heads` in training, even if not in prediction.
    learns_from_parse = False
    pairs_only = False
    multi_label = False

    def loss(self, tokens: Tensor, batch: Batch, gold: Gold) -> Tensor:
        """The batch's loss, as a scalar."""
        raise NotImplementedError

    def predict(self, tokens: Tensor, batch: Batch) -> Prediction:
        """The batch's scores and predicted classes."""
        raise NotImplementedError


class Network(nn.Module):
    """A torch module that turns token vectors and candidates into one vector for each candidate.

    Attributes:
        output_width: The size of that vector.
        needs_parse: Set this to get `batch.heads`.
        learns_from_parse: Set this to get them in training alone.
        pairs_only: Set this to refuse relations of more than two arguments.

    Example:
        >>> class Arguments(Network):
        ...     def __init__(self, *, token_width, arity):
        ...         super().__init__()
        ...         self.output_width = arity * token_width
        ...
        ...     def forward(self, tokens, batch, class_vectors):
        ...         return pool_ranges(tokens, batch.arg_ranges).flatten(1)
        >>> Arguments(token_width=8, arity=2).output_width
        16
    """

    output_width: int
    needs_parse = False
    learns_from_parse = False
    pairs_only = False

    def forward(self, tokens: Tensor, batch: Batch, class_vectors: Tensor) -> Tensor:
        """The candidates' features. (tokens, token_width) -> (candidates, output_width)

        `class_vectors` (classes, output_width) belong to the objective. Most networks ignore them.
        """
        raise NotImplementedError

    def take_side_loss(self) -> Tensor | float:
        """A loss of its own, from the passes since the last call, to add to the objective's."""
        return 0.0

"""The registered builders of models and objectives. `docs/models.md` explains their settings."""

from collections.abc import Callable
from functools import partial
from typing import Any

from thinc.api import Model, Ops

from .bridge import wrap
from .errors import RelexError
from .nn.aggcn import AGGCN, Graph, GraphEncoder
from .nn.attention_cnn import AttentionCNN, Fusion
from .nn.batch import Network
from .nn.classifier import Classifier
from .nn.cnn import CNN, MakeConvolution
from .nn.convolution import Activation, SplitConvolution
from .nn.joint import JointClassifier
from .nn.objectives import Distance, Objective, Ranking, Sigmoid, Softmax
from .nn.pcnn import PCNN
from .nn.span_pair import SpanPair

MakeObjective = Callable[..., Objective]


def softmax() -> MakeObjective:
    return Softmax


def sigmoid() -> MakeObjective:
    return Sigmoid


def ranking(
    scale: float = 2.0, positive_margin: float = 2.5, negative_margin: float = 0.5
) -> MakeObjective:
    return partial(
        Ranking, scale=scale, positive_margin=positive_margin, negative_margin=negative_margin
    )


def distance(margin: float = 1.0) -> MakeObjective:
    return partial(Distance, margin=margin)


def convolution(
    n_filters: int = 256,
    widths: list[int] = [3],  # noqa: B006
    position_width: int = 16,
    max_distance: int = 30,
    path_width: int = 0,
    activation: Activation = "tanh",
) -> MakeConvolution:
    if not widths or min(n_filters, *widths, position_width, max_distance) < 1:
        raise RelexError(f"A convolution's sizes must be positive: {locals()}")
    return partial(SplitConvolution, **locals())


def build_cnn(
    tok2vec: Model,
    convolution: MakeConvolution | None = None,
    objective: MakeObjective | None = None,
    type_width: int = 16,
    hidden_width: int = 100,
    lexical_features: bool = True,
) -> Model:
    network = partial(CNN, hidden_width=hidden_width, lexical_features=lexical_features)
    return _convolutional(tok2vec, network, convolution, objective or Softmax, type_width)


def build_crcnn(
    tok2vec: Model,
    convolution: MakeConvolution | None = None,
    objective: MakeObjective | None = None,
    type_width: int = 16,
) -> Model:
    return _convolutional(tok2vec, CNN, convolution, objective or Ranking, type_width)


def build_pcnn(
    tok2vec: Model,
    convolution: MakeConvolution | None = None,
    objective: MakeObjective | None = None,
    type_width: int = 16,
) -> Model:
    return _convolutional(tok2vec, PCNN, convolution, objective or Softmax, type_width)


def build_attention_cnn(
    tok2vec: Model,
    convolution: MakeConvolution | None = None,
    objective: MakeObjective | None = None,
    type_width: int = 16,
    input_attention: Fusion | None = "mean",
    attentive_pooling: bool = True,
) -> Model:
    network = partial(
        AttentionCNN, input_attention=input_attention, attentive_pooling=attentive_pooling
    )
    return _convolutional(tok2vec, network, convolution, objective or Distance, type_width)


def build_aggcn(
    tok2vec: Model,
    objective: MakeObjective | None = None,
    type_width: int = 16,
    width: int = 128,
    n_blocks: int = 2,
    n_heads: int = 3,
    sublayers: list[int] = [2, 4],  # noqa: B006
    dense: bool = True,
    lstm: bool = True,
    graph: Graph = "tree",
    path_pooling: bool = True,
) -> Model:
    if (
        not sublayers
        or any(n < 1 or width % n for n in [2, *sublayers])
        or not 0 <= n_heads <= width
    ):
        raise RelexError(
            f"AGGCN's width, {width}, must be even and a multiple of each of {sublayers}."
        )
    encoder = partial(
        GraphEncoder,
        n_blocks=n_blocks,
        n_heads=n_heads,
        sublayers=sublayers,
        dense=dense,
        lstm=lstm,
    )
    network = partial(AGGCN, encoder=encoder, width=width, graph=graph, path_pooling=path_pooling)
    return _classifier(tok2vec, network, objective or Ranking, type_width)


def build_span_pair(
    tok2vec: Model,
    objective: MakeObjective | None = None,
    type_width: int = 32,
    hidden_width: int = 512,
) -> Model:
    network = partial(SpanPair, hidden_width=hidden_width)
    return _classifier(tok2vec, network, objective or Sigmoid, type_width)


def build_joint_crf(
    tok2vec: Model,
    argument_filters: int = 128,
    context_filters: int = 64,
    k: int = 3,
    hidden_width: int = 128,
    gap_features: bool = True,
    crf: bool = True,
) -> Model:
    settings = {name: value for name, value in locals().items() if name != "tok2vec"}
    return wrap(tok2vec, partial(JointClassifier, **settings), predicts_types=True)


def no_span_first() -> Callable:
    """A span categoriser's first bias, in favour of its last class, "no span".

    With equal scores it would accept every span, and flood the extractor with candidates.
    """
    return _favour_last


def _favour_last(ops: Ops, shape: tuple[int]) -> Any:
    return ops.asarray1f([0.0] * (shape[0] - 1) + [4.0])


def _convolutional(
    tok2vec: Model,
    network: Callable[..., Network],
    make_convolution: MakeConvolution | None,
    objective: MakeObjective,
    type_width: int,
) -> Model:
    network = partial(network, convolution=make_convolution or convolution())
    return _classifier(tok2vec, network, objective, type_width)


def _classifier(
    tok2vec: Model, network: Callable[..., Network], objective: MakeObjective, type_width: int
) -> Model:
    classifier = partial(Classifier, network=network, objective=objective, type_width=type_width)
    return wrap(tok2vec, classifier)

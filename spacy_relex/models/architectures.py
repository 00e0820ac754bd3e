"""The registered builders of models and objectives."""

from collections.abc import Callable
from functools import partial
from typing import Any

from thinc.api import Model, Ops

from ..nn.aggcn import AGGCN, Graph, GraphEncoder
from ..nn.attention_cnn import AttentionCNN, Fusion
from ..nn.classifier import Classifier
from ..nn.cnn import CNN, MakeConvolution
from ..nn.convolution import Activation, SplitConvolution
from ..nn.joint import JointClassifier
from ..nn.network import Network
from ..nn.objectives import Distance, Objective, Ranking, Sigmoid, Softmax
from ..nn.pcnn import PCNN
from ..nn.span_pair import SpanPair
from ..util.errors import RelexError
from .wrapper import wrap

MakeObjective = Callable[..., Objective]


def default_objective() -> None:
    """Leaves the choice to the architecture, as a missing block does, but can be overridden."""


def softmax() -> MakeObjective:
    """Cross-entropy. It accepts the most probable class, so a pair gets one label at most."""
    return Softmax


def sigmoid() -> MakeObjective:
    """A binary cross-entropy for each class. It accepts every probability above 0.5."""
    return Sigmoid


def ranking(
    scale: float = 2.0, positive_margin: float = 2.5, negative_margin: float = 0.5
) -> MakeObjective:
    """CR-CNN's ranking loss. It accepts every positive logit, which is a score above 0.5.

    "No relation" has no class vector, and a pair may get several labels.

    Args:
        scale: Multiplies the logits in the loss.
        positive_margin: A true class's logit is pushed above this.
        negative_margin: The best wrong class's logit is pushed below minus this.
    """
    return partial(
        Ranking, scale=scale, positive_margin=positive_margin, negative_margin=negative_margin
    )


def distance(margin: float = 1.0) -> MakeObjective:
    """The loss of Wang et al. (2016). It accepts the nearest class vector, so one label at most.

    Args:
        margin: How much nearer the true class's vector must be than any other.
    """
    return partial(Distance, margin=margin)


def convolution(
    n_filters: int = 256,
    widths: list[int] = [3],  # noqa: B006
    position_width: int = 16,
    max_distance: int = 30,
    path_width: int = 0,
    activation: Activation = "tanh",
) -> MakeConvolution:
    """The convolution of `CNN`, `CRCNN`, `PCNN` and `AttentionCNN`.

    Args:
        n_filters: The number of filters of each width.
        widths: How many tokens each kind of filter reads.
        position_width: The size of the embedded distance from a token to each argument.
        max_distance: That distance is clipped to this.
        path_width: The size of a token's embedded place on the dependency path between the
            arguments. 0 needs no parse.
        activation: Applied after the pooling.
    """
    if not widths or min(n_filters, *widths, position_width, max_distance) < 1:
        raise RelexError(
            f"A convolution's sizes must be positive, not {n_filters=}, {widths=}, "
            f"{position_width=}, {max_distance=}."
        )
    return partial(
        SplitConvolution,
        n_filters=n_filters,
        widths=widths,
        position_width=position_width,
        max_distance=max_distance,
        path_width=path_width,
        activation=activation,
    )


def build_cnn(
    tok2vec: Model,
    convolution: MakeConvolution | None = None,
    objective: MakeObjective | None = None,
    type_width: int = 16,
    hidden_width: int = 100,
    lexical_features: bool = True,
) -> Model:
    """The CNN of Zeng et al. (2014), for pairs.

    Args:
        tok2vec: Any spaCy token encoder or listener.
        convolution: By default `Convolution` with its own defaults.
        objective: By default `Softmax`.
        type_width: The size of the vector that tells each token the types of the spans it lies in.
        hidden_width: The size of a dense layer after the pooling, or 0 for none.
        lexical_features: Add the vectors of both arguments and of their neighbours.
    """
    network = partial(CNN, hidden_width=hidden_width, lexical_features=lexical_features)
    return _convolutional(tok2vec, network, convolution, objective or Softmax, type_width)


def build_crcnn(
    tok2vec: Model,
    convolution: MakeConvolution | None = None,
    objective: MakeObjective | None = None,
    type_width: int = 16,
) -> Model:
    """CR-CNN (dos Santos et al. 2015), for pairs: `CNN` with nothing after the pooling.

    The settings are those of `CNN`. The default objective is `Ranking`.
    """
    return _convolutional(tok2vec, CNN, convolution, objective or Ranking, type_width)


def build_pcnn(
    tok2vec: Model,
    convolution: MakeConvolution | None = None,
    objective: MakeObjective | None = None,
    type_width: int = 16,
) -> Model:
    """The piecewise CNN of Zeng et al. (2015), for pairs.

    It pools the tokens before, between and after the arguments apart. The settings are those of
    `CNN`.
    """
    return _convolutional(tok2vec, PCNN, convolution, objective or Softmax, type_width)


def build_attention_cnn(
    tok2vec: Model,
    convolution: MakeConvolution | None = None,
    objective: MakeObjective | None = None,
    type_width: int = 16,
    input_attention: Fusion | None = "mean",
    attentive_pooling: bool = True,
    path_attention: bool = False,
    path_supervision: float = 5.0,
) -> Model:
    """The multi-level attention CNN of Wang et al. (2016), for pairs.

    The other settings are those of `CNN`. The default objective is `Distance`.

    Args:
        input_attention: How the attention to the two arguments is fused, or null for none.
        attentive_pooling: Add attention to the classes to the plain maximum.
        path_attention: Weight each token by how likely it is to lie on the dependency path between
            the arguments. Prediction needs no parse for that.
        path_supervision: How strongly that attention is held to the true path. Above 0, the
            training texts need a parse.
    """
    network = partial(
        AttentionCNN,
        input_attention=input_attention,
        attentive_pooling=attentive_pooling,
        path_attention=path_attention,
        path_supervision=path_supervision,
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
    """The attention-guided graph convolutional network of Guo et al. (2019), for any arity.

    `tok2vec` and `type_width` are those of `CNN`. The default objective is `Ranking`. With `dense`,
    `lstm` and attention off, it is a plain GCN.

    Args:
        width: The size of a node. It must be even, and a multiple of each of `sublayers`.
        n_blocks: The number of blocks. The first runs on the graph, and later ones on attention.
        n_heads: The attention heads of each block after the first. With 0, all run on the graph.
        sublayers: The number of sublayers in each group of a block.
        dense: Let each sublayer read all earlier ones of its group.
        lstm: Run a BiLSTM first.
        graph: The dependency "tree", or a "chain" of neighbouring tokens, which needs no parse.
        path_pooling: Also take the maximum over the paths, and that over the words, between the
            arguments.
    """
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
    return build_classifier(tok2vec, network, objective or Ranking, type_width)


def build_span_pair(
    tok2vec: Model,
    objective: MakeObjective | None = None,
    type_width: int = 32,
    hidden_width: int = 512,
) -> Model:
    """A small head for an encoder that has read the context, such as a transformer.

    It is one layer over the maximum of each argument, that of the tokens between them, and their
    distance, and takes any arity. `tok2vec` and `type_width` are those of `CNN`. The default
    objective is `Softmax` if each training text has one tuple with one label at most, and otherwise
    `Sigmoid`.

    Args:
        hidden_width: The size of that layer.
    """
    network = partial(SpanPair, hidden_width=hidden_width)
    return build_classifier(tok2vec, network, objective, type_width)


def build_joint_crf(
    tok2vec: Model,
    argument_filters: int = 128,
    context_filters: int = 64,
    k: int = 3,
    hidden_width: int = 128,
    gap_features: bool = True,
    crf: bool = True,
    lstm_width: int = 0,
) -> Model:
    """The model of Adel and Schuetze (2017), which predicts entity types and relations together.

    It takes only pairs, gives each one label, and can't train on bags.

    Args:
        tok2vec: Any spaCy token encoder or listener.
        argument_filters: The number of filters, of width 2, over a span.
        context_filters: The number of filters, of width 3, over the text on each side of it.
        k: How many values of each filter the pooling keeps, in text order.
        hidden_width: The size of the two hidden layers.
        gap_features: Add the length of the gap between the arguments, and a sum over its tokens.
        crf: If false, three independent softmaxes replace the CRF.
        lstm_width: The size of a BiLSTM over each sentence, or 0 for none. It must be even.
    """
    classifier = partial(
        JointClassifier,
        argument_filters=argument_filters,
        context_filters=context_filters,
        k=k,
        hidden_width=hidden_width,
        gap_features=gap_features,
        crf=crf,
        lstm_width=lstm_width,
    )
    return wrap(tok2vec, classifier, predicts_types=True)


def no_span_first() -> Callable:
    """An initialiser for a span categoriser's bias, in favour of its last class, "no span".

    With equal scores it would accept every span, and flood the extractor with candidates. The
    configs of saved pipelines with spaCy's `spancat` name it.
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
    return build_classifier(tok2vec, network, objective, type_width)


def build_classifier(
    tok2vec: Model,
    network: Callable[..., Network],
    objective: MakeObjective | None = Sigmoid,
    type_width: int = 16,
) -> Model:
    """A model for `relation_extractor` from a token encoder and a `Network`.

    Args:
        tok2vec: Any spaCy token encoder or listener.
        network: Makes the network, given the keywords `token_width` and `arity`. Those are only
            known at initialisation.
        objective: What a registered objective, such as `spacy-relex.Softmax.v1`, returns.
            With None, the corpus decides, as for `SpanPair`.
        type_width: The size of the vector that tells each token the types of the spans it lies in.

    Example:
        >>> from functools import partial
        >>> from spacy_relex.nn.span_pair import SpanPair
        >>> tok2vec = build_embed(attrs=["NORM"], rows=[1000], widths=[32])
        >>> build_classifier(tok2vec, partial(SpanPair, hidden_width=64)).name
        'relation_model'
    """
    classifier = partial(Classifier, network=network, objective=objective, type_width=type_width)
    return wrap(tok2vec, classifier)

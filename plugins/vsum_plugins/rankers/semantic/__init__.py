"""A ranker that goes by what the pictures show: a linear head on DINOv2, with context and sound."""

from collections.abc import Sequence

import numpy as np

import vsum
from vsum_plugins.features.context import NOISE, context_rows, context_terms
from vsum_plugins.features.moments import moments
from vsum_plugins.learning import shipped, terms
from vsum_plugins.learning.shipped import Model
from vsum_plugins.learning.terms import Term
from vsum_plugins.rankers.fitting import TrainingSet, ridge, rounded
from vsum_plugins.rankers.semantic.published import DINOV2, find_weights
from vsum_plugins.rankers.smoothing import Smoother

DESIGN = 1
VERSION = shipped.version("semantic")
OPTIONS = {"weights": "", "sound": 0.3}
"""A folder with `model.safetensors`, in place of the hub; and what speech adds to a score."""
MODELS = [DINOV2]
FEATURES = ("embedding", "embedding_middle", "embedding_extremes")
INPUTS = (*FEATURES, "context")

STRENGTHS = (0.3, 0.03, 0.1, 1.0)
CONTEXT_SHARE = 0.3
"""How far the context varies in training, beside each of the three embeddings."""


@vsum.hookimpl
def vsum_check(options: vsum.Options, monitor: vsum.Monitor) -> None:
    find_weights(options["weights"], monitor)


@vsum.hookimpl
def vsum_embed(pictures: vsum.Pixels, options: vsum.Options, monitor: vsum.Monitor) -> vsum.Floats:
    from vsum_plugins.rankers.semantic.embedder import embedder

    return embedder(options["weights"], monitor).embed(pictures)[:, 0]


@vsum.hookimpl
def vsum_features(
    segments: Sequence[vsum.Segment], options: vsum.Options, monitor: vsum.Monitor
) -> dict[str, vsum.Array]:
    from vsum_plugins.rankers.semantic.embedder import embedder

    network, means = embedder(options["weights"], monitor), []
    for segment in segments:
        monitor.check()
        means.append(network.embed(moments(segment)).mean(axis=0))
    whole, middle, most, least = np.stack(means, axis=1)
    columns = whole, middle, np.hstack([most, least])
    return dict(zip(FEATURES, columns, strict=True))


@vsum.hookimpl
def vsum_rank(
    segments: Sequence[vsum.Segment], model: Model | None, options: vsum.Options
) -> vsum.Floats:
    return terms.total(_terms(segments, model, options))


@vsum.hookimpl
def vsum_explain(
    segments: Sequence[vsum.Segment], model: Model | None, options: vsum.Options
) -> list[str]:
    return terms.reasons(_terms(segments, model, options))


@vsum.hookimpl
def vsum_train(videos: Sequence[Sequence[vsum.Segment]], targets: Sequence[vsum.Floats]) -> Model:
    training, segments = TrainingSet.of(videos, targets), [s for video in videos for s in video]
    blocks = [training.centred(_vectors(segments, name).astype(float)) for name in INPUTS]
    scales = [np.sqrt(block.var(axis=0).sum()) + NOISE for block in blocks]
    scales[-1] /= CONTEXT_SHARE
    rows = np.hstack([block / scale for block, scale in zip(blocks, scales, strict=True)])

    def predict(train: vsum.Mask, test: vsum.Mask) -> dict[float, vsum.Floats]:
        return {s: rows[test] @ line for s, line in ridge(rows, training, train, STRENGTHS).items()}

    strength, smoothing = training.choose(STRENGTHS, predict)
    line = ridge(rows, training, training.everything, [strength])[strength]
    parts = np.split(line, np.cumsum([block.shape[1] for block in blocks])[:-1])
    heads = {n: rounded(part / s) for n, part, s in zip(INPUTS, parts, scales, strict=True)}
    return {"design": DESIGN, "strength": strength, "smoothing": smoothing, **heads}


def _vectors(segments: Sequence[vsum.Segment], name: str) -> vsum.Floats:
    return np.array([segment.vectors[name] for segment in segments])


def _terms(
    segments: Sequence[vsum.Segment], model: Model | None, options: vsum.Options
) -> list[Term]:
    model = shipped.chosen("semantic", model, DESIGN)
    smoother, seconds = Smoother(segments), model["smoothing"]
    whole, middle, extremes = (
        smoother.smooth(_vectors(segments, name) @ model[name], seconds) for name in FEATURES
    )
    return [
        Term(whole, "an interesting scene", "a dull scene"),
        Term(middle, "an interesting subject", "a dull subject"),
        Term(extremes, "telling details", "plain details"),
        *context_terms(smoother.smooth(context_rows(segments) * model["context"], seconds)),
        *terms.sound(segments, options["sound"]),
    ]

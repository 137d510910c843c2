"""The default ranker: motion and context, XGBoost on the paper's features, and sound."""

from collections.abc import Sequence
from typing import Any

import vsum
from vsum_plugins.features.context import NOISE, context_rows, context_terms
from vsum_plugins.learning import shipped, terms, trees
from vsum_plugins.learning.shipped import Model
from vsum_plugins.learning.terms import Term
from vsum_plugins.rankers.fitting import TrainingSet, ridge, rounded
from vsum_plugins.rankers.picture_terms import picture_rows, picture_terms
from vsum_plugins.rankers.smoothing import Smoother

DESIGN = 1
VERSION = shipped.version("default")
DEFAULT = True
OPTIONS = {"sound": 0.25}
"""What speech adds, at the usual level. The trained part's deviation is about 0.3."""

STRENGTHS = (0.3, 0.03, 3.0)
ROUNDS = (50, 25, 100, 200)
BOOSTING: dict[str, Any] = {
    "eta": 0.02,
    "max_depth": 2,
    "max_bin": 32,
    "subsample": 0.5,
    "colsample_bynode": 0.3,
    "base_score": 0,
    "lambda": 1,
    "min_child_weight": 0.5,  # half a video's worth
}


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
def vsum_train(
    videos: Sequence[Sequence[vsum.Segment]], targets: Sequence[vsum.Floats], monitor: vsum.Monitor
) -> Model:
    training, segments = TrainingSet.of(videos, targets), [s for video in videos for s in video]
    near, picture = training.centred(context_rows(segments)), picture_rows(segments)
    scale = near.std(axis=0) + NOISE

    def lines(train: vsum.Mask) -> dict[float, vsum.Floats]:
        return {s: c / scale for s, c in ridge(near / scale, training, train, STRENGTHS).items()}

    strength, _ = training.choose(
        STRENGTHS, lambda train, test: {s: near[test] @ c for s, c in lines(train).items()}
    )

    def fit(train: vsum.Mask, rounds: int) -> tuple[vsum.Floats, Any]:
        monitor.check()
        line = lines(train)[strength]
        rest, weights = (training.targets - near @ line)[train], training.weights[train]
        return line, trees.grow(picture[train], rest, rounds, weights, **BOOSTING)

    def predict(train: vsum.Mask, test: vsum.Mask) -> dict[int, vsum.Floats]:
        line, booster = fit(train, max(ROUNDS))
        return {n: near[test] @ line + booster[:n].inplace_predict(picture[test]) for n in ROUNDS}

    rounds, smoothing = training.choose(ROUNDS, predict)
    line, booster = fit(training.everything, rounds)
    return {
        "design": DESIGN,
        "strength": strength,
        "smoothing": smoothing,
        "context": rounded(line),
        "trees": trees.flatten(booster),
    }


def _terms(
    segments: Sequence[vsum.Segment], model: Model | None, options: vsum.Options
) -> list[Term]:
    model = shipped.chosen("default", model, DESIGN)
    smoother, seconds = Smoother(segments), model["smoothing"]
    near = smoother.smooth(context_rows(segments) * model["context"], seconds)
    picture = trees.contributions(model["trees"], picture_rows(segments))
    return [
        *context_terms(near),
        *picture_terms(smoother.smooth(picture, seconds)),
        *terms.sound(segments, options["sound"]),
    ]

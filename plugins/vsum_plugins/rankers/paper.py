"""The paper's own ranker, for comparison: trees on the mean and deviation of its frame features."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

import vsum
from vsum_plugins.learning import shipped, terms, trees
from vsum_plugins.learning.shipped import Model
from vsum_plugins.rankers.fitting import TrainingSet
from vsum_plugins.rankers.picture_terms import picture_rows, picture_terms

DESIGN = 1
VERSION = shipped.version("paper")
OPTIONS = {"forest": False, "search": False}
"""For training: a random forest in place of boosting, and a grid search in place of its result."""

TREES = 100
BAGGING: dict[str, Any] = {"num_parallel_tree": TREES, "subsample": 0.632, "colsample_bynode": 0.33}
PUBLISHED = (3, 5)
"""The depth and the least weight of a child that the paper's search arrived at."""
DEEP = (10, 5)
GRID = tuple(product((2, 3, 6), (1, 5, 20)))


@vsum.hookimpl
def vsum_rank(segments: Sequence[vsum.Segment], model: Model | None) -> vsum.Floats:
    return terms.total(_terms(segments, model))


@vsum.hookimpl
def vsum_explain(segments: Sequence[vsum.Segment], model: Model | None) -> list[str]:
    return terms.reasons(_terms(segments, model))


@vsum.hookimpl
def vsum_train(
    videos: Sequence[Sequence[vsum.Segment]],
    targets: Sequence[vsum.Floats],
    options: vsum.Options,
    monitor: vsum.Monitor,
) -> Model:
    """Regress on the scores as they are, across videos, as the paper does."""
    rows, scores = picture_rows([s for video in videos for s in video]), np.concatenate(targets)
    scores = (scores - scores.min()) / np.ptp(scores)
    training, cell = TrainingSet.of(videos, targets), DEEP if options["forest"] else PUBLISHED

    def fit(train: vsum.Mask, cell: tuple[int, int]) -> Any:
        monitor.check()
        shape: dict[str, Any] = {"max_depth": cell[0], "min_child_weight": cell[1], "max_bin": 64}
        if not options["forest"]:
            return trees.grow(rows[train], scores[train], TREES, eta=0.1, **shape)
        return trees.grow(rows[train], scores[train], 1, eta=1, reg_lambda=0, **shape, **BAGGING)

    if options["search"]:
        cells = list(dict.fromkeys([cell, *GRID]))
        cell, _ = training.choose(
            cells,
            lambda train, test: {one: fit(train, one).inplace_predict(rows[test]) for one in cells},
            smoothing=[0],
        )
    return {"design": DESIGN, "cell": cell, "trees": trees.flatten(fit(training.everything, cell))}


def _terms(segments: Sequence[vsum.Segment], model: Model | None) -> list[terms.Term]:
    forest = shipped.chosen("paper", model, DESIGN)["trees"]
    return picture_terms(trees.contributions(forest, picture_rows(segments)))

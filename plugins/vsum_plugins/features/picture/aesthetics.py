"""The paper's aesthetic class: whether people would find a picture more beautiful than most."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from vsum import Floats, Pixels
from vsum_plugins.features.picture.frames import frame_features
from vsum_plugins.learning import trees
from vsum_plugins.learning.shipped import Model

DESIGN = 1
FOLDS, ROUNDS = 5, 100
BOOSTING: dict[str, Any] = {
    "objective": "binary:logistic",
    "max_depth": 3,
    "eta": 0.05,
    "min_child_weight": 5,
    "subsample": 0.7,
    "colsample_bytree": 0.5,
}


def beauty(model: Model, features: Floats) -> Floats:
    """Return the chance of the beautiful class, for each row of frame features."""
    chances: Floats = 1 / (1 + np.exp(-trees.predict(model["trees"], features)))
    return chances


def train(photos: Sequence[Pixels], ratings: Floats, themes: Sequence[str]) -> Model:
    """Fit the classifier. The model records its accuracy on themes that it had not seen."""
    rows = np.concatenate([frame_features([photo]) for photo in photos])
    classes = (ratings > np.median(ratings)).astype(float)

    def fit(chosen: np.ndarray) -> trees.Trees:
        return trees.flatten(trees.grow(rows[chosen], classes[chosen], ROUNDS, **BOOSTING))

    folds = np.unique(themes, return_inverse=True)[1] % FOLDS
    margins = np.zeros(len(rows))
    for fold in np.unique(folds):
        margins[folds == fold] = trees.predict(fit(folds != fold), rows[folds == fold])
    accuracy = round(float(((margins > 0) == classes).mean()), 3)
    return {"design": DESIGN, "accuracy": accuracy, "trees": fit(folds >= 0)}

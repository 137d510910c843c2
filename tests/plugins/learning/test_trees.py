import json

import numpy as np
import pytest
import xgboost

from vsum_plugins.features.picture import aesthetics
from vsum_plugins.features.picture.frames import frame_features
from vsum_plugins.learning import trees

FOREST = {"num_parallel_tree": 8, "subsample": 0.6, "max_depth": 9, "eta": 1}


@pytest.mark.parametrize("settings", [{}, {"objective": "binary:logistic"}, FOREST, {"gamma": 1e9}])
def test_numpy_reads_trees_as_xgboost_does(settings):
    generator = np.random.default_rng(0)
    rows = generator.normal(size=(600, 7)).round(1)  # many values lie on a threshold
    targets = (rows[:, 0] * rows[:, 3] + generator.normal(0.3, 0.3, 600) > 0).astype(float)
    booster = trees.grow(rows, targets, 6, generator.uniform(0.5, 2, 600), **settings)
    flat, data = json.loads(json.dumps(trees.flatten(booster))), xgboost.DMatrix(rows)
    margins = booster.predict(data, output_margin=True)
    shares = booster.predict(data, pred_contribs=True, approx_contribs=True)[:, :-1]
    assert trees.predict(flat, rows) == pytest.approx(margins, abs=1e-3)
    assert trees.contributions(flat, rows) == pytest.approx(shares, abs=1e-3)


def test_aesthetics_learns_a_taste_and_is_not_credited_for_remembering_themes():
    generator = np.random.default_rng(0)
    tints = generator.integers(30, 220, (30, 3)).repeat(4, axis=0)
    photos = [(tint + generator.integers(0, 30, (16, 160, 3))).astype(np.uint8) for tint in tints]
    themes = [str(number // 4) for number in range(120)]
    bright = aesthetics.train(photos, tints.max(axis=1), themes)
    arbitrary = aesthetics.train(photos, generator.random(30).repeat(4), themes)
    assert bright["accuracy"] > 0.85 > 0.7 > arbitrary["accuracy"]
    light, dark = (photos[pick(tints.max(axis=1))] for pick in (np.argmax, np.argmin))
    chances = aesthetics.beauty(bright, frame_features([light, dark]))
    assert chances[0] > 0.5 > chances[1]

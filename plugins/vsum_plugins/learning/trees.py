"""Trees that XGBoost grows and numpy reads: importing XGBoost takes longer than ranking does."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np

from vsum import Floats, Ints

Trees: TypeAlias = Mapping[str, Any]
"""All nodes in flat lists. A node's right child follows its left; a leaf is its own child."""

SEED = 0
ROWS_AT_ONCE = 256


def grow(
    rows: Floats, targets: Floats, rounds: int, weights: Floats | None = None, **parameters: Any
) -> Any:
    """Return an XGBoost booster: the same one every time, as it grows on one thread."""
    import xgboost

    data = xgboost.DMatrix(rows, targets, weight=weights, nthread=1)
    return xgboost.train({"seed": SEED, "nthread": 1, **parameters}, data, rounds)


def flatten(booster: Any) -> Trees:
    """Return a booster's trees as plain lists. Each node has the mean value of its leaves."""
    import xgboost

    grown = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]
    flat: dict[str, Any] = {"root": [], "left": [], "column": [], "threshold": [], "value": []}
    for tree in grown:
        root, order = len(flat["left"]), [0]
        values, cover = list(tree["split_conditions"]), tree["sum_hessian"]
        children = list(zip(tree["left_children"], tree["right_children"], strict=True))
        flat["root"].append(root)
        for place, node in enumerate(order):
            is_leaf = children[node][0] < 0
            flat["left"].append(root + (place if is_leaf else len(order)))
            flat["column"].append(0 if is_leaf else tree["split_indices"][node])
            flat["threshold"].append(0 if is_leaf else tree["split_conditions"][node])
            order += [] if is_leaf else children[node]
        for node in reversed(order):
            if children[node][0] >= 0:
                values[node] = sum(values[n] * cover[n] for n in children[node]) / cover[node]
        flat["value"] += [float(f"{values[node]:.5g}") for node in order]
    probe = np.zeros((1, booster.num_features()))
    margin = booster.predict(xgboost.DMatrix(probe, nthread=1), output_margin=True)[0]
    return flat | {"base": round(float(margin - predict(flat | {"base": 0}, probe)[0]), 6)}


def predict(trees: Trees, rows: Floats) -> Floats:
    """Return XGBoost's margin for each row."""
    roots = np.array(trees["value"])[trees["root"]].sum()
    margins: Floats = trees["base"] + roots + contributions(trees, rows).sum(axis=1)
    return margins


def contributions(trees: Trees, rows: Floats) -> Floats:
    """Return what each column adds to each row's margin, along the row's path in every tree."""
    nodes = {name: np.asarray(values) for name, values in trees.items()}
    shares = np.zeros(rows.shape)
    for first in range(0, len(rows), ROWS_AT_ONCE):
        batch = slice(first, first + ROWS_AT_ONCE)
        for cells, gains in _steps(nodes, rows[batch].astype(np.float32)):
            shares[batch] += np.bincount(cells, gains, rows[batch].size).reshape(-1, rows.shape[1])
    return shares


def _steps(nodes: Trees, rows: Floats) -> Iterator[tuple[Ints, Floats]]:
    """Walk all rows down all trees. Yield the cells of `rows` that decide, and what they gain."""
    left, value, threshold = nodes["left"], nodes["value"], nodes["threshold"].astype(np.float32)
    at = np.tile(nodes["root"], len(rows))
    starts = np.repeat(np.arange(len(rows)) * rows.shape[1], len(nodes["root"]))
    # Children come after their parents, so this ends even in a damaged model.
    while (inner := left[at] > at).any():
        at, starts = at[inner], starts[inner]
        cells = starts + nodes["column"][at]
        child = left[at] + (rows.ravel()[cells] >= threshold[at])
        yield cells, value[child] - value[at]
        at = child

"""Haralick's 13 statistics of the grey co-occurrence matrix, averaged over four directions."""

import numpy as np

from vsum import Floats, Pixels
from vsum_plugins.features.picture.kernels import GREY_LEVELS, count_pairs

_LEVELS = np.arange(GREY_LEVELS)
_SUMS = np.arange(2 * GREY_LEVELS - 1)
_ROWS, _COLUMNS = (axis.ravel() for axis in np.indices((GREY_LEVELS, GREY_LEVELS)))


def haralick(grey: Pixels) -> Floats:
    counts: Floats = np.zeros((len(grey), 4, GREY_LEVELS, GREY_LEVELS))
    for picture, pairs in zip(grey, counts, strict=True):
        count_pairs(picture, pairs)
    counts += counts.swapaxes(2, 3)
    total = counts.sum(axis=(2, 3))[..., None]
    margin = counts.sum(axis=3) / total
    counts = counts.reshape(len(grey), 4, -1)
    joint = counts / total
    # Counts are whole numbers, so these products are exact, however the batch is made up.
    sums = counts @ np.equal.outer(_ROWS + _COLUMNS, _SUMS) / total
    differences = counts @ np.equal.outer(abs(_ROWS - _COLUMNS), _LEVELS) / total

    mean, variance = _moments(margin)
    covariance = (joint * (_ROWS * _COLUMNS)).sum(axis=-1) - mean**2
    entropy, margin_entropy = _entropy(joint), _entropy(margin)
    information = np.maximum(2 * margin_entropy - entropy, 0)
    statistics = [
        (joint**2).sum(axis=-1),
        (differences * _LEVELS**2).sum(axis=-1),
        np.divide(covariance, variance, out=np.ones_like(mean), where=variance > 0),
        variance,
        (differences / (1 + _LEVELS**2)).sum(axis=-1),
        *_moments(sums),
        _entropy(sums),
        entropy,
        _moments(differences)[1],
        _entropy(differences),
        -information / np.maximum(margin_entropy, 1e-12),
        np.sqrt(1 - np.exp(-2 * information)),
    ]
    averages: Floats = np.stack(statistics, axis=-1).mean(axis=1)
    return averages


def _moments(shares: Floats) -> tuple[Floats, Floats]:
    values = np.arange(shares.shape[-1])
    mean = (shares * values).sum(axis=-1)
    return mean, (shares * (values - mean[..., None]) ** 2).sum(axis=-1)


def _entropy(shares: Floats) -> Floats:
    bits: Floats = -(shares * np.log2(np.maximum(shares, 1e-300))).sum(axis=-1)
    return bits

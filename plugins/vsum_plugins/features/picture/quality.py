"""Technical quality, from the grey picture: contrast, exposure, blockiness and sharpness."""

import numpy as np

from vsum import Floats, Pixels

BLOCK = 8
_TINY = 1e-3
"""Keeps a flat picture's features finite."""


def tone(grey: Pixels) -> Floats:
    """Return contrast, contrast balance and exposure."""
    shares = np.stack([np.bincount(one.ravel(), minlength=256) for one in grey]) / grey[0].size
    levels = np.arange(256) / 255
    mean = (shares * levels).sum(axis=1)
    spread = np.ptp(grey, axis=(1, 2)) / 255
    equalised = shares.cumsum(axis=1)
    balance = -np.sqrt((shares * (equalised - levels) ** 2).sum(axis=1))
    offsets = levels - mean[:, None]
    deviation = np.sqrt((shares * offsets**2).sum(axis=1))
    skewness = (shares * offsets**3).sum(axis=1) / np.maximum(deviation, _TINY) ** 3
    return np.column_stack([spread / np.maximum(mean, _TINY), balance, -abs(skewness)])


def jpeg_quality(grey: Pixels) -> Floats:
    """Wang, Sheikh and Bovik's estimate (2002), from steps at and between the edges of blocks."""
    signed = grey.astype(np.int16)
    terms = (_block_terms(signed) + _block_terms(signed.swapaxes(1, 2))) / 2
    blockiness, activity, crossings = np.maximum(terms, _TINY)
    quality: Floats = 261.9373 * blockiness**-0.02399 * activity**0.01602 * crossings**0.00643
    return quality - 245.8909


def _block_terms(grey: np.ndarray) -> Floats:
    steps = np.diff(grey, axis=2)
    sizes, signs = abs(steps), np.sign(steps)
    blockiness = sizes[:, :, BLOCK - 1 :: BLOCK].mean(axis=(1, 2))
    activity = (BLOCK * sizes.mean(axis=(1, 2)) - blockiness) / (BLOCK - 1)
    crossings = (signs[:, :, 1:] * signs[:, :, :-1] < 0).mean(axis=(1, 2))
    return np.stack([blockiness, activity, crossings])


def tenengrad(grey: Pixels) -> Floats:
    """The mean squared Sobel gradient."""
    signed = grey.astype(np.int32)
    across, down = signed[:, :, 2:] - signed[:, :, :-2], signed[:, 2:] - signed[:, :-2]
    across = across[:, :-2] + 2 * across[:, 1:-1] + across[:, 2:]
    down = down[:, :, :-2] + 2 * down[:, :, 1:-1] + down[:, :, 2:]
    energy: Floats = (across**2 + down**2).mean(axis=(1, 2))
    return energy

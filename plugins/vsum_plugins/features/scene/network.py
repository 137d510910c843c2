"""A MobileNetV3-Small without its head. `tests/training/scenes.py` trains it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

import vsum
from vsum import Floats
from vsum_plugins.features.scene.kernels import (
    GATE,
    LINEAR,
    RECTIFIED,
    SWISH,
    activate,
    filter_channels,
)
from vsum_plugins.weights import read_weights

WEIGHTS = Path(__file__).with_name("network.npz")
STRIDES = 2, 2, 1, 2, 1, 1, 1, 1, 2, 1, 1
FIRST_WITH_SWISH = 3
CELL, CELLS = 32, 15
"""A picture of any shape is scaled to about this many cells: 160 by 96 pixels at 16:9."""
MEAN, DEVIATION = np.array([[123.7, 116.3, 103.5], [58.4, 57.1, 57.4]], np.float32)
BATCH = 4


def describe(pictures: Sequence[vsum.Pixels]) -> Floats:
    """Return 576 numbers for each of some pictures of one shape."""
    small = np.stack([scaled(picture) for picture in pictures])
    batches = (small[first : first + BATCH] for first in range(0, len(small), BATCH))
    return np.concatenate([stages(batch)[-1].mean(axis=(1, 2)) for batch in batches])


def scaled(picture: vsum.Pixels, cells: int = CELLS) -> vsum.Pixels:
    height, width = picture.shape[:2]
    rows = min(max(round((cells * height / width) ** 0.5), 2), cells // 2)
    size = round(cells / rows) * CELL, rows * CELL
    return np.asarray(Image.fromarray(picture).resize(size, Image.Resampling.BILINEAR))


def stages(pictures: vsum.Pixels) -> list[Floats]:
    """Return the feature maps of some `scaled` pictures after each block, and then the last."""
    weights, found = read_weights(WEIGHTS), []
    patches = windows((pictures - MEAN) / DEVIATION, 3, 2)
    planes = _mixed(patches.reshape(*patches.shape[:3], -1), "stem", SWISH)
    for block, stride in enumerate(STRIDES):
        activation = SWISH if block >= FIRST_WITH_SWISH else RECTIFIED
        wide = _mixed(planes, f"{block} widen", activation) if block else planes
        inner = np.zeros_like(wide[:, ::stride, ::stride], order="C")
        filter_channels(wide, weights[f"{block} filter"], stride, inner)
        _activated(inner, f"{block} filter", activation)
        if f"{block} squeeze" in weights:
            means = inner.mean(axis=(1, 2), keepdims=True)
            inner *= _mixed(_mixed(means, f"{block} squeeze", RECTIFIED), f"{block} excite", GATE)
        inner = _mixed(inner, f"{block} narrow", LINEAR)
        planes = planes + inner if inner.shape == planes.shape else inner
        found.append(planes)
    return [*found, _mixed(planes, "last", SWISH)]


def _mixed(planes: Floats, layer: str, activation: int) -> Floats:
    """Multiply row by row: BLAS would start threads for a whole picture, and the cores are busy."""
    return _activated(planes @ read_weights(WEIGHTS)[layer], layer, activation)


def _activated(planes: Floats, layer: str, activation: int) -> Floats:
    bias = read_weights(WEIGHTS)[f"{layer} bias"]
    activate(planes.reshape(-1, len(bias)), bias, activation)
    return planes


def windows(planes: Floats, size: int, stride: int) -> Floats:
    """Return the square of cells around each, with zeros beyond the edge."""
    count, height, width, channels = planes.shape
    padded, edge = np.zeros((count, height + size - 1, width + size - 1, channels), "f"), size // 2
    padded[:, edge:-edge, edge:-edge] = planes
    return sliding_window_view(padded, (size, size), axis=(1, 2))[:, ::stride, ::stride]

"""Learning what changes all the time in a view: leaves, water, a flag, a burnt-in clock."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy import ndimage

import vsum
from vsum_plugins.events.pictures import FAINTEST, Difference, Look

STRETCHES, RECURRING = 8, 4
"""A cell is restless if it changes in this many stretches of a block. An event spans fewer."""
MARGIN, ROUGH = 1.6, 1.2
"""It may then change by this many times as much, but only by this many times its texture."""
EDGE_BAND, TALLEST_TEXT, WIDEST_TEXT = 0.14, 0.09, 0.4
"""Shares of the picture: where recorders put their clock, and how large it is."""


def restlessness(stretches: Iterable[Sequence[tuple[Look, Look]]]) -> vsum.Floats:
    """Return how much each cell may change, given pairs of looks from each stretch of a block."""
    peaks, ticks, textures = [], [], []
    for pairs in stretches:
        changes = np.array([Difference(*pair).amounts for pair in pairs])
        peaks.append(ndimage.maximum_filter(changes.max(axis=0), 5))
        ticks.append((changes > FAINTEST).mean(axis=0))
        textures.append(ndimage.morphological_gradient(pairs[0][0].detail, 5))
    if len(peaks) <= RECURRING:
        return np.zeros(peaks[0].shape, np.float32)
    # What sways only shifts the texture that is there, so traffic cannot dull a smooth road.
    usual, texture = np.sort(peaks, axis=0)[-RECURRING], np.median(textures, axis=0)
    leeway: vsum.Floats = np.minimum(MARGIN * usual, ROUGH * texture).clip(0)
    ticking = ndimage.label(np.median(ticks, axis=0) > 0.4, np.ones((3, 3)))[0]
    for rows, columns in ndimage.find_objects(ticking):
        if is_caption(rows, columns, leeway.shape) and _is_lone(ticking > 0, rows):
            reach = round(WIDEST_TEXT * leeway.shape[1] / 4)
            across = slice(max(columns.start - reach, 0), columns.stop + reach // 4)
            leeway[max(rows.start - 2, 0) : rows.stop + 2, across] = np.inf
    return leeway


def is_caption(rows: slice, columns: slice, shape: Sequence[int]) -> bool:
    """Whether a patch has the place and the shape of a line of text."""
    height, width = shape
    is_at_edge = rows.stop <= EDGE_BAND * height + 2 or rows.start >= (1 - EDGE_BAND) * height - 2
    is_flat = rows.stop - rows.start <= TALLEST_TEXT * height + 2
    return bool(is_at_edge and is_flat and columns.stop - columns.start <= WIDEST_TEXT * width)


def _is_lone(ticking: vsum.Mask, rows: slice) -> bool:
    """Leaves tick too, but not just in one small spot."""
    band = ticking[max(rows.start - 4, 0) : rows.stop + 4]
    return bool(band.any(axis=0).mean() < 0.08)

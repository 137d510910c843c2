"""Learning what changes all the time in a view: leaves, water, a flag, a burnt-in clock."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

import vsum
from vsum_plugins.events.pictures import FAINTEST, Look

USUAL, MARGIN = 0.7, 2.5
"""A cell may change by `MARGIN` times what it keeps under for the share `USUAL` of the time."""
EDGE_BAND, TALLEST_TEXT, WIDEST_TEXT = 0.14, 0.09, 0.4
"""Shares of the picture: where recorders put their clock, and how large it is."""
FEWEST_PAIRS = 5


def restlessness(pairs: Sequence[tuple[Look, Look]]) -> vsum.Floats:
    """Return how much each cell may change, given neighbouring looks from all along a block."""
    if len(pairs) < FEWEST_PAIRS:
        return np.zeros(pairs[0][0].grey.shape, np.float32)
    changes = np.sort([np.abs(other.detail - one.detail) for one, other in pairs], axis=0)
    usual = ndimage.maximum_filter(changes[int(USUAL * (len(pairs) - 1))], 3)
    # What sways only shifts the texture that is there, so traffic cannot dull a smooth road.
    some = [one.detail for one, _ in pairs[:: max(len(pairs) // 7, 1)]]
    texture = np.median([ndimage.morphological_gradient(one, 5) for one in some], axis=0)
    leeway: vsum.Floats = np.minimum(MARGIN * usual, texture)
    ticking = ndimage.label(changes[len(pairs) // 3] > FAINTEST, np.ones((3, 3)))[0]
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

"""Comparing two small grey pictures of one view, apart from light, noise and sway."""

from enum import Enum
from functools import cached_property
from typing import NamedTuple

import numpy as np

import vsum
from vsum_plugins.events.kernels import box_mean, slope_of, smoothed, unexplained

SIDE = 192
"""Cells along the picture's longer side."""
SURROUNDINGS = 11
"""Cells across the patch whose mean counts as light. An object has edges sharper than that."""
DARK = 16.0
"""Grey levels added to the light, so that noise in the shadows is no great share of it."""
FAINTEST = 3.0
"""The lowest bar for a change of detail, in grey levels."""
PATCH, LEAST_MASS = 5, 3.0
"""The cells of a patch must together pass the bar by this many times its height."""
TILES = 6, 8
CLUTTER, MOST_CLUTTER = 1.7, 12.0
"""An object stands out this many times from the strongest change in a usual tile."""
SWAY = 0.3
"""Cells by which an edge may move."""
STIR = 1.0
"""Leaves in a gust change by about this many times their texture, and stay as rough."""
OVERSHOOT = 1.3
"""Gamma lets detail grow faster than the light, up to this power."""
UPHEAVAL = 0.2
"""A change of light by this share moves shadows, so nothing can be told across it."""
SUDDEN = 0.08
"""A lesser change of light still makes glints come and go, so that alone is no movement."""
DRIFT = 0.04
"""The change of light after which a picture is too old to compare with."""
GLOW, GLOWING = 0.18, 0.03
"""A lamp: light that changes by the first share in the second share of the picture."""


class Look:
    """One picture, as its light and its detail."""

    def __init__(self, grey: vsum.Pixels) -> None:
        self.grey = grey

    @cached_property
    def smooth(self) -> vsum.Floats:
        """The picture without noise, and without bright lines as thin as rain."""
        return smoothed(self.grey, DARK)

    @cached_property
    def light(self) -> vsum.Floats:
        return box_mean(self.smooth, SURROUNDINGS)

    @cached_property
    def detail(self) -> vsum.Floats:
        return self.smooth - self.light

    @cached_property
    def contrast(self) -> vsum.Floats:
        """The detail as it would be in any light."""
        return self.detail / self.light

    @cached_property
    def texture(self) -> vsum.Floats:
        return box_mean(np.abs(self.detail), 7)

    @cached_property
    def slope(self) -> vsum.Floats:
        return slope_of(self.smooth)


class Verdict(Enum):
    SAME = "same"
    MOVED = "moved"
    RELIT = "relit"


class Change(NamedTuple):
    verdict: Verdict
    cells: vsum.Mask
    """Where something came, went or moved."""
    light: float
    """By what share the light changed."""
    weight: float
    """How far the cells pass the bar in all, if what only stirs a texture is left out."""


class Difference:
    """How much each cell has changed, in grey levels, beyond what light explains."""

    def __init__(self, one: Look, other: Look) -> None:
        self._looks, gains = (one, other), other.light / one.light
        sample = gains[::4, ::4].ravel()
        self.light = _median(1 - np.minimum(sample, 1 / sample))
        self._gains, self._gain = gains, np.float32(_median(sample))
        pictures = (one.smooth, one.light), (other.smooth, other.light)
        self.unswayed = unexplained(*pictures, gains**OVERSHOOT, self._gain, np.float32(self.light))

    @cached_property
    def amounts(self) -> vsum.Floats:
        """That, less what a slight sway of the camera explains."""
        one, other = self._looks
        amounts: vsum.Floats = self.unswayed - SWAY * np.minimum(one.slope, other.slope)
        return amounts

    def is_lamp(self, cells: vsum.Mask) -> bool:
        """Whether the light changed well beyond the cells in which the detail did."""
        beyond = np.abs(self._gains / self._gain - 1) > GLOW
        if beyond.mean() <= GLOWING:
            return False
        found = np.argwhere(cells)
        (top, left), (bottom, right) = found.min(axis=0), found.max(axis=0)
        reach = SURROUNDINGS // 2 + 2
        beyond[max(top - reach, 0) : bottom + reach, max(left - reach, 0) : right + reach] = False
        return bool(beyond.mean() > GLOWING and beyond.sum() > 3 * len(found))


def compare(one: Look, other: Look, restless: vsum.Floats) -> Change:
    """`restless` is how much each cell may change anyway: infinite where nothing counts."""
    difference = Difference(one, other)
    cells = difference.unswayed > np.maximum(restless, FAINTEST)
    weight = 0.0
    if cells.any():
        clutter = CLUTTER * min(_clutter(difference.amounts), MOST_CLUTTER)
        bars = np.maximum(restless, max(clutter, FAINTEST))
        excess = difference.amounts / bars - 1
        if (cells := excess > 0).any():
            cells &= box_mean(np.maximum(excess, 0), PATCH) > LEAST_MASS / PATCH**2
    if cells.any():
        stirred = STIR * np.minimum(one.texture[cells], other.texture[cells])
        weight = float(np.maximum(excess[cells] - stirred / bars[cells], 0).sum())
    if difference.light > UPHEAVAL or (cells.any() and difference.is_lamp(cells)):
        return Change(Verdict.RELIT, cells, difference.light, weight)
    return Change(Verdict.MOVED if cells.any() else Verdict.SAME, cells, difference.light, weight)


def _median(values: vsum.Floats) -> float:
    return float(np.partition(values, len(values) // 2)[len(values) // 2])


def _clutter(change: vsum.Floats) -> float:
    """Rain, noise and a new keyframe leave their mark all over the picture."""
    rows, columns = (
        np.arange(count) * size // count for count, size in zip(TILES, change.shape, strict=True)
    )
    return _median(np.maximum.reduceat(np.maximum.reduceat(change, rows), columns, axis=1).ravel())

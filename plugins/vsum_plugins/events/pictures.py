"""Comparing two small grey pictures of one view, apart from light, noise and sway."""

from enum import Enum
from functools import cached_property
from typing import NamedTuple

import numpy as np

import vsum

SIDE = 192
"""Cells along the picture's longer side. An event needs about two by two of them."""
SURROUNDINGS = 9
"""Cells across the patch whose mean counts as light. An object has edges sharper than that."""
FAINTEST = 3.0
"""Grey levels of detail."""
CLUTTER = 2.3
"""An object stands out this many times from the strongest change in a usual part of the picture."""
MOST_CLUTTER = 9.0
TILES = 6, 8
SWAY = 0.3
"""Cells by which an edge may move."""
SOFT, WIDE = 0.2, 0.35
"""The shares of a change of light, nearby and all over, that may show as detail."""
UPHEAVAL = 0.2
"""A change of light by this share moves shadows, so nothing can be told across it."""
FEWEST_CELLS = 3
DARK = 16.0


class Look:
    """One picture, as its light and its detail."""

    def __init__(self, grey: vsum.Pixels) -> None:
        self.grey = grey

    @cached_property
    def _smooth(self) -> vsum.Floats:
        return box_mean(box_mean(self.grey.astype(np.float32), 2), 2, before=0)

    @cached_property
    def light(self) -> vsum.Floats:
        return box_mean(self._smooth, SURROUNDINGS)

    @cached_property
    def detail(self) -> vsum.Floats:
        return self._smooth - self.light

    @cached_property
    def contrast(self) -> vsum.Floats:
        contrast: vsum.Floats = np.abs(self.detail) / (self.light + DARK / 2)
        return contrast

    @cached_property
    def slope(self) -> vsum.Floats:
        down, across = np.gradient(self._smooth)
        slope: vsum.Floats = np.maximum(np.abs(down), np.abs(across))
        return slope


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


def compare(one: Look, other: Look, restless: vsum.Floats) -> Change:
    """`restless` is how much each cell may change anyway: infinite where nothing counts."""
    change, relit = np.abs(other.detail - one.detail), np.abs(other.light - one.light)
    level = np.maximum(one.light, other.light) + DARK
    shares = (relit[::4, ::4] / level[::4, ::4]).ravel()
    light = float(np.partition(shares, len(shares) // 2)[len(shares) // 2])
    # Light scales the detail that both pictures have, and an object replaces it.
    leeway = relit * (SOFT + 1.5 * np.minimum(one.contrast, other.contrast))
    change -= leeway + WIDE * light * level
    if (change > FAINTEST).sum() >= FEWEST_CELLS:
        change -= SWAY * np.minimum(one.slope, other.slope)
    bar = max(FAINTEST, CLUTTER * min(_clutter(change), MOST_CLUTTER))
    cells = change > np.maximum(restless, bar)
    if cells.any():
        cells &= box_mean(cells.astype(np.float32), 3) * 9 > FEWEST_CELLS - 0.5
    verdict = Verdict.RELIT if light > UPHEAVAL else Verdict.MOVED if cells.any() else Verdict.SAME
    return Change(verdict, cells, light)


def _clutter(change: vsum.Floats) -> float:
    """Rain, noise and a new keyframe leave their mark all over the picture."""
    rows, columns = (
        np.arange(count) * size // count for count, size in zip(TILES, change.shape, strict=True)
    )
    peaks = np.maximum.reduceat(np.maximum.reduceat(change, rows), columns, axis=1).ravel()
    return float(np.sort(peaks)[len(peaks) // 2])


def box_mean(values: vsum.Floats, size: int, before: int | None = None) -> vsum.Floats:
    from scipy.ndimage import uniform_filter

    origin = 0 if before is None else before - size // 2
    mean: vsum.Floats = uniform_filter(values, size, mode="nearest", origin=origin)
    return mean

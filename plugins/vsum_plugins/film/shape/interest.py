"""What in a frame is worth keeping, as one map, and along the way that a crop can move."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vsum import Floats
from vsum_plugins.film.shape.looks import GRID, Look

DOWN, ACROSS = 0, 1
PLACES = (np.arange(GRID) + 0.5) / GRID
"""The middle of each cell."""
HEADS, CLOSE_UP = 0.85, 0.03
"""The share of the interest that heads have, once they cover this much of the picture."""
HEADROOM = 2
"""Cells that a head needs above and below, for its hair and its chin."""
SMALL_HEADS = {DOWN: 0.65, ACROSS: 0.0}
"""The least that they have. A crop that moves sideways keeps a head with its body."""


class Interest(NamedTuple):
    time: float
    shares: Floats
    """Of each of `PLACES`. They add up to 1."""
    weight: float
    """From 0 to 1: how surely there is a subject, which it would be a fault to cut."""

    def distance(self, other: "Interest") -> float:
        """Return how far the subject moved, as a share of the picture; less if it is unsure."""
        moved = np.abs(np.cumsum(self.shares - other.shares)).mean()
        return float(moved * (self.weight * other.weight) ** 0.5)


def interest_along(look: Look, axis: int) -> Interest:
    shares, weight = interest_map(look, axis)
    return Interest(look.time, shares.sum(axis=1 - axis), weight)


def interest_map(look: Look, axis: int = DOWN) -> tuple[Floats, float]:
    """Return each cell's share of the interest, and how surely there is a subject.

    Heads come first, then people and animals, then what moves, and then what draws the eye.
    """
    notable = look.notable.astype(float)
    action, has_action = _action(look)
    emphasis = (0.15 + notable) * (1 + 2 * has_action * action)
    heads, has_heads = _clear(look.heads, 0.15, 0.5)
    figures, has_figures = _clear(look.figures, 0.2, 0.65)
    for_heads = max(HEADS * min(heads.mean() / CLOSE_UP, 1) ** 0.5, SMALL_HEADS[axis])
    middle = np.outer(*[1 - 2 * (PLACES - 0.5) ** 2] * 2)
    shares = _shares((notable**3 + 0.01) * middle**2)
    for cells, trust in (
        (action * (0.1 + notable), 0.8 * has_action),
        (figures * emphasis, has_figures),
        (_whole(heads) if axis == DOWN else heads * emphasis, for_heads * has_heads),
    ):
        shares += trust * (_shares(cells) - shares)
    return shares, max(has_figures, has_heads, 0.7 * has_action)


def _clear(chances: Floats, faint: float, sure: float) -> tuple[Floats, float]:
    """Leave out what is faint beside the best, and say how sure the best is."""
    best = float(chances.max())
    return (chances.astype(float) - max(faint, 0.4 * best)).clip(0), _ramp(best, faint, sure)


def _whole(heads: Floats) -> Floats:
    """Count a head's edges as much as its middle, and give it room."""
    padded = np.pad(heads.clip(max=0.5 * heads.max()), ((HEADROOM, HEADROOM), (0, 0)))
    grown: Floats = sliding_window_view(padded, 2 * HEADROOM + 1, axis=0).max(axis=-1)
    return grown


def _action(look: Look) -> tuple[Floats, float]:
    """Movement tells of a subject only if it is in a small part of the picture, unlike waves."""
    moving, is_moving = _clear(look.moving, 0.05, 0.35)
    is_everywhere = _ramp(float((look.moving > 0.25 * look.moving.max()).mean()), 0.1, 0.3)
    return moving / max(moving.max(), 1e-6), is_moving * (1 - is_everywhere)


def _ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0), 1)


def _shares(cells: Floats) -> Floats:
    result: Floats = (cells + 1e-9) / (cells + 1e-9).sum()
    return result

"""Moving a crop through one shot as a calm operator would: holds, and few, even, eased pans."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vsum import Floats
from vsum_plugins.film.shape.interest import PLACES, Interest
from vsum_plugins.film.shape.looks import GRID

POSITIONS = 33
"""An odd number, so that the middle is one."""
MARGIN, OFF_CENTRE = 0.12, 0.15
"""A subject counts less within this share of the crop's edge, and by this much less towards it."""
UNSURE = 0.15
"""The weight of a frame that has no clear subject."""
# What a pan costs, in seconds of losing the subject.
EACH_PAN, EACH_SECOND, EACH_PICTURE, HASTE = 0.07, 0.02, 0.25, 0.5
LONGEST_PAN = 9
"""In looks. A longer one counts as two."""
EASING, STEP = 0.25, 0.05
"""Seconds: the deviation of the Gaussian that rounds a path's corners, and its resolution."""


class Path(NamedTuple):
    """Where the crop's left or top edge is, as a share of the picture."""

    times: Floats
    places: Floats

    def at(self, times: Floats) -> Floats:
        return np.interp(times, self.times, self.places)


def follow(interests: Sequence[Interest], size: float, bounds: tuple[float, float]) -> Path:
    """Return the path of a crop that has a share `size` of the picture, and stays within bounds."""
    times = np.array([one.time for one in interests])
    if bounds[1] - bounds[0] <= size:
        return Path(times[:1], np.clip([(sum(bounds) - size) / 2], 0, 1 - size))
    places = np.linspace(bounds[0], bounds[1] - size, POSITIONS)
    offsets = np.abs(PLACES - places[:, None] - size / 2) / size
    worth = ((0.5 - offsets) / MARGIN + 0.25).clip(0, 1) * (1 - OFF_CENTRE * (2 * offsets) ** 2)
    kept = np.array([one.shares for one in interests]) @ worth.T
    weights = seconds_of(times) * [max(one.weight, UNSURE) for one in interests]
    knots, chosen = _cheapest(times, -weights[:, None] * kept, places)
    return _eased(Path(times[knots], places[chosen]), places[0], places[-1])


def missed(interests: Sequence[Interest], size: float, path: Path) -> Floats:
    """Return the share of each frame's interest that is outside the crop."""
    starts = path.at(np.array([one.time for one in interests]))[:, None]
    inside = ((size / 2 - np.abs(PLACES - starts - size / 2)) * GRID + 0.5).clip(0, 1)
    shares: Floats = ((1 - inside) * [one.shares for one in interests]).sum(axis=1)
    return shares


def seconds_of(times: Floats) -> Floats:
    """Return how long each look stands for."""
    return np.gradient(times) if len(times) > 1 else np.ones(1)


def _cheapest(times: Floats, losses: Floats, places: Floats) -> tuple[list[int], list[int]]:
    """Find the straight pieces with the least loss and cost, by dynamic programming.

    `losses` has a row for each look and a column for each place. Return where the pieces meet, as
    numbers of looks and of places.
    """
    count, columns = len(times), np.arange(len(places))
    distances = np.abs(places - places[:, None])
    totals, origins = np.full(losses.shape, np.inf), np.zeros((*losses.shape, 2), int)
    totals[0] = losses[0]
    for last in range(1, count):
        for first in range(max(last - LONGEST_PAN, 0), last):
            seconds = times[last] - times[first]
            costs = EACH_PICTURE * distances + HASTE * distances**2 / seconds
            costs += (distances > 0) * (EACH_PAN + EACH_SECOND * seconds) + totals[first, :, None]
            for look in range(first + 1, last + 1):
                share = (times[look] - times[first]) / seconds
                passed = columns[:, None] * (1 - share) + columns * share
                costs += losses[look, (passed + 0.5).astype(int)]
            best, sources = costs.min(axis=0), costs.argmin(axis=0)
            is_better = best < totals[last]
            totals[last, is_better] = best[is_better]
            origins[last, is_better] = np.column_stack([np.full_like(sources, first), sources])[
                is_better
            ]
    knots = [(count - 1, int(totals[-1].argmin()))]
    while knots[-1][0]:
        look, place = origins[knots[-1]].tolist()
        knots.append((look, place))
    return [look for look, _ in knots[::-1]], [place for _, place in knots[::-1]]


def _eased(path: Path, least: float, most: float) -> Path:
    reach = round(3 * EASING / STEP)
    bell = np.exp(-0.5 * (np.arange(-reach, reach + 1) * STEP / EASING) ** 2)
    times = np.arange(path.times[0] - reach * STEP, path.times[-1] + (reach + 1) * STEP, STEP)
    places = np.convolve(np.pad(path.at(times), reach, "edge"), bell / bell.sum(), "valid")
    return Path(times, places.clip(least, most))

"""A crop's path as the few, rounded keys that a cut list holds."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

import vsum
from vsum import Floats
from vsum_plugins.film.shape.camera import Path
from vsum_plugins.film.shape.interest import ACROSS

TOLERANCE, DIGITS = 0.001, 4
"""The share of the picture by which the keys may stray from the path."""
EARLY = 0.002
"""Seconds by which the crop jumps before a cut, so that rounding leaves no frame behind."""


def crop_keys(
    pick: vsum.Segment,
    shift: float,
    starts: Sequence[float],
    paths: Sequence[Path],
    axis: int,
    size: float,
) -> tuple[vsum.Crop, ...]:
    """Each path begins at one of `starts`. Their times are `shift` ahead of the pick's."""
    first, last = pick.start + shift, pick.end + shift
    keys: list[tuple[float, float]] = []
    for (start, end), path in zip(pairwise([*starts, last]), paths, strict=True):
        if min(end, last) - max(start, first) > vsum.EDGE:
            start = start - EARLY if start > first + EARLY else first
            end = end - EARLY if end < last - EARLY else last
            times = np.array([start, *path.times[(start < path.times) & (path.times < end)], end])
            keys += _simplified(times - shift, path.at(times))
    size = round(size, DIGITS)
    crops = [_crop(round(t, 3), min(round(at, DIGITS), 1 - size), size, axis) for t, at in keys]
    return tuple(crops[:1] if all(one[1:] == crops[0][1:] for one in crops) else crops)


def _simplified(times: Floats, places: Floats) -> list[tuple[float, float]]:
    """Keep only the points that are needed to stay near the line (Douglas and Peucker).

    The ends of a hold are always kept, or the crop would creep through it.
    """
    is_still = np.abs(np.diff(places)) < 1e-9
    is_kept = np.concatenate([[True], is_still[:-1] != is_still[1:], [True]])
    waiting = list(pairwise(np.flatnonzero(is_kept).tolist()))
    while waiting:
        first, last = waiting.pop()
        line = np.interp(times[first:last], times[[first, last]], places[[first, last]])
        if (errors := np.abs(places[first:last] - line)).max() > TOLERANCE:
            is_kept[worst := first + int(errors.argmax())] = True
            waiting += [(first, worst), (worst, last)]
    return list(zip(times[is_kept].tolist(), places[is_kept].tolist(), strict=True))


def _crop(time: float, place: float, size: float, axis: int) -> vsum.Crop:
    start, end = round(place, DIGITS), round(place + size, DIGITS)
    return (
        vsum.Crop(time, start, 0, end, 1) if axis == ACROSS else vsum.Crop(time, 0, start, 1, end)
    )

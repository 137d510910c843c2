"""How much of the picture to show: the film's shape, or more where the subject does not fit."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from vsum_plugins.film.shape.camera import Path, follow, missed, seconds_of
from vsum_plugins.film.shape.interest import Interest, interest_along
from vsum_plugins.film.shape.looks import Look

WIDER = 4 / 3
"""From each size of crop to the next. In 9:16, that gives 3:4, 1:1 and 4:3."""
SPARE = 0.12
"""The share of the interest that may be outside the crop at no cost: a shoulder, or a tail."""
EACH_WIDENING = 0.025
"""The share of the interest that a wider crop must win."""
EACH_CROP_A_SECOND = 0.1
"""What restless panning costs, as such a share."""


class Shot(NamedTuple):
    start: float
    interests: list[Interest]
    bounds: tuple[float, float]
    """Where the picture lies between any black bars."""

    @classmethod
    def of(cls, start: float, looks: Sequence[Look], axis: int) -> Self:
        lit = np.array([look.lit[axis] for look in looks] or [(0, 1)])
        return cls(start, [interest_along(look, axis) for look in looks], (lit.min(), lit.max()))


def best_size(shots: Sequence[Shot], least: float) -> tuple[float, list[Path]]:
    """Return the share of the picture to show, and the crop's path through each shot."""
    steps = max(round(-np.log(least) / np.log(WIDER)), 1)
    best: tuple[float, float, list[Path]] = (np.inf, least, [])
    for step, size in enumerate(np.geomspace(least, 1, steps + 1).tolist()):
        if (cost := step * EACH_WIDENING) >= best[0]:
            break
        paths = [_path(shot, size) for shot in shots]
        best = min(best, (cost + _fault(shots, paths, size), size, paths), key=lambda one: one[0])
    return best[1:]


def _path(shot: Shot, size: float) -> Path:
    if not shot.interests:  # too brief to be seen, or damaged
        return Path(np.array([shot.start]), np.array([(1 - size) / 2]))
    return follow(shot.interests, size, shot.bounds)


def _fault(shots: Sequence[Shot], paths: Sequence[Path], size: float) -> float:
    """Return what a crop loses of the subject and what its pans cost, for each second."""
    total = seconds = 0.0
    for (_, interests, _), path in zip(shots, paths, strict=True):
        if interests:
            spans = seconds_of(np.array([one.time for one in interests]))
            lost = (missed(interests, size, path) - SPARE).clip(0)
            total += spans @ (lost * [one.weight**2 for one in interests])
            total += EACH_CROP_A_SECOND * np.abs(np.diff(path.places)).sum() / size
            seconds += spans.sum()
    return total / seconds if seconds else 0.0

"""Looking through the picks for the least decoding: at keyframes, and closer only where needed."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

import vsum
from vsum_plugins.film.shape.interest import interest_along
from vsum_plugins.film.shape.looks import Look, cuts_between, looks_at
from vsum_plugins.film.shape.sizing import Shot, best_size

STAGE = "Framing"
SPARSE, CLOSE = 0.9, 1 / 3
"""About the seconds between looks."""
LONGEST_GAP, LONGEST_UNSEEN_END = 2.3, 1.1
FAST = 0.5
"""A closer look is due above this: the seconds between two, times the crops the subject moved."""
UNLIKE = 0.25
"""Looks that differ more may have a cut between them."""
LEAP = 1.5
"""Crops a second. If the subject seems to move faster, a smaller difference will do."""
NOTICEABLE = 0.15
"""A cut matters only if the subject is this many crops away after it."""
BLOCK = 4.0
"""Seconds of keyframes that are one job, and one entry in the cache."""


@dataclass
class Stretch:
    """Footage that plays without a break, and what was found in it."""

    source: vsum.Source
    start: float
    end: float
    axis: int
    """The way that the crop moves."""
    size: float
    """The crop's share of the picture, that way."""
    looks: list[Look] = field(default_factory=list)
    """In order. The first and the last may be a little outside the stretch."""
    cuts: list[float] = field(default_factory=list)

    def add(self, looks: Sequence[Look]) -> None:
        if not looks:
            return
        by_time = {look.time: look for look in (*self.looks, *looks)}
        self.looks = [by_time[time] for time in sorted(by_time)]

    def holds(self, look: Look) -> bool:
        return self.start - vsum.EDGE <= look.time < self.end - vsum.EDGE

    def crops_between(self, one: Look, other: Look) -> float:
        """Return how far the subject moved, in lengths of the crop."""
        return interest_along(one, self.axis).distance(interest_along(other, self.axis)) / self.size


class _Gap(NamedTuple):
    stretch: Stretch
    before: Look | None
    after: Look | None
    fast: float
    """Like `FAST`, for the crop that the keyframes call for: a wide one needs fewer looks."""


def scout(stretches: Sequence[Stretch], services: vsum.Services) -> None:
    """Fill in the `looks` and `cuts` of each stretch."""
    blocks = [(one, times) for one in stretches for times in _keyframe_blocks(one)]
    advance = services.monitor.meter(STAGE, len(blocks) + len(stretches))

    def look(block: tuple[Stretch, list[float]]) -> list[Look]:
        found = looks_at(block[0].source, block[1], services)
        advance(1)
        return found

    for (stretch, _), looks in zip(blocks, services.map(look, blocks), strict=True):
        stretch.add(looks)
    gaps = []
    for stretch in (one for one in stretches if not one.source.is_photo):
        stretch.looks = _without_strangers(stretch)
        size, _ = best_size([Shot.of(stretch.start, stretch.looks, stretch.axis)], stretch.size)
        fast = FAST * size / stretch.size if size < 1 else np.inf
        gaps += [_Gap(stretch, *pair, fast) for pair in pairwise([None, *stretch.looks, None])]
    found = services.map(lambda gap: _look_into(gap, services), gaps)
    for gap, (looks, cuts) in zip(gaps, found, strict=True):
        gap.stretch.add(looks)
        gap.stretch.cuts += cuts
    advance(len(stretches))


def _keyframe_blocks(stretch: Stretch) -> list[list[float]]:
    """Return the keyframes in a stretch, and one beyond each end that is far from any."""
    if stretch.source.is_photo:
        return [[0.0]]
    index, start, end = stretch.source.index, stretch.start, stretch.end
    keys = np.unique(index.ticks[index.keys]) * float(index.time_base)
    keys = keys[np.unique(keys // SPARSE, return_index=True)[1]]
    first, after = np.searchsorted(keys, [start - vsum.EDGE, end - vsum.EDGE]).tolist()
    if first == after:
        return []
    if first and keys[first] - start > CLOSE and keys[first] - keys[first - 1] < LONGEST_GAP:
        first -= 1
    last = keys[after - 1]
    if after < len(keys) and end - last > CLOSE and keys[after] - last < LONGEST_GAP:
        after += 1
    blocks = groupby(keys[first:after].tolist(), lambda time: time // BLOCK)
    return [list(times) for _, times in blocks]


def _without_strangers(stretch: Stretch) -> list[Look]:
    """Picks often end at a cut, so a look from outside may be of another shot."""
    if not (inside := [look for look in stretch.looks if stretch.holds(look)]):
        return []
    return [
        look
        for look in stretch.looks
        if stretch.holds(look)
        or look.unlikeness(inside[0 if look.time < stretch.start else -1]) < UNLIKE
    ]


def _look_into(gap: _Gap, services: vsum.Services) -> tuple[list[Look], list[float]]:
    """Return more looks from between two, if those leave too much open, and the cuts there."""
    stretch, before, after, fast = gap
    start = max(before.time + CLOSE, stretch.start) if before else stretch.start
    end = min(after.time - CLOSE / 2, stretch.end) if after else stretch.end
    if before and after and (seconds := after.time - before.time) < LONGEST_GAP:
        if cuts := _cuts(stretch, [before, after], services):
            return [], cuts
        is_open = seconds * stretch.crops_between(before, after) > fast
    else:
        longest = CLOSE if _is_restless(gap) else LONGEST_UNSEEN_END
        is_open = end - start + CLOSE > longest or not (before or after)
    if not is_open:
        return [], []
    looks = looks_at(stretch.source, np.arange(start, end, CLOSE).tolist(), services)
    looks = [look for look in looks if stretch.holds(look)] or looks[: not (before or after)]
    return looks, _cuts(stretch, [one for one in (before, *looks, after) if one], services)


def _is_restless(gap: _Gap) -> bool:
    """Whether the subject is on the move at an end of the stretch."""
    looks = gap.stretch.looks[-2:] if gap.before else gap.stretch.looks[:2]
    return len(looks) == 2 and gap.stretch.crops_between(*looks) > gap.fast / 2


def _cuts(stretch: Stretch, looks: Sequence[Look], services: vsum.Services) -> list[float]:
    """Compare every frame where the looks suggest a cut; in one pass, since they share a GOP."""
    suspects = [
        (one.time, other.time)
        for one, other in pairwise(looks)
        if other.time > one.time
        and (moved := stretch.crops_between(one, other)) >= NOTICEABLE
        and one.unlikeness(other) * max(moved / (other.time - one.time) / LEAP, 1) >= UNLIKE
    ]
    if not suspects:
        return []
    cuts = cuts_between(stretch.source, suspects[0][0], suspects[-1][1], services)
    return [cut for cut in cuts.tolist() if stretch.start < cut < stretch.end]

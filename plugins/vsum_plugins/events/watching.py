"""Finding the bursts of movement in one block, decoding as little of it as will do."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

import vsum
from vsum_plugins.events.blocks import Block
from vsum_plugins.events.bursts import SOLID, Step, stored_bursts
from vsum_plugins.events.pictures import Look, Verdict, compare
from vsum_plugins.events.regions import Regions
from vsum_plugins.events.restless import restlessness
from vsum_plugins.events.viewing import Viewer

IDLE_SPACING = 15.0
"""Seconds between looks where the packets say that nothing moves."""
LEARNING_PAIRS = 40
DRIFT = 0.04
"""The change of light after which a picture is too old to compare with."""

Pair = tuple[int, int]


def watch(
    block: Block, regions: Regions, services: vsum.Services, *, thorough: bool
) -> vsum.Columns:
    """Return the bursts, for `read_bursts`."""
    viewer = Viewer(block, services)
    is_idle = viewer.stops.is_idle & (not thorough)
    is_doubtful = viewer.stops.is_doubtful | thorough
    viewer.see(
        _first_stops(viewer, is_idle), np.flatnonzero(viewer.stops.is_walked & ~is_idle).tolist()
    )
    if len(viewer.at_stop) < 2:
        return {"numbers": np.zeros(0), "seen": np.array(len(viewer.at_stop))}
    restless = np.where(regions.mask(*viewer.shape), _learn(viewer), np.float32(np.inf))
    coarse = _coarse_steps(viewer, restless, {})
    # Something that creeps can be too slow for the packets to show.
    changed = [range(*pair) for pair, step in coarse.items() if step.change.verdict != Verdict.SAME]
    viewer.see(stop for stops in changed for stop in stops)
    coarse = _coarse_steps(viewer, restless, coarse)
    close = _worth_a_close_look(coarse, is_doubtful, viewer)
    viewer.see(closely=(stop for pair in close for stop in range(*pair)))
    steps: list[Step] = []
    for pair, step in coarse.items():
        if pair in close:
            steps += _close_steps(viewer, pair, restless)
        elif step.change.verdict != Verdict.SAME:
            steps.append(step)
    return stored_bursts(steps, restless, block.duration)


def _first_stops(viewer: Viewer, is_idle: vsum.Mask) -> list[int]:
    is_busy = np.append(~is_idle, True) | np.append(True, ~is_idle)
    is_due = np.diff((viewer.times + vsum.EDGE) // IDLE_SPACING, prepend=-1) > 0
    stops: list[int] = np.flatnonzero(is_busy | is_due).tolist()
    return stops


def _learn(viewer: Viewer) -> vsum.Floats:
    """Learn from evenly spaced times, since the stops that were seen crowd around events."""
    seen = sorted(viewer.at_stop)
    times = np.linspace(0, viewer.times[-1], LEARNING_PAIRS + 2)[1:-1]
    rows = (np.searchsorted(viewer.times[seen], times) - 1).clip(0, len(seen) - 2).tolist()
    rows = rows if len(seen) > LEARNING_PAIRS / 2 else sorted(set(rows))
    looks = {row: Look(viewer.at_stop[seen[row]][1]) for one in rows for row in (one, one + 1)}
    return restlessness([(looks[row], looks[row + 1]) for row in rows])


def _coarse_steps(
    viewer: Viewer, restless: vsum.Floats, known: dict[Pair, Step]
) -> dict[Pair, Step]:
    """Compare each stop that was seen with the next."""
    steps = {}
    looks = ((stop, time, Look(grey)) for stop, (time, grey) in sorted(viewer.at_stop.items()))
    for (first, start, one), (last, end, other) in pairwise(looks):
        if not (step := known.get((first, last))):
            step = Step(start, end, one.grey, other.grey, compare(one, other, restless))
        steps[first, last] = step
    return steps


def _worth_a_close_look(
    coarse: dict[Pair, Step], is_doubtful: vsum.Mask, viewer: Viewer
) -> set[Pair]:
    """The middle of an event needs none: only its ends do, and what may hide a brief one."""
    changes = (step.change for step in coarse.values())
    moved = [
        False,
        *(one.verdict == Verdict.MOVED and one.weight >= SOLID for one in changes),
        False,
    ]
    return {
        pair
        for row, (pair, step) in enumerate(coarse.items())
        if pair[0] in viewer.after_stop
        or (
            is_doubtful[slice(*pair)].any()
            if step.change.verdict == Verdict.SAME
            else not all(moved[row : row + 3])
        )
    }


def _close_steps(viewer: Viewer, pair: Pair, restless: vsum.Floats) -> Iterator[Step]:
    """Compare each look with the last that differed, so that slow movement adds up."""
    inner = [one for stop in range(*pair) for one in viewer.after_stop[stop]]
    looks = [viewer.at_stop[pair[0]], *inner, viewer.at_stop[pair[1]]]
    reference = Look(looks[0][1])
    for (start, _), (end, grey) in pairwise(looks):
        change = compare(reference, look := Look(grey), restless)
        if change.verdict != Verdict.SAME:
            yield Step(start, end, reference.grey, grey, change)
        if change.verdict != Verdict.SAME or change.light > DRIFT:
            reference = look

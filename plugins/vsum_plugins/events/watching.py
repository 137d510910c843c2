"""Finding the bursts of movement in one block, decoding as little of it as will do."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import ndimage

import vsum
from vsum_plugins.events.blocks import Block
from vsum_plugins.events.pictures import Look, Verdict, compare
from vsum_plugins.events.regions import Regions
from vsum_plugins.events.restless import is_caption, restlessness
from vsum_plugins.events.viewing import Viewer

IDLE_SPACING = 15.0
"""Seconds between looks where the packets say that nothing moves."""
LEARNING_PAIRS = 24
SAME_BURST = 0.8
DRIFT = 0.015
"""The change of light after which a picture is too old to compare with."""
SETTLING = 0.7
"""Seconds around a great change of light, in which the exposure and the encoder catch up."""
CANDIDATES = 12


class Step(NamedTuple):
    """A change from one look to the next."""

    start: float
    end: float
    before: vsum.Pixels
    after: vsum.Pixels
    verdict: Verdict
    cells: vsum.Mask


def watch(
    block: Block, regions: Regions, services: vsum.Services, *, thorough: bool
) -> vsum.Columns:
    """Return a row for each burst, with times since the block began. See `Burst` for the names."""
    viewer = Viewer(block, services)
    is_idle = viewer.stops.is_idle & (not thorough)
    is_doubtful = viewer.stops.is_doubtful | thorough
    viewer.see(
        _first_stops(viewer, is_idle), np.flatnonzero(viewer.stops.is_walked & ~is_idle).tolist()
    )
    if len(viewer.at_stop) < 2:
        return {"times": np.zeros((0, 5)), "seen": np.array(len(viewer.at_stop))}
    restless = np.where(regions.mask(*viewer.shape), _learn(viewer), np.float32(np.inf))
    coarse = _coarse_steps(viewer, restless, {})
    # Something that creeps can be too slow for the packets to show.
    changed = [range(*pair) for pair, step in coarse.items() if step.verdict != Verdict.SAME]
    viewer.see(stop for stops in changed for stop in stops)
    coarse = _coarse_steps(viewer, restless, coarse)
    close = _worth_a_close_look(coarse, is_doubtful, viewer)
    viewer.see(closely=(stop for pair in close for stop in range(*pair)))
    steps: list[Step] = []
    for pair, step in coarse.items():
        if pair in close:
            steps += _close_steps(viewer, pair, restless)
        elif step.verdict != Verdict.SAME:
            steps.append(step)
    return _columns(list(_bursts(steps)), restless)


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
    rows = rows if len(seen) > LEARNING_PAIRS / 3 else sorted(set(rows))
    looks = {row: Look(viewer.at_stop[seen[row]][1]) for one in rows for row in (one, one + 1)}
    return restlessness([(looks[row], looks[row + 1]) for row in rows])


def _coarse_steps(
    viewer: Viewer, restless: vsum.Floats, known: dict[tuple[int, int], Step]
) -> dict[tuple[int, int], Step]:
    """Compare each stop that was seen with the next."""
    steps = {}
    looks = ((stop, time, Look(grey)) for stop, (time, grey) in sorted(viewer.at_stop.items()))
    for (first, start, one), (last, end, other) in pairwise(looks):
        if not (step := known.get((first, last))):
            verdict, cells, _ = compare(one, other, restless)
            step = Step(start, end, one.grey, other.grey, verdict, cells)
        steps[first, last] = step
    return steps


def _worth_a_close_look(
    coarse: dict[tuple[int, int], Step], is_doubtful: vsum.Mask, viewer: Viewer
) -> set[tuple[int, int]]:
    """The middle of an event needs none: only its ends do, and what may hide a brief one."""
    moved = [False, *(step.verdict == Verdict.MOVED for step in coarse.values()), False]
    return {
        pair
        for row, (pair, step) in enumerate(coarse.items())
        if pair[0] in viewer.after_stop
        or (
            is_doubtful[slice(*pair)].any()
            if step.verdict == Verdict.SAME
            else not all(moved[row : row + 3])
        )
    }


def _close_steps(viewer: Viewer, pair: tuple[int, int], restless: vsum.Floats) -> Iterator[Step]:
    """Compare each look with the last that differed, so that slow movement adds up."""
    inner = [one for stop in range(*pair) for one in viewer.after_stop[stop]]
    looks = [viewer.at_stop[pair[0]], *inner, viewer.at_stop[pair[1]]]
    reference = Look(looks[0][1])
    for (start, _), (end, grey) in pairwise(looks):
        verdict, cells, light = compare(reference, look := Look(grey), restless)
        if verdict != Verdict.SAME:
            yield Step(start, end, reference.grey, grey, verdict, cells)
        if verdict != Verdict.SAME or light > DRIFT:
            reference = look


def _bursts(steps: Sequence[Step]) -> Iterator[list[Step]]:
    moves = [step for step in steps if step.verdict == Verdict.MOVED]
    relit = [step for step in steps if step.verdict == Verdict.RELIT]
    burst: list[Step] = []
    for step in moves:
        is_settling = any(-SETTLING < step.start - one.end < SETTLING for one in relit)
        if is_settling or _is_tick(step, moves):
            continue
        if burst and step.start - burst[-1].end > SAME_BURST:
            yield burst
            burst = []
        burst.append(step)
    if burst:
        yield burst


def _place(step: Step) -> list[float]:
    """Return the top, left, bottom and right of a change, as shares of the picture."""
    cells = np.argwhere(step.cells)
    return [*(cells.min(axis=0) / step.cells.shape), *(cells.max(axis=0) / step.cells.shape)]


def _is_tick(step: Step, moves: Sequence[Step]) -> bool:
    """Whether it is a clock's digits that jump, and no animal that walks along the edge."""
    ((rows, columns),) = ndimage.find_objects(step.cells.astype(np.int8))
    if not is_caption(rows, columns, step.cells.shape) or step.end - step.start > SAME_BURST:
        return False
    return not any(step.start == one.end or step.end == one.start for one in moves)


def _columns(bursts: Sequence[Sequence[Step]], restless: vsum.Floats) -> vsum.Columns:
    if not bursts:
        return {"times": np.zeros((0, 5))}
    rows = [(one[0].start, one[-1].end, *_best_moment(one, restless), len(one)) for one in bursts]
    return {
        "times": np.array(rows),
        "pictures": np.array([(one[0].before, one[-1].after) for one in bursts]),
        "places": np.array([(_place(one[0]), _place(one[-1])) for one in bursts]),
        "restless": np.ceil(restless).clip(max=255).astype(np.uint8),
    }


def _best_moment(burst: Sequence[Step], restless: vsum.Floats) -> tuple[float, float]:
    """Return when the most is in view, and how much. What the edge cuts off counts for less."""
    height, width = restless.shape
    weights = np.sqrt(np.outer(np.hanning(height + 2)[1:-1], np.hanning(width + 2)[1:-1]))
    ends = Look(burst[0].before), Look(burst[-1].after)
    sizes = {}
    for step in burst[:: len(burst) // CANDIDATES + 1]:
        look = Look(step.after)
        shown = [weights[compare(end, look, restless).cells].sum() for end in ends]
        sizes[step.end] = float(min(shown) + 0.2 * shown[0]) / weights.size
    return max(sizes.items(), key=lambda item: item[1])

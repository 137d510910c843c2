"""Beginning and ending picks in pauses, so that no word, laugh or round of applause is cut."""

from collections.abc import Sequence

import numpy as np

import vsum
from vsum_plugins.sound.ends import (
    END,
    START,
    TAKEN_OUT,
    End,
    cheapest_of_each,
    ends_of_runs,
    marks_of,
    within_faults,
)

SHORTEST = 2.0
UNIT, MOST_GROWTH = 0.05, 30.0
"""Seconds: how finely the picks' growth is counted, and how far its running total may go."""
UNUSED, MOST_FILLED = 2.0, 2.0
"""The cost of each second that the picks lose in all, or leave unused of these seconds of room."""
ALL_UNUSED = 70.0
"""The same for the whole length: in a brief summary, each second matters more."""
TAKING_OUT = 8.0
"""What taking a pick out costs, beyond a usual pick's ends."""
CHEER = 0.2


@vsum.hookimpl
def vsum_adjust(
    picks: Sequence[vsum.Segment],
    segments: Sequence[vsum.Segment],
    room: float,
    footage: vsum.Footage,
) -> list[tuple[float, float]] | None:
    ends = ends_of_runs(picks, segments, footage)
    if all(len(end.times) == 1 for end in ends):
        return None
    best = max((one for one in segments if one.included), key=lambda one: (one.pinned, one.score))
    places = within_faults(ends, lambda: _cheapest(ends, max(room, 0), best), footage)
    chosen = [(end, n) for end, n in zip(ends, places, strict=True) if n != TAKEN_OUT]
    moved = {(id(end.pick), end.side): end.times[n] for end, n in chosen}
    for end in ends:
        moved.setdefault((id(end.pick), end.side), end.pick.start)
    return [(moved.get((id(p), START), p.start), moved.get((id(p), END), p.end)) for p in picks]


def _cheapest(ends: Sequence[End], room: float, staying: vsum.Segment) -> list[int]:
    """Choose the cheapest places for the ends at which the picks grow by at most `room` in all.

    This is a multiple-choice knapsack, with one choice for each run. `staying` is never taken out.
    """
    zero = round(MOST_GROWTH / UNIT)
    totals = np.arange(-zero, zero + 1)
    best, steps = np.where(totals == 0, 0.0, np.inf), []
    runs = list(zip(ends[::2], ends[1::2], strict=True))
    least = [start.costs.min() + end.costs.min() for start, end in runs]
    for run in runs:
        units, costs, places = _choices(*run)
        # A pick that would cut words, or end up as a scrap, may leave its time to the others.
        if run[0].pick is not staying and _can_go(*run, room):
            units = np.append(units, np.ceil(-run[0].pick.duration / UNIT).astype(int))
            costs = np.append(costs, np.median(least) + TAKING_OUT)
            places = np.append(places, [[TAKEN_OUT] * 2], axis=0)
        before = np.pad(best, abs(units).max(), constant_values=np.inf)
        sums = before[(totals + zero + abs(units).max())[:, None] - units] + costs
        best = sums.min(axis=1)
        steps.append((sums.argmin(axis=1).astype(np.int16), units, places))
    length = room + sum(end.pick.end - start.pick.start for start, end in runs)
    best += max(UNUSED, ALL_UNUSED / length) * (min(room, MOST_FILLED) - totals * UNIT).clip(0)
    at, rows = int(np.where(totals * UNIT <= room, best, np.inf).argmin()), list[int]()
    for taken, units, places in reversed(steps):
        rows[:0] = places[taken[at]].tolist()
        at -= int(units[taken[at]])
    return rows


def _can_go(start: End, end: End, room: float) -> bool:
    can_move = len(start.times) > 1 or len(end.times) > 1
    is_needed = room >= start.pick.duration or _is_wanted(start.pick)
    return start.pick is end.pick and can_move and not is_needed


def _is_wanted(pick: vsum.Segment) -> bool:
    cheer = pick.features.get("laughter", 0) + pick.features.get("applause", 0)
    return pick.favour > 0 or bool(marks_of(pick)) or cheer > CHEER


def _choices(start: End, end: End) -> tuple[vsum.Ints, vsum.Floats, vsum.Ints]:
    """Return a run's growth in units, and the cost and the two places of its best way to each."""
    lengths = end.times - start.times[:, None]
    is_long_enough = lengths >= min(SHORTEST, end.pick.end - start.pick.start)
    costs = np.where(is_long_enough, start.costs[:, None] + end.costs, np.inf).ravel()
    units = np.ceil((start.growth[:, None] + end.growth).ravel() / UNIT - 1e-6).astype(np.int64)
    best = cheapest_of_each(units, costs)
    return units[best], costs[best], np.column_stack(np.unravel_index(best, lengths.shape))

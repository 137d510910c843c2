"""The places to which the ends of each shot may move, and what they cost apart from the beat."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

import vsum
from vsum_plugins.analysis.actions import peaks_of_action
from vsum_plugins.film.transitions import transition_of
from vsum_plugins.sound.cut_costs import cut_costs
from vsum_plugins.sound.ends import END, MOVE, START, End, edge, frames_of, losses, spared

REACH = {START: 1.3, END: 2.2}
"""Seconds by which an end may move. A start has less need to, and more to lose."""
KEPT = 0.4
"""The share of a pick that moving one end leaves, at least."""
ENCODED, LONGEST_GOP = 1.0, 2.5
"""The cost of each second that must be encoded before the first keyframe, up to so many."""
LOST_ACTION, AROUND_PEAK = 3.0, (-1.0, 1.5)
"""The cost of each second that a pick loses of these around the peak of an action."""
BETWEEN_FRAMES = 0.1
"""A time that is within these seconds of a frame is moved to it, so that durations are exact."""


class Shot(NamedTuple):
    """Picks that touch, and so play as one."""

    start: End
    end: End
    duration: float


def shots_of(
    picks: Sequence[vsum.Segment], gaps: dict[tuple[int, int], float], services: vsum.Services
) -> list[Shot]:
    """`gaps` has the ends that may move, by the pick's id and the side, and how far outward."""
    blended = _blended_seconds(services)

    def shot(run: list[vsum.Segment]) -> Shot:
        start, end = (
            _end(services, pick, side, gaps.get((id(pick), side)), blended)
            for pick, side in ((run[0], START), (run[-1], END))
        )
        return Shot(start, end, sum(pick.duration for pick in run))

    return services.map(shot, vsum.takes(picks))


def _blended_seconds(services: vsum.Services) -> float:
    """Return how much of a shot's start is encoded anyway, for its transition."""
    calls = (call for call in services.calls("vsum_compose") if "transition" in call.options)
    return max((one.seconds / 2 for c in calls if (one := transition_of(c.options))), default=0.0)


def _end(
    services: vsum.Services, pick: vsum.Segment, side: int, gap: float | None, blended: float
) -> End:
    source, time = pick.source, edge(pick, side)
    if gap is None:
        return End(pick, side, np.array([time]), np.zeros(1))
    inward = min(REACH[side], (1 - KEPT) * pick.duration, spared(pick, side))
    first, last = sorted((time - side * inward, time + side * min(REACH[side], gap)))
    frames = frames_of(services, source, first, last + LONGEST_GOP)
    times = np.append(frames["times"], source.duration)
    times = times[times <= last + vsum.EDGE]
    times = np.where(abs(times - time) <= vsum.EDGE, time, times)
    shrinkage = side * (time - times)
    if not ((shrinkage >= 0) & (shrinkage <= BETWEEN_FRAMES)).any():
        times = np.union1d(times, time)
    if source.is_photo:
        return End(pick, side, times, MOVE / 4 * abs(times - time) + (side == START) * (times > 0))
    costs = MOVE * abs(times - time) + losses(pick, side, times) + _lost_action(pick, side, times)
    costs += cut_costs(source, times, side) * (times > 0) * (times < source.duration)
    if side == START:
        keys = np.append(frames["keys"], np.inf)
        copied_from = keys[np.searchsorted(keys, times + blended - vsum.EDGE)]
        costs += ENCODED * np.minimum(copied_from - times, LONGEST_GOP)
    return End(pick, side, times, costs)


def _lost_action(pick: vsum.Segment, side: int, times: vsum.Floats) -> vsum.Floats:
    starts, ends = (times, pick.end) if side == END else (pick.start, times)
    lost = np.zeros(len(times))
    if pick.evidence:
        around = replace(pick, start=pick.start - 30, end=pick.end + 30).samples
        for first, last in peaks_of_action(around)[:, None] + AROUND_PEAK:
            lost = np.maximum(lost, np.minimum(ends, last) - np.maximum(starts, first))
    return LOST_ACTION * lost

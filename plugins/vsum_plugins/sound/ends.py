"""The places to which each end of a pick may move, and what each of them costs."""

from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

import vsum
from vsum_plugins.sound.cut_costs import cut_costs
from vsum_plugins.sound.detector import KINDS

START, END = -1, 1
REACH, SENTENCE_REACH = 8.0, 10.0
"""Seconds by which an end may move: without a transcript, and with one."""
KEPT = 0.15
"""The share of a pick that moving one end leaves, at least."""
MOVE, OFF_KEYFRAME = 0.5, 0.7
"""The cost of moving an end by a second, and of having to encode it. `cut_costs` has the others."""
LOST_FAVOUR, LOST = 3.0, {"speech": 1.0, "laughter": 3.0, "applause": 2.0}
"""The further cost of each second of these that a pick loses."""
HARMLESS = 2.0
BEFORE_MARK = 2.0
STEP = 0.25
"""Of the places within this many seconds, only the best is tried."""
INSPECTIONS = 3
TAKEN_OUT = -1
"""The place of an end whose pick is taken out."""
FAINT, NEARBY = 0.15, 45.0
"""An end is listened to closely only if the survey heard this much within these seconds."""


@dataclass
class End:
    """The start or the end of a run of picks that touch."""

    pick: vsum.Segment
    side: int
    times: vsum.Floats
    costs: vsum.Floats
    inspected: float = 0.0
    """The growth that is known to meet no fault."""

    @property
    def growth(self) -> vsum.Floats:
        return self.side * (self.times - edge(self.pick, self.side))

    @property
    def nearest(self) -> int:
        """The place that changes the pick least, without making it longer."""
        return int(np.where(self.growth > 0, -np.inf, self.growth).argmax())

    def limit(self, growth: float) -> None:
        self.costs = np.where(self.growth > growth + 1e-6, np.inf, self.costs)


def edge(segment: vsum.Segment, side: int) -> float:
    return segment.end if side == END else segment.start


def marks_of(pick: vsum.Segment) -> list[float]:
    return [mark for mark in pick.source.highlights if pick.start <= mark < pick.end + BEFORE_MARK]


def spared(pick: vsum.Segment, side: int) -> float:
    """Return the seconds by which an end can move inward before it reaches a marked moment."""
    kept = (mark - BEFORE_MARK * (side == START) for mark in marks_of(pick))
    return min((max(side * (edge(pick, side) - time), 0) for time in kept), default=np.inf)


def cheapest_of_each(groups: vsum.Array, costs: vsum.Floats) -> vsum.Ints:
    order = np.lexsort((costs, groups))
    rows: vsum.Ints = order[np.unique(groups[order], return_index=True)[1]]
    return rows


def is_near_people(footage: vsum.Footage, source: vsum.Source, time: float) -> bool:
    heard = footage.once(_heard).get(source.number, [])
    after = bisect(heard, time - NEARBY, key=lambda segment: segment.end)
    return after < len(heard) and heard[after].start < time + NEARBY


def _heard(footage: vsum.Footage) -> dict[int, list[vsum.Segment]]:
    heard = (s for s in footage.offered if any(s.features.get(kind, 0) > FAINT for kind in KINDS))
    return {number: list(own) for number, own in groupby(heard, lambda one: one.source.number)}


def ends_of_runs(
    picks: Sequence[vsum.Segment], segments: Sequence[vsum.Segment], footage: vsum.Footage
) -> list[End]:
    """Return the start and then the end of each run."""
    return footage.map(lambda end: _end(footage, *end), ends_with_gaps(picks, segments))


def ends_with_gaps(
    picks: Sequence[vsum.Segment], segments: Sequence[vsum.Segment]
) -> list[tuple[vsum.Segment, int, float, bool]]:
    """Return each end's pick and side, the seconds by which it may grow, and if it is a cut."""
    free, ends = set(map(id, picks)), []
    for _, group in groupby(segments, lambda segment: segment.source.number):
        fixed = [one for one in group if one.included or one.pinned or one.is_left_out]
        for before, pick, after in zip([None, *fixed], fixed, [*fixed[1:], None], strict=False):
            for side, other in ((START, before), (END, after)) if id(pick) in free else ():
                time = edge(pick, side)
                limit = edge(other, -side) if other else pick.source.duration * (side == END)
                gap = abs(limit - time)
                if id(other) in free and gap <= vsum.EDGE:
                    continue
                is_cut = gap > vsum.EDGE or (other is not None and not other.included)
                # Two runs may grow towards each other.
                ends.append((pick, side, gap / 2 if id(other) in free else gap, is_cut))
    return ends


def within_faults(
    ends: Sequence[End], choose: Callable[[], list[int]], footage: vsum.Footage
) -> list[int]:
    """Choose a place for each end, until none grows into a cut or a fault.

    Only the footage that an end wants to grow into is inspected.
    """
    for inspections_left in reversed(range(INSPECTIONS + 1)):
        for end in () if inspections_left else ends:
            end.limit(end.inspected)
        places = choose()
        chosen = [(end, n) for end, n in zip(ends, places, strict=True) if n != TAKEN_OUT]
        growing = [(end, end.times[n]) for end, n in chosen if end.growth[n] > end.inspected + 1e-6]
        reached = footage.extend([(end.pick, time) for end, time in growing])
        for (end, wanted), time in zip(growing, reached, strict=True):
            end.inspected = abs(time - edge(end.pick, end.side))
            if time != wanted:
                end.limit(end.inspected)
        if reached == [time for _, time in growing]:
            break
    return places


def _end(footage: vsum.Footage, pick: vsum.Segment, side: int, gap: float, is_cut: bool) -> End:
    source, time = pick.source, edge(pick, side)
    stays = End(pick, side, np.array([time]), np.zeros(1))
    has_words = is_cut and source.track("sentences", time - 1, time + 1)
    if not has_words and not (is_cut and is_near_people(footage, source, time)):
        return stays
    reach = SENTENCE_REACH if has_words else REACH
    inward, outward = min(reach, (1 - KEPT) * pick.duration, spared(pick, side)), min(reach, gap)
    first, last = sorted((time - side * inward, time + side * outward))
    frames = frames_of(footage, source, first, last)
    times = np.append(frames["times"], [source.duration] * (last >= source.duration - vsum.EDGE))
    times = np.union1d(times[abs(times - time) > vsum.EDGE], time)
    costs = cut_costs(source, times, side)
    if costs.max() < HARMLESS:
        return stays
    is_key = np.abs(times[:, None] - frames["keys"]).min(axis=1, initial=1) <= vsum.EDGE
    costs += (
        MOVE * abs(times - time)
        + OFF_KEYFRAME * ~(is_key | (times == source.duration))
        + losses(pick, side, times)
    )
    steps = np.where(times == time, np.inf, (times - first) // STEP)
    best = cheapest_of_each(steps, costs)
    return End(pick, side, times[best], costs[best])


def frames_of(
    services: vsum.Services, source: vsum.Source, start: float, end: float
) -> vsum.Columns:
    def compute() -> vsum.Columns:
        with services.reader(source) as reader:
            times, is_key = reader.frame_times(start, end)
        return {"times": times, "keys": times[is_key]}

    return services.remember(["frame times", source, start, end], compute)


def losses(pick: vsum.Segment, side: int, times: vsum.Floats) -> vsum.Floats:
    starts, ends = (times, pick.end) if side == END else (pick.start, times)
    total: vsum.Floats = LOST_FAVOUR * max(pick.favour, 0) * np.maximum(ends - starts, 0)
    for kind, cost in LOST.items():
        for span in pick.source.track(kind, float(times[0]), float(times[-1])):
            total += cost * (np.minimum(ends, span.end) - np.maximum(starts, span.start)).clip(0)
    return total

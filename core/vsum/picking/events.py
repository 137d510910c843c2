"""Showing every event of a fixed camera once, before any is shown twice."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from math import ceil, inf

from vsum.base.times import format_time
from vsum.model.ranges import Range, carve, nearest_frame, takes
from vsum.model.segment import Segment, included_seconds
from vsum.model.source import EDGE

GLIMPSE, FIRST_SHOWING = 2.0, 5.0
"""The fewest seconds worth showing of an event, and the most before a selector has its say."""
GOLDEN = 0.618
"""The share of an event by which each variant moves on, so that none repeats an earlier one."""


def with_each_event(
    segments: Sequence[Segment], budget: float, variant: int, *, whole: bool
) -> tuple[list[Segment], bool]:
    """Include part of each event that is not pinned in, or all of it if it is wanted `whole`.

    Also return whether there was room for them all.
    """
    room = budget - included_seconds(one for one in segments if one.pinned)
    events = _open_events(segments)
    if whole and sum(one.duration for own in events.values() for one in own) <= room + EDGE:
        chosen = {id(one) for own in events.values() for one in own}
        return [replace(s, included=True) if id(s) in chosen else s for s in segments], True
    shown = {one.event for one in segments if one.pinned and one.included}
    waiting = [own for event, own in events.items() if event not in shown]
    runs = [max(takes(own), key=_has_best) for own in sorted(waiting, key=_worth, reverse=True)]
    lengths = [min(sum(s.duration for s in run), inf if whole else FIRST_SHOWING) for run in runs]
    swaps: dict[int, list[Segment]] = {}
    for run, seconds in zip(runs, given := shares(lengths, room), strict=True):
        if seconds:
            swaps |= {id(one): [] for one in run}
            swaps[id(run[0])] = _with_excerpt(run, seconds, variant)
    return [piece for one in segments for piece in swaps.get(id(one), [one])], all(given)


def shares(lengths: Sequence[float], room: float) -> list[float]:
    """Give each a glimpse, in order and while that fits, and then share the rest out evenly."""
    fitting, used = list[int](), 0.0
    for row, length in enumerate(lengths):
        least = min(length, GLIMPSE, room if not fitting else inf)
        if least > EDGE and used + least <= room + EDGE:
            fitting.append(row)
            used += least
    given = [0.0] * len(lengths)
    for done, row in enumerate(sorted(fitting, key=lambda row: lengths[row])):
        given[row] = min(lengths[row], room / (len(fitting) - done))
        room -= given[row]
    return given


def unshown_notice(segments: Sequence[Segment]) -> str | None:
    """Say how many events found no room. Those that the user left out do not count."""
    shown = {one.event for one in segments if one.included and one.event}
    if not (missed := _open_events(segments).keys() - shown):
        return None
    count = len(shown) + len(missed)
    needed = ceil(GLIMPSE * count + included_seconds(one for one in segments if one.pinned))
    advice = f"-t {format_time(needed, 0)} shows a glimpse of each"
    return f"{len(missed)} of the {count} events did not fit in the length; {advice}"


def _open_events(segments: Sequence[Segment]) -> dict[int, list[Segment]]:
    events = defaultdict(list)
    for one in segments:
        if one.event and not one.pinned and not one.is_left_out:
            events[one.event].append(one)
    return events


def _worth(event: Sequence[Segment]) -> float:
    return max(one.score + one.favour for one in event)


def _best_position(run: Sequence[Segment]) -> float | None:
    having = (one for one in run if one.best is not None and one.start <= one.best <= one.end)
    return next((one.source.offset + (one.best or 0) for one in having), None)


def _has_best(run: Sequence[Segment]) -> tuple[bool, float]:
    return _best_position(run) is not None, sum(one.duration for one in run)


def _with_excerpt(run: Sequence[Segment], seconds: float, variant: int) -> list[Segment]:
    """Include so many seconds of segments that touch, around their best moment."""
    first, length = run[0].position, sum(one.duration for one in run)
    best = _best_position(run)
    middle = length / 2 if best is None else best - first
    middle = (middle + variant * GOLDEN * length) % length if variant else middle
    begin = first + max(min(middle - seconds / 2, length - seconds), 0)
    result: list[Segment] = []
    for _, group in groupby(run, lambda one: one.source.number):
        own = list(group)
        source, (earliest, latest) = own[0].source, (own[0].start, own[-1].end)
        start = max(nearest_frame(source, max(begin - source.offset, earliest), -1), earliest)
        end = min(start + seconds, latest)
        end = end if end >= latest - EDGE else nearest_frame(source, end, -1)
        if begin - source.offset < latest and end - start > EDGE:
            pieces = carve(own, Range(source, start, end), included=True, pinned=False)
            own = [replace(one, flags=()) if one.included else one for one in pieces]
            seconds -= end - start
        result += own
    return result

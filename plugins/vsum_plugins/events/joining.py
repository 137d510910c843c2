"""From a recording's bursts of movement to its events. Someone who stands still is still there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

import vsum
from vsum_plugins.events.pictures import Look, Verdict, box_mean, compare

SHORTEST = 0.7
"""Seconds. What is over sooner is a glitch, a raindrop or a lamp."""
LONGEST_WAIT = 300.0
"""Seconds after which what has come and not moved belongs to the scene, as a parked car does."""
OPEN_WAIT = 30.0
"""The same, where the recording begins or ends before that can be told."""
RESTORED = 0.25
"""A view is as it was once no more than this share of what had changed still differs."""
SHARPER = 1.15
NEAR = 0.2
WAITS, STAYS = 0.04, 0.3
"""What is left in view must be this share of the event's size, if seen to leave and if not."""


@dataclass(frozen=True)
class Burst:
    """Its times are seconds since the recording began."""

    start: float
    end: float
    best: float
    size: float
    """The share of the picture that has changed at the best moment."""
    steps: float
    before: vsum.Pixels
    after: vsum.Pixels
    first_place: vsum.Floats
    """Top, left, bottom and right, as shares of the picture."""
    last_place: vsum.Floats
    restless: vsum.Pixels


def bursts_in(found: vsum.Columns, origin: float) -> Iterator[Burst]:
    for row, (*times, size, steps) in enumerate(found["times"].tolist()):
        start, end, best = (origin + time for time in times)
        (before, after), (first, last) = found["pictures"][row], found["places"][row]
        yield Burst(start, end, best, size, steps, before, after, first, last, found["restless"])


def events_of(bursts: Sequence[Burst], duration: float, pause: float) -> list[Burst]:
    spells: list[Burst] = []
    for burst in bursts:
        if spells and _resumes(spells[-1], burst, pause):
            burst = _joined(spells.pop(), burst)
        spells.append(burst)
    events, row = [], 0
    while row < len(spells):
        event, row = spells[row], row + 1
        while (leaving := _leaving(event, spells, row)) is not None:
            for spell in spells[row : leaving + 1]:
                event = _joined(event, spell)
            row = leaving + 1
        if event.end - event.start >= SHORTEST and event.steps > 1:
            events.append(event)
    if events and events[0].start < OPEN_WAIT and _arrival(events[0]) < 0:
        events[0] = replace(events[0], start=0.0)
    if events and duration - events[-1].end < OPEN_WAIT and _arrival(events[-1]) > 0:
        events[-1] = replace(events[-1], end=duration)
    return events


def _resumes(one: Burst, other: Burst, pause: float) -> bool:
    """Movement that begins far from where the last ended is someone else's, unless it is prompt."""
    left, come = one.last_place, other.first_place
    distance = max(*(left[:2] - come[2:]), *(come[:2] - left[2:]))
    return bool(other.start - one.end <= (pause if distance <= NEAR else pause / 3))


def _joined(one: Burst, other: Burst) -> Burst:
    best = max(one, other, key=lambda burst: burst.size)
    whole = replace(best, start=one.start, end=other.end, steps=one.steps + other.steps)
    return replace(
        whole,
        before=one.before,
        after=other.after,
        first_place=one.first_place,
        last_place=other.last_place,
    )


def _differing(event: Burst, one: Look, other: Look) -> vsum.Mask | None:
    """Return None where the light has changed too much to tell."""
    restless = np.where(event.restless == 255, np.inf, event.restless).astype(np.float32)
    change = compare(one, other, restless)
    return None if change.verdict == Verdict.RELIT else change.cells


def _leaving(event: Burst, spells: Sequence[Burst], first: int) -> int | None:
    """Return the spell in which what an event left standing goes away again."""
    if first == len(spells) or spells[first].start - event.end > LONGEST_WAIT:
        return None
    before, after = Look(event.before), Look(event.after)
    left = _differing(event, before, after)
    if (
        left is None
        or left.mean() <= WAITS * event.size
        or _sharpening(before, after, left) < 1 / SHARPER
    ):
        return None
    for row in range(first, len(spells)):
        if spells[row].start - event.end > LONGEST_WAIT:
            break
        then = Look(spells[row].after)
        still = _differing(event, before, then)
        if still is not None and still[left].mean() <= RESTORED:
            gone = _differing(event, Look(spells[row].before), then)
            return row if gone is not None and gone[left].mean() > RESTORED else None
    return None


def _arrival(event: Burst) -> int:
    """Return 1 if an event left something in view, -1 if it took something away, and else 0."""
    before, after = Look(event.before), Look(event.after)
    if (left := _differing(event, before, after)) is None or left.mean() <= STAYS * event.size:
        return 0
    gain = _sharpening(before, after, left)
    return int(gain > SHARPER) - int(gain < 1 / SHARPER)


def _sharpening(before: Look, after: Look, cells: vsum.Mask) -> float:
    """An object has an outline where the pictures differ, and the place that it left has none."""
    outline = (box_mean(cells.astype(np.float32), 3) > 0.05) * Look(
        np.abs(after.grey.astype(np.int16) - before.grey).astype(np.uint8)
    ).slope
    edges = [float((outline * look.slope).sum()) + 1 for look in (before, after)]
    return edges[1] / edges[0]

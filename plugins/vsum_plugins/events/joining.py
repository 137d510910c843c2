"""From a recording's bursts of movement to its events. Someone who stands still is still there."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import takewhile

import numpy as np

import vsum
from vsum_plugins.events.bursts import CLOSE, NEAR, SAME_BURST, SOLID, Burst, distance, only_at
from vsum_plugins.events.kernels import box_mean, slope_of
from vsum_plugins.events.pictures import DRIFT, UPHEAVAL, Change, Look, compare

SHORTEST = 0.7
"""Seconds. What is over sooner is a glitch, a raindrop or a lamp."""
LONGEST_WAIT = 300.0
"""Seconds after which what has come and not moved belongs to the scene, as a parked car does."""
OPEN_WAIT = 30.0
"""The same, where the recording begins or ends before that can be told."""
DIM, UNSEEN_WAIT = 30 * SOLID, 10.0
"""A change of light can hide something of less than that weight for so many seconds."""
STEADY = 4
"""Steps in a row, which rain and noise do not make in one place."""
SHARPER = 1.15
"""How much stronger an outline is in the picture that has the object."""
SHORT_WAIT = 15.0
"""Seconds within which movement that resumes where it stopped is the same thing's."""
WAITS, STAYS = 0.04, 0.15
"""What is left in view must be this share of the event's size, if seen to leave and if not."""


def events_of(bursts: Sequence[Burst], duration: float, pause: float) -> list[Burst]:
    spells = _spells(bursts, pause)
    events, row = list[Burst](), 0
    while row < len(spells):
        event, row = spells[row], row + 1
        if event.weight < (SOLID / 2 if event.steps >= 2 * STEADY else SOLID):
            continue
        while (leaving := _goes_on_in(event, spells, row)) is not None:
            for spell in spells[row : leaving + 1]:
                event = _joined(event, spell)
            row = leaving + 1
        while events and event.start <= events[-1].end:
            event = _joined(events.pop(), event)
        if event.end - event.start >= SHORTEST and event.steps > 1 and event.weight >= SOLID:
            events.append(event)
    return _with_open_ends(events, duration) if events else []


def _with_open_ends(events: list[Burst], duration: float) -> list[Burst]:
    """A trail camera starts when the animal is there already, and may stop before it leaves."""
    first = events[0]
    if first.start < OPEN_WAIT and _gain(first, first.first_place) < 1 / SHARPER:
        events[0] = replace(first, start=0.0)
    last = events[-1]
    if duration - last.end < OPEN_WAIT and _gain(last, last.last_place) > SHARPER:
        events[-1] = replace(last, end=duration)
    return events


def _spells(bursts: Sequence[Burst], pause: float) -> list[Burst]:
    """Join bursts across brief pauses. A faint one that belongs to neither may lie between."""
    spells: list[Burst] = []
    for burst in bursts:
        for row in reversed(range(max(len(spells) - 6, 0), len(spells))):
            if _resumes(spells[row], burst, pause):
                between = [one for one in spells[row + 1 :] if one.weight >= SOLID]
                burst = reduce(_joined, [spells[row], *between, burst])
                del spells[row:]
        spells.append(burst)
    return spells


def _resumes(one: Burst, other: Burst, pause: float) -> bool:
    """Movement that begins far from where the last ended is someone else's, unless it is prompt."""
    gap, apart = other.start - one.end, distance(one.last_place, other.first_place)
    weight = min(one.weight, other.weight)
    if weight >= SOLID / 2 and apart <= NEAR / 2 and _was_hard_to_see(one, other, pause):
        return True
    fewest, most = sorted((one.steps, other.steps))
    if fewest <= 2 and most >= 2 * STEADY and (weight < SOLID or apart > CLOSE):
        pause /= 2  # a flicker near an event is not its end
    if weight < SOLID:
        return gap <= pause and apart <= CLOSE
    return gap <= (pause if apart <= NEAR else pause / 2)


def _was_hard_to_see(one: Burst, other: Burst, pause: float) -> bool:
    """Whether a gap between two movements may come from noise, or from a change of light."""
    gap = other.start - one.end
    if gap <= pause and min(one.steps, other.steps) >= STEADY:
        return True
    pictures = Look(one.after), Look(other.before)
    return gap <= 3 * pause and compare(*pictures, _restless(one)).light > UPHEAVAL


def _joined(one: Burst, other: Burst) -> Burst:
    best, last = max(one, other, key=lambda x: x.size), max(other, one, key=lambda x: x.end)
    weight, steps = max(one.weight, other.weight), one.steps + other.steps
    whole = replace(
        one,
        start=min(one.start, other.start),
        best=best.best,
        size=best.size,
        weight=weight,
        steps=steps,
    )
    if other.start - one.start < SAME_BURST:  # they begin together
        places = np.array([one.first_place, other.first_place])
        whole = replace(
            whole, first_place=np.append(places.min(axis=0)[:2], places.max(axis=0)[2:])
        )
    return replace(whole, end=last.end, after=last.after, last_place=last.last_place)


def _restless(event: Burst) -> vsum.Floats:
    return np.where(event.restless == 255, np.inf, event.restless).astype(np.float32)


def _left_in_view(event: Burst, before: Look, after: Look, here: Change) -> Iterator[vsum.Mask]:
    """Yield what differs where the movement ended, and what differs anywhere if that is much."""
    if here.weight >= SOLID / 4:
        yield here.cells
    _, cells, light, weight = compare(before, after, _restless(event))
    if light <= UPHEAVAL and cells.mean() > WAITS * event.size and weight >= 10 * SOLID:
        yield cells


def _goes_on_in(event: Burst, spells: Sequence[Burst], first: int) -> int | None:
    """Return the spell in which what an event left standing moves again, or goes away."""
    before, after = Look(event.before), Look(event.after)
    later = range(first, len(spells))
    rows = list(takewhile(lambda row: spells[row].start - event.end <= LONGEST_WAIT, later))
    if not rows:
        return None
    here = compare(before, after, only_at(event.last_place, _restless(event)))
    may_be_unseen = event.weight < DIM and here.light > DRIFT
    if event.steps > 1 and (here.cells.any() or may_be_unseen):
        wait = SHORT_WAIT if here.cells.any() else UNSEEN_WAIT
        for row in takewhile(lambda row: spells[row].start - event.end <= wait, rows):
            is_here = distance(event.last_place, spells[row].first_place) <= CLOSE
            if is_here and spells[row].weight >= SOLID / 2:
                return row
    for cells in _left_in_view(event, before, after, here) if event.weight >= SOLID else ():
        if _sharpening(before, after, cells) < 1 / SHARPER:
            continue
        for row in rows:
            pictures = spells[row].before, spells[row].after
            was, remains = (_presence(before, after, Look(one), cells) for one in pictures)
            if was < 0.5:
                break
            if remains < 0.5 and was - remains > 0.3:
                return row
    return None


def _presence(absent: Look, present: Look, look: Look, cells: vsum.Mask) -> float:
    """Return how much of an object a picture has, in whatever light: about 0 to 1."""
    empty = absent.contrast[cells]
    shape = present.contrast[cells] - empty
    return float((look.contrast[cells] - empty) @ shape / (shape @ shape + 1e-9))


def _gain(event: Burst, place: vsum.Floats) -> float:
    """Return above 1 if an event left something at a place, and below if it took something away."""
    before, after = Look(event.before), Look(event.after)
    # Something that sat there and fidgeted has made the place restless.
    keen = np.where(event.restless == 255, np.inf, 0).astype(np.float32)
    _, cells, light, weight = compare(
        before, after, only_at(place + CLOSE * np.array([-1, -1, 1, 1]), keen)
    )
    is_plain = light <= UPHEAVAL and weight >= SOLID / 2 and cells.mean() > STAYS * event.size
    return _sharpening(before, after, cells) if is_plain else 1.0


def _sharpening(before: Look, after: Look, cells: vsum.Mask) -> float:
    """An object has an outline where the pictures differ, and the place that it left has none."""
    around = box_mean(cells.astype(np.float32), 3) > 0.05
    outline = around * slope_of(after.contrast - before.contrast)
    edges = [float((outline * slope_of(one.contrast)).sum()) + 1e-6 for one in (before, after)]
    return edges[1] / edges[0]

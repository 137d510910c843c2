"""Moving the ends of shots so that the cuts fall on beats, by dynamic programming over the cuts."""

from collections.abc import Sequence
from itertools import pairwise, product

import numpy as np

import vsum
from vsum_plugins.film.music.pieces import Piece
from vsum_plugins.film.music.shots import REACH, Shot, shots_of
from vsum_plugins.film.music.soundtrack import arrange
from vsum_plugins.film.pace import LONGEST, SHORTEST
from vsum_plugins.film.rhythm.tracking import Beats
from vsum_plugins.sound.ends import (
    END,
    START,
    cheapest_of_each,
    edge,
    ends_with_gaps,
    within_faults,
)

OFF_BEAT = 9.0
"""The cost of a cut that is on no beat. One within a word costs over 30: see `cut_costs`."""
IN_BAR = np.array([0.0, 1.4, 1.0, 1.4])
"""The cost of a cut on each beat of a bar."""
DOUBT = 3.0
"""The further cost on a beat with no sureness at all."""
EXACT, AUDIBLE = 0.022, 0.06
"""Seconds from a beat: half a frame, which costs nothing, and what costs as much as no beat."""
LAST_CUT = 0.3
"""How much the film's end counts as a cut."""
TOO_BRIEF, TOO_LONG, BRIEFEST = 15.0, 3.0, 1.5
"""The cost of each second by which a shot becomes briefer or longer than the pace asks."""
SMALLEST_JUMP = 1.0
"""Shots of one take do not grow to within these seconds: the cut would look like a glitch."""
UNUSED = 2.5
"""The cost of each second of the length that is left unused."""
DRIFT, FAR_BEHIND = 0.05, 5.0
"""The cost at each cut of a second too many or too few so far, up to so many seconds."""
GRAIN, MOST_WAYS = 0.1, 250
"""Of the ways to reach a cut within these seconds, the best is kept; and so many in all."""

Ranges = list[tuple[float, float]]


def aligned_by_growing(
    picks: Sequence[vsum.Segment],
    segments: Sequence[vsum.Segment],
    room: float,
    pieces: Sequence[Piece],
    footage: vsum.Footage,
) -> Ranges | None:
    """Align free picks, which may also grow into good footage, by `room` seconds in all."""
    film = [one for one in segments if one.included]
    room = min(max(room, 0), len(picks) * sum(REACH.values()))
    beats = arrange(pieces, sum(pick.duration for pick in film) + room).beats
    if not len(beats.times):
        return None
    gaps = {(id(pick), side): gap for pick, side, gap, _ in ends_with_gaps(picks, segments)}
    for one, after in pairwise(film):
        for key in ((id(one), END), (id(after), START)) if one.source is after.source else ():
            if key in gaps:
                gaps[key] = max(gaps[key] - SMALLEST_JUMP / 2, 0)
    shots = shots_of(film, gaps, footage)
    ends = [end for shot in shots for end in (shot.start, shot.end)]
    rows = within_faults(ends, lambda: cheapest_places(shots, beats, room), footage)
    return _ranges(picks, shots, rows)


def aligned_by_shrinking(
    picks: Sequence[vsum.Segment], pieces: Sequence[Piece], services: vsum.Services
) -> Ranges:
    """Shorten picks that are not pinned, unless no more of the cuts can be brought to a beat."""
    duration = sum(pick.duration for pick in picks)
    beats, staying = arrange(pieces, duration).beats, [(one.start, one.end) for one in picks]
    if not len(beats.times):
        return staying
    gaps = dict.fromkeys(product((id(one) for one in picks if not one.pinned), (START, END)), 0.0)
    shots = shots_of(picks, gaps, services)
    rows = cheapest_places(shots, beats, None)
    before = [shot.duration for shot in shots]
    after = [
        shot.duration + shot.start.growth[start] + shot.end.growth[end]
        for shot, start, end in zip(shots, rows[::2], rows[1::2], strict=True)
    ]
    hits = [(_nearest(beats, np.cumsum(one)[:-1])[1] < AUDIBLE).sum() for one in (before, after)]
    return _ranges(picks, shots, rows) if hits[1] > hits[0] else staying


def cheapest_places(shots: Sequence[Shot], beats: Beats, room: float | None) -> list[int]:
    """Return the place of each start and end. The film should grow by `room`, if it has any."""
    choices = [_choices(shot, UNUSED if room is None else 0) for shot in shots]
    planned = np.cumsum([shot.duration for shot in shots])
    length = planned[-1] + (room or 0)
    least = np.cumsum([durations.min() for durations, _, _ in choices])
    times, totals, steps = np.zeros(1), np.zeros(1), []
    for number, (durations, costs, _) in enumerate(choices):
        times, totals = (times[:, None] + durations).ravel(), (totals[:, None] + costs).ravel()
        is_last = number == len(shots) - 1
        totals += _cost_of_cut(beats, times) * (LAST_CUT if is_last else 1)
        if room is not None:
            behind = abs(planned[number] * length / planned[-1] - times)
            totals += UNUSED * behind if is_last else DRIFT * behind.clip(0, FAR_BEHIND)
        ways = np.flatnonzero(times + least[-1] - least[number] <= length + 1e-6)
        ways = ways[cheapest_of_each(times[ways] // GRAIN, totals[ways])]
        ways = ways[np.argsort(totals[ways], kind="stable")[:MOST_WAYS]]
        times, totals = times[ways], totals[ways]
        steps.append(ways)
    way, rows = 0, list[int]()
    for ways, (_, _, places) in zip(reversed(steps), reversed(choices), strict=True):
        way, choice = divmod(int(ways[way]), len(places))
        rows[:0] = places[choice].tolist()
    return rows


def _choices(shot: Shot, losing: float) -> tuple[vsum.Floats, vsum.Floats, vsum.Ints]:
    """Return each duration that a shot can have, and the cost and the places of the best way.

    `losing` is the cost of each second less, where no other shot can make up for it.
    """
    start, end = shot.start, shot.end
    durations = shot.duration + start.growth[:, None] + end.growth
    costs = start.costs[:, None] + end.costs + losing * (shot.duration - durations)
    costs += TOO_BRIEF * (SHORTEST - durations).clip(0)
    costs += TOO_LONG * (durations - max(LONGEST, shot.duration)).clip(0)
    is_possible = np.isfinite(costs)
    if start.pick is end.pick:  # it must keep part of itself
        kept = (
            np.minimum(end.times, end.pick.end) - np.maximum(start.times, end.pick.start)[:, None]
        )
        is_possible &= kept >= end.pick.duration / 4
    # The ends that move least are always possible.
    is_possible &= durations >= min(BRIEFEST, shot.duration)
    is_possible[start.nearest, end.nearest] = True
    durations, costs = durations[is_possible], costs[is_possible]
    best = cheapest_of_each((durations * 100).round(), costs + 1e-6 * durations)
    best = np.union1d(best, durations.argmin())
    return durations[best], costs[best], np.argwhere(is_possible)[best]


def _nearest(beats: Beats, times: vsum.Floats) -> tuple[vsum.Ints, vsum.Floats]:
    """Return the beat that is nearest to each time, and the seconds to it."""
    rows = np.searchsorted((beats.times[1:] + beats.times[:-1]) / 2, times)
    return rows, abs(times - beats.times[rows])


def _cost_of_cut(beats: Beats, times: vsum.Floats) -> vsum.Floats:
    rows, apart = _nearest(beats, times)
    costs = (IN_BAR[beats.places] + DOUBT * (1 - beats.sureness))[rows]
    missed = np.interp(apart, (0, EXACT, AUDIBLE), (0, 0.05, 1))
    blended: vsum.Floats = costs + missed * (OFF_BEAT - costs)
    return blended


def _ranges(picks: Sequence[vsum.Segment], shots: Sequence[Shot], rows: Sequence[int]) -> Ranges:
    ends = zip((end for shot in shots for end in (shot.start, shot.end)), rows, strict=True)
    moved = {(id(end.pick), end.side): float(end.times[row]) for end, row in ends}

    def time(pick: vsum.Segment, side: int) -> float:
        return moved.get((id(pick), side), edge(pick, side))

    return [(time(pick, START), time(pick, END)) for pick in picks]

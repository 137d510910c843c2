"""How long a film's own sound fades: as long as its picture does, unless someone is speaking."""

from typing import NamedTuple

from vsum.model.timeline import Timeline

BRIEFEST = 0.02
"""Seconds that a fade lasts in the middle of a word, which is too brief to swallow any of it."""


class Fades(NamedTuple):
    rise: float
    """Seconds at the start."""
    fall: float
    """Seconds at the end."""


def film_fades(timeline: Timeline) -> Fades:
    """Return the fades at the two ends of the film. They hold for the footage, not the music."""
    return _sparing(timeline, 0, timeline.edges[-1], Fades(timeline.fade_in, timeline.fade_out))


def clip_fades(timeline: Timeline) -> list[Fades]:
    """Return, for each clip, its parts of the transitions at its two ends."""
    clips, edges = timeline.clips, timeline.edges
    halves = [0.0 if one.transition.kind == "cut" else one.transition.seconds / 2 for one in clips]
    halves = [0.0, *halves[1:], 0.0]
    return [
        _sparing(timeline, edges[number], edges[number + 1], Fades(*halves[number : number + 2]))
        for number in range(len(clips))
    ]


def _sparing(timeline: Timeline, start: float, end: float, wanted: Fades) -> Fades:
    free = [(end - start) / 2] * 2
    for first, last in timeline.spoken if any(wanted) else ():
        if first < end and last > start:
            free = [min(free[0], first - start), min(free[1], end - last)]
    return Fades(*(min(one, max(room, BRIEFEST)) for one, room in zip(wanted, free, strict=True)))

"""`--fit crop`: each clip's crop, which is wider than the film's shape if the subject needs it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import groupby, pairwise
from math import inf

import vsum
from vsum import Clip
from vsum_plugins.film.shape.interest import ACROSS, DOWN
from vsum_plugins.film.shape.keys import crop_keys
from vsum_plugins.film.shape.ratios import shape_of
from vsum_plugins.film.shape.runs import unbroken_runs
from vsum_plugins.film.shape.scouting import Stretch, scout
from vsum_plugins.film.shape.sizing import Shot, best_size

NARROWEST = 0.02
"""A cut list refuses a crop with much less of the picture."""


def framed(clips: Sequence[Clip], aspect: Fraction, services: vsum.Services) -> list[Clip]:
    runs = unbroken_runs(clips)
    stretches = [_stretches(run, aspect) for run in runs]
    scout([one for own in stretches for one in own], services)
    pairs = zip(runs, stretches, strict=True)
    return [clip for run, own in pairs for clip in _framed_run(run, own)]


def _stretches(run: Sequence[Clip], aspect: Fraction) -> list[Stretch]:
    """Return one for each source: a run may go on into a camera's next chapter."""
    share = float(aspect / shape_of(run[0].pick.source))
    axis, size = ACROSS if share < 1 else DOWN, max(min(share, 1 / share), NARROWEST)
    groups = ([*own] for _, own in groupby((clip.pick for clip in run), lambda p: p.source.number))
    return [Stretch(own[0].source, own[0].start, own[-1].end, axis, size) for own in groups]


def _framed_run(run: Sequence[Clip], stretches: Sequence[Stretch]) -> Iterator[Clip]:
    """The crop keeps its size from clip to clip, unless they meet at a hard cut."""
    shifts, axis, least = _shifts(stretches), stretches[0].axis, stretches[0].size
    shots = _shots(stretches, shifts)
    takes: list[tuple[list[Clip], list[Shot]]] = []
    for clip in run:
        shift = shifts[clip.pick.source.number]
        if not takes or (shots and shots[0].start < clip.pick.start + shift + vsum.EDGE):
            takes.append(([], []))
        takes[-1][0].append(clip)
        while shots and shots[0].start < clip.pick.end + shift - vsum.EDGE:
            takes[-1][1].append(shots.pop(0))
    for clips, own in takes:
        size, paths = best_size(own, least)
        starts = [shot.start for shot in own]
        for clip in clips:
            shift = shifts[clip.pick.source.number]
            keys = crop_keys(clip.pick, shift, starts, paths, axis, size) if size < 1 else ()
            yield replace(clip, crop=keys, fill="blur" if size > least else clip.fill)


def _shifts(stretches: Sequence[Stretch]) -> dict[int, float]:
    """Return, by source, what turns its times into those of the run."""
    shifts = {stretches[0].source.number: 0.0}
    for before, one in pairwise(stretches):
        shifts[one.source.number] = shifts[before.source.number] + before.end - one.start
    return shifts


def _shots(stretches: Sequence[Stretch], shifts: dict[int, float]) -> list[Shot]:
    axis, starts, looks = stretches[0].axis, [stretches[0].start], []
    for one in stretches:
        starts += [cut + shifts[one.source.number] for cut in sorted({*one.cuts})]
        looks += [look._replace(time=look.time + shifts[one.source.number]) for look in one.looks]
    shots = []
    for start, (after, end) in zip(starts, pairwise([-inf, *starts[1:], inf]), strict=True):
        own = [look for look in looks if after <= look.time + vsum.EDGE < end]
        shots.append(Shot.of(start, own, axis))
    return shots

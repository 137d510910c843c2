"""A slow move on each photo: in, out or sideways, in turn, and around its subject."""

from __future__ import annotations

from dataclasses import replace
from itertools import cycle

import vsum
from vsum_plugins.film.shape.runs import unbroken_runs

OPTIONS = {"zoom": 0.06}
"""The share of its width that a photo loses at its closest. At 0, photos stand still."""
MOST_ZOOM = 0.5
FULL_SECONDS = 3.0
"""A photo that is shown for less has a smaller move, so that it is no faster."""
MOVES = "in", "out", "across", "in", "across", "out"


@vsum.hookimpl
def vsum_check(options: vsum.Options) -> None:
    if not 0 <= options["zoom"] <= MOST_ZOOM:
        raise vsum.UsageError(f"moves.zoom must be from 0 to {MOST_ZOOM}")


@vsum.hookimpl
def vsum_compose(
    timeline: vsum.Timeline, services: vsum.Services, options: vsum.Options
) -> vsum.Timeline | None:
    if not options["zoom"] or not any(clip.pick.source.is_photo for clip in timeline.clips):
        return None
    runs = unbroken_runs(timeline.clips)
    photos = [run for run in runs if run[0].pick.source.is_photo and len(run[0].crop) < 2]
    subjects = services.map(lambda run: _subject(run[0], services), photos)
    for run, subject, move in zip(photos, subjects, cycle(MOVES)):
        run[:] = _moved(run, subject, move, options["zoom"])
    return replace(timeline, clips=tuple(clip for run in runs for clip in run))


def _subject(clip: vsum.Clip, services: vsum.Services) -> tuple[float, float]:
    """Return where the subject is within the clip's crop, across and down, from 0 to 1."""
    import numpy as np

    from vsum_plugins.film.shape.interest import PLACES, interest_map
    from vsum_plugins.film.shape.looks import looks_at

    if not (looks := looks_at(clip.pick.source, [0.0], services)):
        return 0.5, 0.5
    _, left, top, right, bottom = clip.crop_at(0)
    across, down = (PLACES - left) / (right - left), (PLACES - top) / (bottom - top)
    shares = interest_map(looks[0])[0] * np.outer(abs(down - 0.5) < 0.5, abs(across - 0.5) < 0.5)
    if not (total := shares.sum()):
        return 0.5, 0.5
    return float(shares.sum(axis=0) @ across / total), float(shares.sum(axis=1) @ down / total)


def _moved(
    run: list[vsum.Clip], subject: tuple[float, float], move: str, zoom: float
) -> list[vsum.Clip]:
    start, end, (x, y) = run[0].pick.start, run[-1].pick.end, subject
    zoom *= min((end - start) / FULL_SECONDS, 1)
    whole, side = run[0].crop_at(start), float(x > 0.5)
    y **= 2  # feet can be spared, and heads cannot
    first, last = {
        "in": (whole, _closer(whole, zoom, x, y)),
        "out": (_closer(whole, zoom, x, y), whole),
        "across": (_closer(whole, zoom, 1 - side, y), _closer(whole, zoom, side, y)),
    }[move]
    path = replace(run[0], crop=(first._replace(time=start), last._replace(time=end)))
    return [
        replace(clip, crop=tuple(_key(path, time) for time in (clip.pick.start, clip.pick.end)))
        for clip in run
    ]


def _closer(crop: vsum.Crop, zoom: float, x: float, y: float) -> vsum.Crop:
    """Zoom in, about a point of the crop."""
    time, left, top, right, bottom = crop
    across, down = zoom * (right - left), zoom * (bottom - top)
    return vsum.Crop(
        time, left + x * across, top + y * down, right - (1 - x) * across, bottom - (1 - y) * down
    )


def _key(path: vsum.Clip, time: float) -> vsum.Crop:
    return vsum.Crop(*(round(value, 4) for value in path.crop_at(time)))

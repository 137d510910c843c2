"""Dividing footage into views. A view is a run of frames so alike that one can stand for all."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PIL import Image

import vsum
from vsum.media import Glances, within_bars
from vsum_plugins.personal.appearance import colours

SIDE = 512
"""The longer side of a picture: enough for the model's 224 pixels, even between bars."""
LOOKALIKE, SHARP = 0.03, 0.3
"""Frames that differ by less than the first share a view; and by more than the second, never."""
MOST_SECONDS, LEAST_SECONDS = 16.0, 0.7
"""The lengths of views."""
MORE_DETAIL = 1.03
"""A frame with this many times the detail of another has more in it, or is sharper."""


class View(NamedTuple):
    start: float
    end: float
    picture: vsum.Pixels


class _Frame(NamedTuple):
    picture: vsum.Pixels
    tiny: vsum.Floats
    """A tiny copy, which shows that something has moved."""
    shades: vsum.Floats
    """Its colours, which a pan keeps and a cut does not."""

    @classmethod
    def of(cls, picture: vsum.Pixels) -> "_Frame":
        picture = without_bars(picture)
        tiny = Image.fromarray(picture).resize((12, 12), Image.Resampling.BOX)
        return cls(picture, np.asarray(tiny, np.float32).ravel() / 255, colours(picture))


def views_of(
    glances: Glances, times: Sequence[float], end: float, usual: float, services: vsum.Services
) -> list[View]:
    """Look at some times, and return the views from the first to `end`.

    They last `usual` seconds on average, unless the picture is steady or keeps changing sharply.
    Where it does, the second in which that happens is in no view.
    """

    def look(wanted: Sequence[float]) -> dict[float, _Frame]:
        with services.reader(glances.source) as reader:
            found = glances.pictures(reader, wanted, SIDE, services.monitor.check)
            return {time: _Frame.of(picture) for time, picture in found}

    seen = look([*times, end] if end in glances.times else times)
    sharp = [(a, b) for a, b in pairwise(seen) if _differences([seen[a], seen[b]]).max() > SHARP]
    between = [glances.times[(glances.times > a) & (glances.times < b)] for a, b in sharp]
    seen |= look([time for some in between for time in some.tolist()])
    if not (count := sum(time < end for time in seen)):
        return []
    order = sorted(seen)
    edges, apart = [*order[:count], end], _differences([seen[time] for time in order])
    wanted = math.ceil((end - edges[0]) / usual) if usual else count
    views = []
    for first, last in pairwise(divided(apart[:count, :count], edges, wanted)):
        pictures = [seen[time].picture for time in order[first:last]]
        typical = pictures[int(apart[first:last, first:last].sum(axis=1).argmin())]
        # With a fixed camera, the most typical frame is one that the subject has left.
        fullest = max(pictures, key=_detail)
        chosen = fullest if _detail(fullest) > MORE_DETAIL * _detail(typical) else typical
        until = edges[last]
        if last < len(order) and apart[last - 1, last] > SHARP and until not in glances.cuts:
            until = min(max(edges[last - 1], edges[first] + LEAST_SECONDS), until)
        views.append(View(edges[first], until, chosen))
    return views


def divided(apart: vsum.Floats, edges: Sequence[float], wanted: int) -> list[int]:
    """Join the most alike neighbours, down to `wanted` views. Return the frames that begin one.

    `apart` says how much any two frames differ, and frame `n` lasts until `edges[n + 1]`. The list
    ends with the number of frames.
    """

    def cost(first: int, middle: int, last: int) -> float:
        is_barred = apart[middle - 1, middle] > SHARP or edges[last] - edges[first] > MOST_SECONDS
        return math.inf if is_barred else float(apart[first:last, first:last].max())

    starts = list(range(len(edges)))
    while costs := list(map(cost, starts, starts[1:], starts[2:])):
        if min(costs) >= (math.inf if len(starts) - 1 > wanted else LOOKALIKE):
            break
        del starts[costs.index(min(costs)) + 1]
    return starts


def without_bars(picture: vsum.Pixels) -> vsum.Pixels:
    return picture[within_bars(picture[..., 1])]


def _detail(picture: vsum.Pixels) -> float:
    grey = np.asarray(Image.fromarray(picture).convert("L").resize((96, 96), Image.Resampling.BOX))
    return sum(float(abs(np.diff(grey.astype(np.float32), axis=axis)).mean()) for axis in (0, 1))


def _differences(frames: Sequence[_Frame]) -> vsum.Floats:
    tiny, shades = np.array([one.tiny for one in frames]), np.array([one.shades for one in frames])
    apart: vsum.Floats = np.sqrt(((tiny[:, None] - tiny) ** 2).mean(axis=2)) + 1 - shades @ shades.T
    return apart

"""Small grey views of frames, and passing over the frames that a flash lit."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import VideoReformatter

from vsum.base.arrays import Floats
from vsum.media.decode.picture import scaled
from vsum.model.source import EDGE

WIDTH, HEIGHT = 128, 72
FLASH = 0.21
"""The most seconds that a flash lasts."""
BRIGHTER = 15
"""Mean grey levels that a flash adds, at least."""


class Glimpse(NamedTuple):
    time: float
    grey: Floats
    level: float
    """The mean of `grey`."""
    size: tuple[int, int]
    """The height and width of the frame itself."""


def glimpse(scaler: VideoReformatter, frame: VideoFrame, time: float) -> Glimpse:
    grey = scaled(scaler, frame, (WIDTH, HEIGHT), "gray", binning=True).astype(np.float32)
    return Glimpse(time, grey, float(grey.mean()), (frame.height, frame.width))


def is_much_brighter(one: Glimpse, other: Glimpse) -> bool:
    return one.level > other.level + BRIGHTER


def without_flashes(frames: Iterable[Glimpse]) -> Iterator[Glimpse]:
    """Leave out each brief run of frames that are much brighter than the one before the run."""
    last: Glimpse | None = None
    lit: list[Glimpse] = []
    for one in frames:
        if lit and one.time - lit[0].time > FLASH + EDGE:  # the light stayed on
            yield from lit
            last, lit = lit[-1], []
        if last and (_is_still_lit(one, last, lit) if lit else is_much_brighter(one, last)):
            lit.append(one)
        else:
            yield one
            last, lit = one, []
    yield from lit


def _is_still_lit(one: Glimpse, unlit: Glimpse, lit: list[Glimpse]) -> bool:
    return one.level - unlit.level > (max(other.level for other in lit) - unlit.level) / 3

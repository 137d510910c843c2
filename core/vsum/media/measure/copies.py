"""Telling whether one file shows what another does, at the same times."""

from collections.abc import Callable

import numpy as np
from PIL import Image

from vsum.base.arrays import Array, Pixels
from vsum.media.decode.glances import frames_near
from vsum.media.decode.picture import Painter
from vsum.media.decode.reader import Reader

SIDE, CELL = 320, 5
"""Pixels of a picture, and of a cell. Binned straight to cells, a frame would lose colour."""
SAME_MOMENT = 0.04
"""Seconds by which a copy's frame may be late, as where it has half the frame rate."""
MEAN, MOST = 4.0, 24.0
"""Levels by which two encodings of a frame may differ: on average, and in 99% of the cells."""


def is_copy(original: Reader, copy: Reader, time: float, check: Callable[[], None]) -> bool:
    """Compare them at a time, which had better be one of the original's stops."""
    if not (found := next(frames_near(original, [time], check), None)):
        return False
    painter, shown = Painter(original.source, SIDE, binning=True), original.time(found[1])
    picture = _cells(painter.paint(found[1]))
    frames = copy.frames(shown, shown + SAME_MOMENT, check)
    gaps = (np.abs(_cells(painter.paint(frame)) - picture) for frame in frames)
    return any(gap.mean() <= MEAN and np.quantile(gap, 0.99) <= MOST for gap in gaps)


def _cells(picture: Pixels) -> Array:
    return np.asarray(Image.fromarray(picture).reduce(CELL), np.int16)

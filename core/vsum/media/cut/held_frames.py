"""Repeating a frame that is held for long, as in a screen recording, while an effect plays.

Otherwise one moment of a fade or a dissolve would stay on the screen for as long as the frame does.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from av.video.frame import VideoFrame

from vsum.base.arrays import Ints

LONG = 0.15  # seconds for which a frame must be held
STEP = 1 / 30  # seconds between its repeats


def repeat_ticks(shown: Ints, end: int, spans: Iterable[tuple[float, float]], tick: float) -> Ints:
    """Return when to repeat frames during some spans of seconds, and once after each."""
    step, edges = max(round(STEP / tick), 1), np.append(shown, end)
    ticks = [shown[:0]]
    for first, last in (span for span in spans if span[0] < span[1]):
        ticks.append(step * np.arange(int(first / tick / step), int(last / tick / step) + 2))
    grid = np.unique(np.concatenate(ticks))
    grid = grid[(grid > edges[0]) & (grid < end)]
    following = np.searchsorted(edges, grid, "right")
    since, until = grid - edges[following - 1], edges[following] - grid
    repeats: Ints = grid[((since + until) * tick > LONG) & (np.minimum(since, until) >= step / 2)]
    return repeats


def with_repeats(frames: Iterable[VideoFrame], ticks: Ints, repeats: Ints) -> Iterator[VideoFrame]:
    """Yield each frame, and again at those of the `ticks` straight after it that are `repeats`."""
    is_repeat = np.append(np.isin(ticks, repeats), False)
    for frame in frames:
        following = int(np.searchsorted(ticks, frame.pts or 0, "right"))
        yield frame
        while is_repeat[following]:
            frame.pts, following = int(ticks[following]), following + 1
            yield frame

"""Measuring camera movement and action from two or three neighbouring frames."""

from itertools import pairwise

import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import VideoReformatter

from vsum.arrays import Floats

WIDTH, HEIGHT = 128, 72
TAPER = np.outer(np.hanning(HEIGHT), np.hanning(WIDTH)).astype(np.float32) ** 0.5
BLANK = 16  # grey levels; a picture with less in it has nothing to track
STEADY = 0.15  # picture widths a second; below this, a third frame cannot show shake


class Burst:
    """The frames that follow a sample."""

    def __init__(self, scaler: VideoReformatter) -> None:
        self._scaler = scaler
        self._last: tuple[float, Floats] | None = None
        self._velocities: list[Floats] = []
        self._changes: list[float] = []
        self._is_blank = False

    def add(self, frame: VideoFrame, time: float) -> None:
        small = self._scaler.reformat(frame, WIDTH, HEIGHT, "gray", interpolation="AREA", threads=1)
        grey = small.to_ndarray().astype(np.float32)
        self._is_blank = self._last is None and bool(np.ptp(grey) < BLANK)
        if self._last and time > self._last[0]:
            shift, change = _shift_between(self._last[1], grey)
            seconds = time - self._last[0]
            size = np.array([frame.height / HEIGHT, frame.width / WIDTH])
            self._velocities.append(shift * size / max(frame.width, frame.height) / seconds)
            self._changes.append(change / 255 / seconds)
        self._last = time, grey

    @property
    def is_complete(self) -> bool:
        seen = self._velocities
        if self._is_blank:
            return True
        return len(seen) >= 2 or (len(seen) == 1 and float(np.hypot(*seen[0])) < STEADY)

    def measures(self) -> tuple[float, float, float]:
        """Return the speed, jolt and activity that `Samples` describes."""
        speed = max((np.hypot(*velocity) for velocity in self._velocities), default=0)
        jolt = max((np.hypot(*(b - a)) for a, b in pairwise(self._velocities)), default=0)
        return float(speed), float(jolt), max(self._changes, default=0.0)


def _shift_between(before: Floats, after: Floats) -> tuple[Floats, float]:
    """Return how far the picture moved, down and right, and the mean difference that remains."""
    unmoved = float(np.abs(after - before).mean())
    if unmoved < 1:
        return np.zeros(2), unmoved
    first, second = (np.fft.rfft2((grey - grey.mean()) * TAPER) for grey in (before, after))
    cross = second * first.conj()
    surface = np.fft.irfft2(cross / (np.abs(cross) + 1e-3) ** 0.8, before.shape)
    y, x = divmod(int(surface.argmax()), WIDTH)
    down, right = (y + HEIGHT // 2) % HEIGHT - HEIGHT // 2, (x + WIDTH // 2) % WIDTH - WIDTH // 2
    kept = slice(max(down, 0), HEIGHT + min(down, 0)), slice(max(right, 0), WIDTH + min(right, 0))
    moved = float(np.abs(after - np.roll(before, (down, right), (0, 1)))[kept].mean())
    if (down or right) and moved > 0.9 * unmoved:  # a subject moved, or the shot changed
        return np.zeros(2), unmoved
    rows, columns = [y - 1, y, (y + 1) % HEIGHT], [x - 1, x, (x + 1) % WIDTH]
    fraction = _vertex(surface[rows, x]), _vertex(surface[y, columns])
    return np.array([down, right]) + fraction, moved


def _vertex(values: Floats) -> float:
    """Return where a parabola through three values peaks, from the middle one."""
    curve = values[0] - 2 * values[1] + values[2]
    return float(0.5 * (values[0] - values[2]) / curve) if curve < 0 else 0.0

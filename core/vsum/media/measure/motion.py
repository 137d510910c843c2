"""Measuring camera movement and action from two or three neighbouring frames."""

from itertools import pairwise

import numpy as np
from PIL import Image

from vsum.base.arrays import Floats
from vsum.media.measure.bars import within_bars
from vsum.media.measure.flashes import FLASH, HEIGHT, WIDTH, Glimpse, is_much_brighter
from vsum.media.measure.matching import mismatch

TAPER = np.outer(np.hanning(HEIGHT), np.hanning(WIDTH)).astype(np.float32) ** 0.5
BLANK = 8  # grey levels; a picture with less in it has nothing to track
FAINT = 16  # the deviation of grey levels below which a picture has little contrast
WHITE = 200  # the mean grey level from which a flash spoils a picture
STEADY = 0.15  # picture widths a second; below this, a third frame cannot show shake
WORTH_MATCHING = 12  # grey levels of difference between frames; less if they have little contrast
MEASURES = "speed", "jolt", "activity", "mismatch"


class Burst:
    """A sample's frame and those that follow it."""

    def __init__(self, first: Glimpse) -> None:
        self.may_be_flash = False
        """Whether the first frame is nearly white, and one soon after it is not."""
        self._first = self._last = first
        self._velocities: list[Floats] = []
        self._activity = self._mismatch = 0.0
        self._is_measured = bool(np.ptp(first.grey) < BLANK)
        self._is_burnt_out = first.level > WHITE and bool(first.grey.std() < FAINT)

    def add(self, one: Glimpse) -> None:
        first = self._first
        if one.time <= self._last.time:
            return
        if first.level > WHITE and one.time < first.time + FLASH:
            self.may_be_flash |= is_much_brighter(first, one)
        if not self._is_measured:
            self._measure(self._last, one)
        self._last = one

    @property
    def is_complete(self) -> bool:
        return self._is_measured and not self.awaits_end_of_flash

    @property
    def awaits_end_of_flash(self) -> bool:
        is_early = self._last.time < self._first.time + FLASH
        return self._is_burnt_out and is_early and not self.may_be_flash

    def measures(self) -> tuple[float, ...]:
        """Return the `MEASURES` that `Samples` describes."""
        speed = max((np.hypot(*velocity) for velocity in self._velocities), default=0)
        jolt = max((np.hypot(*(b - a)) for a, b in pairwise(self._velocities)), default=0)
        return float(speed), float(jolt), self._activity, self._mismatch

    def _measure(self, before: Glimpse, after: Glimpse) -> None:
        inner = within_bars(np.maximum(before.grey, after.grey))  # bars never move
        first, second = before.grey[inner], after.grey[inner]
        shift, change = shift_between(_stretched(first), _stretched(second))
        seconds = after.time - before.time
        self._activity = max(self._activity, change / 255 / seconds)
        if is_much_brighter(before, after) or is_much_brighter(after, before):
            self._is_measured = True  # a flash leaves too little to track or match
            return
        size = np.divide(first.shape, (HEIGHT, WIDTH)) * after.size
        self._velocities.append(velocity := shift / (HEIGHT, WIDTH) * size / size.max() / seconds)
        if change > np.clip(0.6 * first.std(), 1, WORTH_MATCHING):
            gain = max(FAINT / (first.std() + 0.1), 1)  # fine snow is faint at this size
            self._mismatch = max(self._mismatch, mismatch(first * gain, second * gain))
        self._is_measured = len(self._velocities) > 1 or bool(np.hypot(*velocity) < STEADY)


def _stretched(grey: Floats) -> Floats:
    if grey.shape == (HEIGHT, WIDTH):
        return grey
    return np.asarray(Image.fromarray(grey).resize((WIDTH, HEIGHT), Image.Resampling.BILINEAR))


def shift_between(before: Floats, after: Floats) -> tuple[Floats, float]:
    """Return how far the picture moved, down and right, and the mean difference that remains."""
    unmoved = float(np.abs(after - before).mean())
    if unmoved < 1:
        return np.zeros(2), unmoved
    first, second = (np.fft.rfft2((grey - grey.mean()) * TAPER) for grey in (before, after))
    cross = second * first.conj()
    surface = np.fft.irfft2(cross / (np.abs(cross) + 1e-3) ** 0.8, before.shape)
    y, x = divmod(int(surface.argmax()), WIDTH)
    down, right = (y + HEIGHT // 2) % HEIGHT - HEIGHT // 2, (x + WIDTH // 2) % WIDTH - WIDTH // 2
    moved = float(np.abs(after[overlap(down, right)] - before[overlap(-down, -right)]).mean())
    if (down or right) and moved > 0.9 * unmoved:  # a subject moved, or the shot changed
        return np.zeros(2), unmoved
    rows, columns = [y - 1, y, (y + 1) % HEIGHT], [x - 1, x, (x + 1) % WIDTH]
    fraction = _vertex(surface[rows, x]), _vertex(surface[y, columns])
    return np.array([down, right]) + fraction, moved


def overlap(down: int, right: int) -> tuple[slice, slice]:
    """Return the part of a picture that the one before also showed, given how far it moved."""
    return slice(max(down, 0), HEIGHT + min(down, 0)), slice(max(right, 0), WIDTH + min(right, 0))


def _vertex(values: Floats) -> float:
    """Return where a parabola through three values peaks, from the middle one."""
    curve = values[0] - 2 * values[1] + values[2]
    return float(0.5 * (values[0] - values[2]) / curve) if curve < 0 else 0.0

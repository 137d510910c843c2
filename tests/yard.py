"""What a fixed camera sees: a yard, and boxes that cross it."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter

from tests.videos import make_video

SIZE, RATE = (128, 72), 8
YARD = 120 + 90 * gaussian_filter(np.random.default_rng(0).normal(size=SIZE[::-1]), 2)


class Visit(NamedTuple):
    start: float
    end: float
    top: int = 30
    size: int = 12
    contrast: int = -70
    stands: bool = False

    def draw(self, picture, time):
        if self.start <= time < self.end:
            walked = time - self.start
            if self.stands:
                walked = min(walked, 1) + max(time - self.end + 1, 0)
            left = 10 + round(12 * walked) % 100
            picture[self.top :][: self.size, left : left + self.size] = 120 + self.contrast


def film_yard(path, seconds, visits, *, since=0.0, weather=None, noise=0.0, gop=2 * RATE, **more):
    """`weather(picture, time)` changes a grey picture in place."""

    def draw(number):
        picture, time = YARD.copy(), since + number / RATE
        for visit in visits:
            visit.draw(picture, time)
        if weather:
            weather(picture, time)
        if noise:
            picture += np.random.default_rng(number).normal(0, noise, picture.shape)
        return picture.clip(0, 255).astype(np.uint8)[..., None].repeat(3, axis=2)

    return make_video(path, seconds, size=SIZE, rate=RATE, draw=draw, gop=gop, audio=None, **more)

"""Drawn footage with known content, for tests of what vsum picks."""

from functools import cache

import numpy as np
from scipy import ndimage

from tests.videos import make_video

SIZE, RATE = (320, 180), 10


@cache
def scenery(seed):
    """Sharp patches of four colours, larger than the picture."""
    random = np.random.default_rng(seed)
    patches = ndimage.gaussian_filter(random.normal(size=(260, 640)), 9, mode="wrap")
    colours = random.integers(0, 120, 3) + np.array([[0], [45], [90], [135]])
    return colours.astype(np.uint8)[np.digitize(patches, np.quantile(patches, [0.25, 0.5, 0.75]))]


def view(seed, left=0, top=40):
    return np.roll(scenery(seed)[top : top + SIZE[1]], -left, axis=1)[:, : SIZE[0]].copy()


def pan(time, seed=0):
    return view(seed, round(time * 20))


def with_subject(picture, time):
    left = round(20 + time * 70) % 280
    picture[70:110, left : left + 24] = (255, 30, 30)
    return picture


def spoil(kind, time, seed=0):
    """The pan of `seed`, with a fault."""
    if kind == "shaky":
        frame = round(time * RATE)
        return view(seed, round(time * 20) + 30 * (frame % 2), 15 + 35 * (frame % 3 == 0))
    if kind == "blurry":
        return ndimage.gaussian_filter(pan(time, seed), (6, 6, 0))
    return pan(time, seed) // 24 + {"dark": 0, "uniform": 150}[kind]


def film(path, seconds, scene, **options):
    """Record `scene(time)` as a camera would, with a keyframe every second."""
    options = {"gop": RATE, "audio": None} | options
    return make_video(
        path, seconds, size=SIZE, rate=RATE, draw=lambda n: scene(n / RATE), **options
    )


def seconds_within(segments, start, end):
    return sum(max(min(one.end, end) - max(one.start, start), 0) for one in segments)

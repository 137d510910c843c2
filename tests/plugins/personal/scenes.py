"""Footage of scenes that differ in colour, and in which coloured squares stand for people."""

import numpy as np

from tests.videos import make_video

RATE, SECONDS, SIZE = 10, 6, (160, 96)
COLOURS = [(200, 90, 60), (70, 170, 80), (70, 100, 200), (200, 190, 80), (170, 80, 180)]
COLOURS += [(80, 190, 190)]


def scene(kind, number=0):
    y, x = np.mgrid[: SIZE[1], : SIZE[0]]
    blocks = np.random.default_rng(kind).uniform(0.4, 1, (12, 997))
    light = blocks[y // 12, (x + 2 * number) // 12]
    return (light[..., None] * COLOURS[kind]).astype(np.uint8)


def film(path, kinds, paint=lambda picture, time: None):
    def draw(number):
        picture = scene(kinds[number // (RATE * SECONDS)], number)
        paint(picture, number / RATE)
        return picture

    seconds = SECONDS * len(kinds)
    return make_video(path, seconds, size=SIZE, rate=RATE, gop=RATE, draw=draw, audio=None)


def seconds_of(summary, *places):
    """How much of a summary comes from the scenes at these places in the reel."""
    return sum(
        max(min(pick.end, SECONDS * (place + 1)) - max(pick.start, SECONDS * place), 0)
        for pick in summary.picks
        for place in places
    )


def spans(summary):
    return [(pick.start, pick.end) for pick in summary.picks]

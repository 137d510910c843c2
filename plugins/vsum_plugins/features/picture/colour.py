"""Colour: HSV means, Itten's histograms and contrasts, and the emotions that they suggest."""

import numpy as np

from vsum import Floats, Pixels
from vsum_plugins.features.picture.kernels import (
    HUE_BINS,
    SATURATION_BINS,
    VALUE_BINS,
    measure_colour,
)

EMOTIONS = np.array([[0.22, 0.60, 0.32], [0.69, -0.31, -0.76]])
"""Pleasure, arousal and dominance from saturation and value (Valdez and Mehrabian, 1994)."""


def colour_and_luminance(pictures: Pixels) -> tuple[Floats, Pixels]:
    """Return 32 colour features for each picture, and the pictures in grey."""
    count, height, width, _ = pictures.shape
    grey = np.empty((count, height, width), np.uint8)
    sums = np.zeros((count, 6))
    itten = np.zeros((count, HUE_BINS + SATURATION_BINS + VALUE_BINS))
    for n in range(count):
        measure_colour(pictures[n], grey[n], sums[n], itten[n])
    whole = sums[:, :3] / (height * width)
    centre = sums[:, 3:] / ((height - 2 * (height // 3)) * (width - 2 * (width // 3)))
    itten /= height * width
    parts = np.split(itten, [HUE_BINS, HUE_BINS + SATURATION_BINS], axis=1)
    contrasts = [part.std(axis=1) for part in parts]
    emotions = whole[:, 1:2] * EMOTIONS[0] + whole[:, 2:3] * EMOTIONS[1]
    return np.column_stack([whole, centre, itten, *contrasts, emotions]), grey

"""The paper's 59 features of a frame, computed at one size so that they mean the same at any."""

from collections.abc import Iterable

import numpy as np
from PIL import Image

from vsum import Floats, Pixels
from vsum_plugins.features.picture.colour import colour_and_luminance
from vsum_plugins.features.picture.quality import BLOCK, jpeg_quality, tenengrad, tone
from vsum_plugins.features.picture.saliency import saliency
from vsum_plugins.features.picture.texture import haralick

SIDE = 160
"""Half a sample's size, where little is left of the source's scaling and compression."""


def frame_features(pictures: Iterable[Pixels]) -> Floats:
    """Return a row for each of some pictures of one shape, in the order of `names.FRAME`."""
    colour, grey = colour_and_luminance(np.stack([shrink(one) for one in pictures]))
    measures = haralick, tone, jpeg_quality, tenengrad, saliency
    return np.column_stack([colour, *(measure(grey) for measure in measures)])


def shrink(picture: Pixels) -> Pixels:
    image = Image.fromarray(picture)
    width, height = (max(round(side * SIDE / max(image.size)), 2 * BLOCK) for side in image.size)
    if image.size == (2 * width, 2 * height):
        return np.asarray(image.reduce(2))  # the same average, several times as fast
    return np.asarray(image.resize((width, height), Image.Resampling.BOX))

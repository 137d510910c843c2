"""Dark and blurry photos. One is looked at for seconds, so less is forgiven than in video."""

import numpy as np

import vsum

DARK, DIM = 0.1, 0.3
"""The mean brightness, and the range of it: a night scene has lights, and a failed photo none."""
BLURRY = 0.27
REACH = 8
DIRECTIONS = (0, 1), (1, 0), (1, 1), (1, -1)


def faults(samples: vsum.Samples) -> dict[str, list[bool]]:
    dark = bool(samples["luminance"][0] < DARK and samples["contrast"][0] < DIM)
    return {"dark": [dark], "blurry": [not dark and crispness(samples.pictures()[0]) < BLURRY]}


def crispness(picture: vsum.Pixels) -> float:
    """Compare steep steps over one pixel with those over eight, in the worst direction.

    A shaken camera smears a photo one way, and leaves the edges along that way sharp.
    """
    grey = picture[..., 1].astype(np.float32)
    height, width = grey.shape
    if min(height, width) <= 2 * REACH:
        return 1.0

    def steepness(down: int, right: int) -> float:
        moved = grey[REACH + down :, REACH + right :][: height - 2 * REACH, : width - 2 * REACH]
        steps = np.square(np.square(moved - grey[REACH:-REACH, REACH:-REACH]))
        return float(steps.mean() ** 0.25)

    return min((steepness(y, x) + 1) / (steepness(REACH * y, REACH * x) + 1) for y, x in DIRECTIONS)

"""Hard cuts between samples."""

import numpy as np

import vsum


@vsum.hookimpl
def vsum_describe_frames(pictures: vsum.Pixels) -> dict[str, vsum.Array]:
    """Give `palette`: the root of a soft 5x5x5 colour histogram, which movement hardly changes."""
    colours = pictures[:, 2::5, 2::5].reshape(len(pictures), -1, 3) * np.float32(4 / 255)
    weights = (1 - np.abs(colours[..., None] - np.arange(5, dtype=np.float32))).clip(0)
    red, green, blue = weights.transpose(2, 0, 1, 3)
    pairs = (red[..., None] * green[..., None, :]).reshape(len(pictures), -1, 25)
    shares = (pairs.transpose(0, 2, 1) @ blue).reshape(len(pictures), -1) / colours.shape[1]
    return {"palette": np.sqrt(shares)}


@vsum.hookimpl
def vsum_detect_cuts(samples: vsum.Samples) -> vsum.Mask:
    change = np.linalg.norm(np.diff(samples["palette"], axis=0), axis=1)
    return np.append(change > 0.4, False)

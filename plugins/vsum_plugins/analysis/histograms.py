"""The paper's frame descriptor: colour and edge histograms of the frame and of its quadrants."""

import numpy as np

import vsum

LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)


@vsum.hookimpl
def vsum_describe_frames(pictures: vsum.Pixels) -> dict[str, vsum.Array]:
    """Give `histograms`: 5 regions of 444 bins, each histogram of unit length, at 160 pixels."""
    from PIL import Image

    from vsum_plugins.analysis.kernels import COLOUR_BINS, EDGE_BINS, REGION, count_quadrants

    counts = np.zeros((len(pictures), 5, REGION), np.float32)
    for picture, regions in zip(pictures, counts, strict=True):
        half = np.asarray(Image.fromarray(picture).reduce(2))
        count_quadrants(half, half @ LUMINANCE, regions[1:])
    counts[:, 0] = counts[:, 1:].sum(axis=1)
    for histogram in np.split(counts, np.cumsum([COLOUR_BINS] * 3 + [EDGE_BINS]), axis=2):
        histogram /= np.maximum(np.linalg.norm(histogram, axis=2, keepdims=True), 1e-9)
    return {"histograms": counts.reshape(len(pictures), -1).astype(np.float16)}

import colorsys

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from vsum_plugins.analysis import histograms, quality

LUMINANCE = [0.2126, 0.7152, 0.0722]


def picture(seed):
    noise = np.random.default_rng(seed).random((36, 64, 3))
    return (ndimage.gaussian_filter(noise, (2, 2, 0)) * 1500 - 620).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("seed", range(3))
def test_histograms_match_a_plain_reference(seed):
    half = np.asarray(Image.fromarray(picture(seed)).reduce(2))
    hsv = np.apply_along_axis(lambda rgb: colorsys.rgb_to_hsv(*rgb), 2, half / 255)
    scharr = np.outer([3, 10, 3], [-1, 0, 1])
    across, down = (ndimage.correlate(half @ LUMINANCE, one) for one in (scharr, scharr.T))
    edges = [np.arctan2(down, across) % np.pi / np.pi, (np.hypot(across, down) / 256).clip(0, 1)]
    inner = np.pad(np.ones((16, 30), bool), 1)
    found = histograms.vsum_describe_frames(picture(seed)[None])["histograms"].reshape(5, 444)
    for region, own in zip(
        [np.s_[:], np.s_[:9, :16], np.s_[:9, 16:], np.s_[9:, :16], np.s_[9:, 16:]],
        found,
        strict=True,
    ):
        expected = [np.histogram(hsv[region][..., c], 128, (0, 1))[0] for c in range(3)]
        expected += [np.histogram(one[region][inner[region]], 30, (0, 1))[0] for one in edges]
        for plain, fast in zip(expected, np.split(own, [128, 256, 384, 414]), strict=True):
            assert plain @ fast / np.linalg.norm(plain) == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_the_papers_measures_match_a_plain_reference(seed):
    grey = picture(seed) @ LUMINANCE
    found = quality.vsum_describe_frames(picture(seed)[None])
    energy = ndimage.sobel(grey, 0) ** 2 + ndimage.sobel(grey, 1) ** 2
    fullest = np.sort(np.histogram(grey, 128, (0, 256))[0])[-6:].sum() / grey.size
    assert found["luminance"][0] == pytest.approx(grey.mean() / 255, rel=1e-4)
    assert found["tenengrad"][0] == pytest.approx(energy[1:-1, 1:-1].mean(), rel=1e-4)
    assert found["variety"][0] == pytest.approx(1 - fullest, abs=0.002)

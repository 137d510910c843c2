"""Each of the 59 features against a plain, slow statement of its definition."""

import colorsys
import math
from collections import Counter

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage, stats

from tests.videos import numbered_picture
from vsum_plugins.features.picture.frames import frame_features, shrink
from vsum_plugins.features.picture.names import FRAME


def noisy(seed, size):
    noise = np.random.default_rng(seed).normal(0, 12, (size[1], size[0], 3))
    return (numbered_picture(seed, size, seed) + noise).clip(0, 255).astype(np.uint8)


def colour(picture):
    hsv = np.array([[colorsys.rgb_to_hsv(*pixel) for pixel in row] for row in picture / 255])
    rows, columns = len(hsv) // 3, len(hsv[0]) // 3
    _, s, v = whole = hsv.mean(axis=(0, 1))
    histograms = [
        np.histogram((hsv[..., n] + 1e-9).clip(0, 1), bins, (0, 1))[0] / hsv[..., 0].size
        for n, bins in enumerate((12, 5))
    ]
    histograms.append(np.histogram(picture.max(axis=2), 3, (0, 256))[0] / hsv[..., 0].size)
    return [
        *whole,
        *hsv[rows:-rows, columns:-columns].mean(axis=(0, 1)),
        *np.concatenate(histograms),
        *map(np.std, histograms),
        *(0.69 * v + 0.22 * s, -0.31 * v + 0.60 * s, -0.76 * v + 0.32 * s),
    ]


def haralick(grey, down, across):
    levels, pairs = (grey // 16).tolist(), Counter()
    for y, x in np.ndindex(grey.shape):
        if y + down < len(levels) and 0 <= x + across < len(levels[0]):
            i, j = levels[y][x], levels[y + down][x + across]
            pairs.update([(i, j), (j, i)])
    p = {pair: count / pairs.total() for pair, count in pairs.items()}

    def shares(of):
        result = Counter()
        for (i, j), share in p.items():
            result[of(i, j)] += share
        return result

    def expected(of):
        return sum(of(i, j) * share for (i, j), share in p.items())

    def variance(of):
        return expected(lambda i, j: of(i, j) ** 2) - expected(of) ** 2

    def entropy(of):
        return stats.entropy(list(shares(of).values()), base=2)

    margin, joint = shares(lambda i, j: i), entropy(lambda i, j: (i, j))
    first = expected(lambda i, j: -math.log2(margin[i] * margin[j]))
    second = -sum(a * b * math.log2(a * b) for a in margin.values() for b in margin.values())
    return [
        expected(lambda i, j: p[i, j]),
        expected(lambda i, j: (i - j) ** 2),
        (expected(lambda i, j: i * j) - expected(lambda i, j: i) ** 2) / variance(lambda i, j: i),
        variance(lambda i, j: i),
        expected(lambda i, j: 1 / (1 + (i - j) ** 2)),
        expected(lambda i, j: i + j),
        variance(lambda i, j: i + j),
        entropy(lambda i, j: i + j),
        joint,
        variance(lambda i, j: abs(i - j)),
        entropy(lambda i, j: abs(i - j)),
        (joint - first) / entropy(lambda i, j: i),
        math.sqrt(1 - math.exp(-2 * (second - joint))),
    ]


def jpeg_quality(grey):
    terms = []
    for lines in (grey.tolist(), grey.T.tolist()):
        steps = [[line[x + 1] - line[x] for x in range(len(line) - 1)] for line in lines]
        b = np.mean([abs(step) for line in steps for x, step in enumerate(line) if x % 8 == 7])
        z = np.mean([line[x] * line[x + 1] < 0 for line in steps for x in range(len(line) - 1)])
        terms.append((b, (8 * np.abs(steps).mean() - b) / 7, z))
    b, a, z = np.mean(terms, axis=0)
    return -245.8909 + 261.9373 * b**-0.02399 * a**0.01602 * z**0.00643


def saliency(grey):
    square = Image.fromarray(grey.astype(np.uint8)).resize((48, 48), Image.Resampling.BOX)
    spectrum = np.fft.fft2(np.asarray(square, float))
    residual = np.log(abs(spectrum)) - ndimage.uniform_filter(np.log1p(abs(spectrum)), mode="wrap")
    salience = abs(np.fft.ifft2(np.exp(residual + 1j * np.angle(spectrum))))
    salience = (salience - salience.min()) / np.ptp(salience)
    return [salience[y : y + 16, x : x + 16].mean() for y in (0, 16, 32) for x in (0, 16, 32)]


def reference(picture):
    grey = np.floor(picture @ [0.2126, 0.7152, 0.0722] + 0.5 + 1e-9).astype(int)
    equalised = stats.rankdata(grey, "max").reshape(grey.shape) / grey.size
    return [
        *colour(picture),
        *np.mean([haralick(grey, *way) for way in [(0, 1), (1, 0), (1, 1), (1, -1)]], axis=0),
        np.ptp(grey) / grey.mean(),
        -np.sqrt(np.mean((grey / 255 - equalised) ** 2)),
        -abs(stats.skew(grey.ravel())),
        jpeg_quality(grey),
        sum(ndimage.sobel(grey, axis)[1:-1, 1:-1] ** 2 for axis in (0, 1)).mean(),
        *saliency(grey),
    ]


@pytest.mark.parametrize("seed, size", [(1, (160, 90)), (2, (61, 160))])
def test_every_feature_matches_its_reference(seed, size):
    picture = noisy(seed, size)
    found = dict(zip(FRAME, frame_features([picture])[0], strict=True))
    assert len(found) == 59
    assert found == pytest.approx(dict(zip(FRAME, reference(picture), strict=True)), abs=1e-6)


def test_a_picture_has_the_same_features_in_any_batch():
    pictures = [noisy(seed, (320, 180)) for seed in range(3)]
    assert frame_features(pictures)[1] == pytest.approx(frame_features(pictures[1:2])[0], abs=1e-12)


def test_features_do_not_depend_on_the_size():
    picture = noisy(3, (320, 180))
    larger = picture.repeat(3, axis=0).repeat(3, axis=1)
    assert np.abs(shrink(larger).astype(int) - shrink(picture)).max() <= 1
    assert frame_features([larger]) == pytest.approx(frame_features([picture]), rel=0.03, abs=0.02)


@pytest.mark.parametrize("level", [0, 128, 255])
@pytest.mark.parametrize("shape", [(180, 320), (320, 16), (2, 2)])
def test_flat_and_odd_pictures_have_finite_features(level, shape):
    assert np.isfinite(frame_features([np.full((*shape, 3), level, np.uint8)])).all()

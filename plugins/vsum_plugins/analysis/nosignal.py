"""A label for what a recorder shows when it has no signal: snow, colour bars or a blue screen."""

from itertools import groupby

import numpy as np

import vsum

FLAGS = [vsum.Flag("no-signal", "snow or a test pattern")]
FLAT = 10
"""Levels by which the colour of a generated bar or screen may vary."""
BARS = [[1, 1, 0], [0, 1, 1], [0, 1, 0], [1, 0, 1], [1, 0, 0], [0, 0, 1]]
"""Yellow, cyan, green, magenta, red and blue: the order in SMPTE's, EBU's and ARIB's patterns."""
PLAIN = 0.85
"""The share of a blue screen that has no words on it."""
GRAIN, COARSE = 3.0, 0.3
"""Snow varies by at least this many grey levels, and by at most this share of that over cells."""
CELL = 8
DARKEST, TINT = 30, 15
RANDOM = 0.55
"""The least mismatch between two frames of snow."""
UNCORRELATED = 0.2
MOVING = 0.005
"""Picture widths a second."""


@vsum.hookimpl
def vsum_describe_frames(pictures: vsum.Pixels) -> dict[str, vsum.Array]:
    """Give `test_pattern`, and `snowy`: all fine grain, as gravel or rain may be too."""
    from vsum.media import within_bars

    small = pictures[:, 1::3, 1::3]
    inner = [one[within_bars(np.maximum(one[..., 1], one[..., 2]))] for one in small]
    red, green, blue = np.moveaxis(pictures[:, ::9, ::9].astype(np.int16), 3, 0)
    has_pure_blue = (blue - np.maximum(red, green) > 50).mean(axis=(1, 2)) > 0.01  # most has none
    patterns = [
        may_be and (_has_colour_bars(one) or _is_blue_screen(one))
        for one, may_be in zip(inner, has_pure_blue, strict=True)
    ]
    return {"test_pattern": np.array(patterns), "snowy": np.array([*map(_is_all_grain, inner)])}


@vsum.hookimpl
def vsum_label_frames(samples: vsum.Samples) -> dict[str, vsum.Mask]:
    snow = samples["snowy"] & (samples["mismatch"] > RANDOM)
    # A frame of snow is often repeated, by a recorder or by an encoder that is out of bits.
    for row in np.flatnonzero(samples["snowy"] & ~snow).tolist():
        snow[row] = _changes_without_moving(samples.part(max(row - 2, 0), row + 3))
    return {"no-signal": snow | samples["test_pattern"]}


def _changes_without_moving(samples: vsum.Samples) -> bool:
    if samples["speed"][samples["snowy"]].max() > MOVING:
        return False
    around = samples["thumbnail"][samples["snowy"]].astype(np.float32)
    around -= around.mean(axis=1, keepdims=True)
    around /= np.linalg.norm(around, axis=1, keepdims=True) + 1
    correlations = (around[1:] * around[:-1]).sum(axis=1)
    return bool(len(correlations) and correlations.max() < UNCORRELATED)


def _has_colour_bars(picture: vsum.Pixels) -> bool:
    """Look along a few lines, since a station's name may cover some of them."""
    lines = picture[np.arange(1, 12, 2) * len(picture) // 20].transpose(2, 0, 1).copy()
    brightest = lines.max(axis=0)
    is_vivid = brightest - lines.min(axis=0) > np.maximum(0.6 * brightest, 60)
    crossing = 0
    for row in np.flatnonzero(is_vivid.mean(axis=1) > 0.5):
        primaries = (lines[:, row] > brightest[row] / 2).T[is_vivid[row]].tolist()
        wide = [colour for colour, run in groupby(primaries) if len([*run]) > len(primaries) / 14]
        crossing += wide in (BARS, BARS[::-1])  # upside down, too
    return crossing >= 3


def _is_blue_screen(picture: vsum.Pixels) -> bool:
    """A sky or the sea is paler, and shades from one side to the other."""
    pixels = picture[::3, ::4].reshape(-1, 3)
    red, green, blue = colour = np.sort(pixels, axis=0)[len(pixels) // 2].astype(int)
    if blue < 100 or red > 0.3 * blue or green > 0.4 * blue:
        return False
    return bool((np.abs(pixels - colour).max(axis=1) <= FLAT).mean() > PLAIN)


def _is_all_grain(picture: vsum.Pixels) -> bool:
    from PIL import Image

    grey = picture[..., 1]
    spread, cells = grey[::3].std(dtype=np.float32), Image.fromarray(grey).reduce(CELL)
    if spread < GRAIN or np.std(np.asarray(cells)) > COARSE * spread:
        return False
    colour = np.median(picture, axis=(0, 1))  # grey, unlike words on black or a hatched logo
    return bool(colour.min() > DARKEST and np.ptp(colour) < TINT)

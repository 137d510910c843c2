"""A small convolutional network that tells speech, laughter and applause from other sounds.

`tests/training/hearing.py` trains it.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vsum import Floats

KINDS = "speech", "laughter", "applause"
WEIGHTS = Path(__file__).with_name("detector.npz")
FRAMES_A_SECOND = 50
WINDOW = 0.032
BANDS, LOWEST, HIGHEST = 48, 60.0, 7600.0
SILENT_POWER = 1e-10
DILATIONS = 1, 2, 4, 8, 16
BACKGROUND = 25
"""Frames on each side over which a band's usual level is taken."""
REACH = (BACKGROUND + sum(DILATIONS) + 2) / FRAMES_A_SECOND
"""Seconds on each side that a frame's result depends on."""


def detect(sound: Floats, rate: int) -> Floats:
    """Return the probability of each kind in each frame, shaped (frames, kinds)."""
    power = band_power(sound, rate)
    if not (power > SILENT_POWER).any():
        return np.zeros((len(power), len(KINDS)), np.float32)
    weights = _weights()
    hidden = np.maximum(_convolved(inputs(power), weights, "first", 1), 0)
    for dilation in DILATIONS:
        hidden += np.maximum(_convolved(hidden, weights, f"every {dilation}", dilation), 0)
    logits = hidden @ weights["last"] + weights["last bias"]
    probabilities: Floats = (1 + np.tanh(logits / 2)) / 2
    return probabilities


def band_power(sound: Floats, rate: int) -> Floats:
    """Return a mel spectrogram, shaped (frames, bands): the same whatever the sample rate."""
    taper, filters = _filters(rate)
    middles = (np.arange(len(sound) * FRAMES_A_SECOND // rate) + 0.5) * rate / FRAMES_A_SECOND
    windows = sliding_window_view(np.pad(sound, len(taper) // 2 + 1), len(taper))
    spectra = np.fft.rfft(windows[middles.astype(int)] * taper)[:, : len(filters)]
    power: Floats = (spectra.real**2 + spectra.imag**2) @ filters
    return power


def inputs(power: Floats) -> Floats:
    """Give each frame its level, its spectrum's shape, and how it differs from those around it."""
    levels = np.log10(power + np.float32(SILENT_POWER))
    sums = np.cumsum(np.concatenate([np.zeros((1, BANDS)), levels]), axis=0)
    rows = np.arange(len(levels))
    first, last = np.maximum(rows - BACKGROUND, 0), np.minimum(rows + BACKGROUND + 1, len(rows))
    usual = (sums[last] - sums[first]) / (last - first)[:, None]
    level = levels.mean(axis=1, keepdims=True)
    return np.hstack([level / 2 + 3, (levels - level) / 2, levels - usual], dtype=np.float32)


def _convolved(rows: Floats, weights: Mapping[str, Floats], layer: str, step: int) -> Floats:
    before, middle, after = rows @ weights[layer]
    result: Floats = middle + weights[f"{layer} bias"]
    result[step:] += before[:-step]
    result[:-step] += after[step:]
    return result


@cache
def _filters(rate: int) -> tuple[Floats, Floats]:
    size = 2 * round(WINDOW * rate / 2)
    taper = np.hanning(size)
    mels = np.linspace(np.log1p(LOWEST / 700), np.log1p(HIGHEST / 700), BANDS + 2)
    corners, hertz = 700 * np.expm1(mels), np.fft.rfftfreq(size, 1 / rate)
    hertz = hertz[hertz <= HIGHEST]
    triangles = [np.interp(hertz, corners[n : n + 3], [0, 1, 0]) for n in range(BANDS)]
    return (taper / taper.sum()).astype(np.float32), np.array(triangles, np.float32).T


@cache
def _weights() -> dict[str, Floats]:
    with np.load(WEIGHTS) as stored:
        return {name: stored[name].astype(np.float32) for name in stored}

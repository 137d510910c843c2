"""Working out the gains that bring a sound to a loudness, and keep its peaks under a ceiling.

All are in dB, with one for each cell that a `Meter` measures.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vsum.base.arrays import Floats
from vsum.media.measure.lufs import SILENT_LUFS, in_steps, integrated_loudness

ATTACK, RELEASE = 2.0, 0.5  # dB a cell: 400 and 100 dB a second
HOLD = 2  # cells on each side of a peak, so that the gain does not follow a bass note's wave
MOST_DRIVE = 20.0  # dB of further gain, to make up for what the peaks lose
NEAR_ENOUGH = 0.05


def decibels(peaks: Floats) -> Floats:
    return 20 * np.log10(np.maximum(peaks, 1e-10))


def widened(values: Floats, cells: int) -> Floats:
    """Return the greatest value within some cells of each."""
    windows = sliding_window_view(np.pad(values, cells, "edge"), 2 * cells + 1)
    greatest: Floats = windows.max(axis=1)
    return greatest


def limited(gain: float, headroom: Floats) -> Floats:
    """Return `gain`, with a smooth dip wherever it is more than there is room for."""
    dips, cells = widened((gain - headroom).clip(0), HOLD), np.arange(len(headroom))
    dips = np.maximum.accumulate(dips + RELEASE * cells) - RELEASE * cells
    early = np.maximum.accumulate(dips[::-1] + ATTACK * cells) - ATTACK * cells
    gains: Floats = gain - early[::-1]
    return gains


def loudness_with(gains: Floats, powers: Floats) -> float:
    return integrated_loudness(in_steps(powers * 10 ** (gains / 10)))


def gains_for(loudness: float | None, powers: Floats, headroom: Floats) -> Floats:
    """With no loudness, or nothing to hear, only the peaks are limited."""
    if loudness is None or (own := integrated_loudness(in_steps(powers))) == SILENT_LUFS:
        return limited(0, headroom)
    gain = loudness - own
    most = gain + MOST_DRIVE
    for _ in range(30):
        gains = limited(gain, headroom)
        short = loudness - loudness_with(gains, powers)
        if abs(short) < NEAR_ENOUGH or gain == most:
            break
        gain = min(gain + short, most)
    return gains

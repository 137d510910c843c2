"""The grid of music that keeps one tempo, which holds the pulse through syncopated passages."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import vsum

REACH = 96
"""The beats on each side of a moment that have a say in its grid."""
LEEWAY = 1.05
"""The exact period is sought within this factor of the rough one."""
SHARPNESS = 8
"""The power that leaves little to the off-beats, even if they are nearly as likely as the beats."""


def on_grid(chances: vsum.Floats, rough_period: float) -> vsum.Floats:
    """Return how surely each frame is on the grid, from 0 to 1, given its chance of a beat.

    Frames that lie whole periods apart pool their chances. Where the tempo wanders, that
    leaves no peaks, and so no frame is on the grid.
    """
    period = _exact_period(chances, rough_period)
    lags = np.round(np.arange(2 * REACH + 1) * period).astype(int)
    weights = np.bincount(lags, np.hanning(len(lags)))
    pooled, total = (
        np.convolve(one, weights)[lags[REACH] :][: len(chances)]
        for one in (chances, np.ones(len(chances)))
    )
    pooled /= total
    half = int(period / 2)
    peaks = sliding_window_view(np.pad(pooled, half), 2 * half + 1).max(axis=1)
    sureness: vsum.Floats = (peaks - pooled.mean()).clip(0) * (pooled / peaks) ** SHARPNESS
    return sureness


def _exact_period(chances: vsum.Floats, rough: float) -> float:
    size = max(2**18, 2 ** (8 * len(chances)).bit_length())
    strengths = abs(np.fft.rfft(chances - chances.mean(), size))
    cycles = np.arange(int(size / rough / LEEWAY), int(size / rough * LEEWAY))
    # Off-beats weaken the beat's own frequency, but strengthen its double.
    return size / int(cycles[(strengths[cycles] + strengths[2 * cycles]).argmax()])

"""How loud some sound is, to an ear that ignores wind and handling rumble."""

from functools import cache

import numpy as np

from vsum.base.arrays import Floats

SILENCE = -90.0
WINDOWS_A_SECOND = 10
BAND = slice(250 // WINDOWS_A_SECOND, 4000 // WINDOWS_A_SECOND)  # in Hz, as bins


@cache
def _taper(size: int) -> Floats:
    return np.hanning(size).astype(np.float32)  # which keeps the transform in single precision


def loudness(sound: Floats, rate: int) -> tuple[float, float]:
    """Return the level of the loudest tenth of a second and of the first, in dB of full scale."""
    size = rate // WINDOWS_A_SECOND
    windows, taper = sound[: len(sound) // size * size].reshape(-1, size), _taper(size)
    if not len(windows):
        return SILENCE, SILENCE
    spectrum = np.abs(np.fft.rfft(windows * taper)[:, BAND])
    power = 2 * (spectrum**2).sum(axis=1) / (size * (taper**2).sum())
    levels = 10 * np.log10(np.maximum(power, 10 ** (SILENCE / 10)))
    return float(levels.max()), float(levels[0])

"""How loud a stretch of sound is, to an ear that ignores wind and handling rumble."""

import numpy as np

from vsum.arrays import Floats

RATE = 8000
SILENCE = -90.0
WINDOW = RATE // 10
LOWEST_HZ = 250
TAPER = np.hanning(WINDOW)


def loudness(sound: Floats) -> tuple[float, float]:
    """Return the level of the loudest tenth of a second and of the first, in dB of full scale."""
    windows = sound[: len(sound) // WINDOW * WINDOW].reshape(-1, WINDOW)
    if not len(windows):
        return SILENCE, SILENCE
    spectrum = np.abs(np.fft.rfft(np.nan_to_num(windows) * TAPER))[:, LOWEST_HZ * WINDOW // RATE :]
    power = 2 * (spectrum**2).sum(axis=1) / (WINDOW * (TAPER**2).sum())
    levels = 10 * np.log10(np.maximum(power, 10 ** (SILENCE / 10)))
    return float(levels.max()), float(levels[0])

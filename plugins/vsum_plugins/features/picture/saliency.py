"""Spectral-residual saliency (Hou and Zhang, 2007): where a picture departs from the expected."""

import numpy as np
from PIL import Image

from vsum import Floats, Pixels

SIDE = 48
"""Pixels across the square that is measured: near the authors' 64, and divisible by three."""


def saliency(grey: Pixels) -> Floats:
    """Return the mean saliency, from 0 to 1, in each cell of a 3 by 3 grid."""
    squares = [Image.fromarray(one).resize((SIDE, SIDE), Image.Resampling.BOX) for one in grey]
    spectrum = np.fft.fft2(np.array(squares, np.float64))
    amplitude = np.log1p(abs(spectrum))
    for axis in (1, 2):
        amplitude = (np.roll(amplitude, -1, axis) + amplitude + np.roll(amplitude, 1, axis)) / 3
    # Dividing by the expected amplitude leaves the residual, with the original phase.
    salience = abs(np.fft.ifft2(spectrum * np.exp(-amplitude)))
    salience -= salience.min(axis=(1, 2), keepdims=True)
    salience /= np.maximum(salience.max(axis=(1, 2), keepdims=True), 1e-6)
    cells: Floats = salience.reshape(-1, 3, SIDE // 3, 3, SIDE // 3).mean(axis=(2, 4))
    return cells.reshape(-1, 9)

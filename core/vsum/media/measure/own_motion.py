"""Finding what moves against the camera's own movement."""

import numpy as np
from PIL import Image

from vsum.base.arrays import Floats, Pixels
from vsum.media.measure.flashes import HEIGHT, WIDTH
from vsum.media.measure.motion import overlap, shift_between

CELL = 4
NOISE = 3.0
"""Grey levels that sensors and encoders change from frame to frame."""
SLACK = 0.15
"""Pixels by which the background may be left out of line."""
REFITS = 3


def own_motion(before: Pixels, after: Pixels) -> Floats:
    """Return a coarse map, from 0 to 1, of where two neighbouring frames differ.

    What a pan, a zoom, a roll or a change of exposure explains is left out.
    """
    first, second = _grey(before), _grey(after)
    down, right = shift_between(first, second)[0].round().astype(int).tolist()
    shared = overlap(-down, -right)
    first, second = first[shared], second[overlap(down, right)]
    slopes = np.gradient((first + second) / 2)
    y, x = np.indices(first.shape, np.float32) / WIDTH
    terms = [slope * factor for slope in slopes for factor in (1, y, x)] + [np.ones_like(first)]
    left_over = _unexplained(np.reshape(terms, (len(terms), -1)), (second - first).ravel())
    changed = np.zeros((HEIGHT, WIDTH), np.float32)
    changed[shared] = left_over.reshape(first.shape) / (NOISE + SLACK * np.hypot(*slopes)) - 1
    cells = changed.clip(0, 2).reshape(HEIGHT // CELL, CELL, WIDTH // CELL, CELL)
    result: Floats = cells.mean(axis=(1, 3)) / 2
    return result


def _unexplained(terms: Floats, change: Floats) -> Floats:
    """Fit the change by least squares, heeding less each time the pixels that do not fit."""
    errors = np.abs(change)
    for _ in range(REFITS):
        weighted = terms / (1 + (errors / NOISE) ** 2)
        gram = np.einsum("ap,bp->ab", weighted, terms) + np.eye(len(terms))
        fit = np.linalg.solve(gram, np.einsum("ap,p->a", weighted, change))
        errors = np.abs(change - np.einsum("a,ap->p", fit.astype(np.float32), terms))
    return errors


def _grey(picture: Pixels) -> Floats:
    grey = Image.fromarray(picture).convert("F")
    return np.asarray(grey.resize((WIDTH, HEIGHT), Image.Resampling.BILINEAR))

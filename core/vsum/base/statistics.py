"""Putting numbers of any scale on a common one."""

import numpy as np
from numpy.typing import ArrayLike

from vsum.base.arrays import Floats


def percentiles(values: ArrayLike) -> Floats:
    """Return each value's place among all of them, between 0 and 1. Equal values share a place."""
    _, groups, counts = np.unique(np.asarray(values), return_inverse=True, return_counts=True)
    middles: Floats = (np.cumsum(counts) - counts / 2) / max(len(groups), 1)
    return middles[groups]

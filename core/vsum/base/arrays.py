"""Names for the kinds of array that cross the hooks, and what many plugins do with them."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[Any]
Columns: TypeAlias = Mapping[str, Array]
Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Pixels: TypeAlias = NDArray[np.uint8]
"""RGB, upright, with square pixels: (height, width, 3), or (count, height, width, 3)."""


def runs(on: Mask) -> Ints:
    """Return a row for each run of true values: its first index, and the one after its last."""
    return np.flatnonzero(np.diff(on, prepend=False, append=False)).reshape(-1, 2)


def percentiles(values: ArrayLike) -> Floats:
    """Return each value's place among all of them, between 0 and 1. Equal values share a place."""
    _, groups, counts = np.unique(np.asarray(values), return_inverse=True, return_counts=True)
    middles: Floats = (np.cumsum(counts) - counts / 2) / max(len(groups), 1)
    return middles[groups]

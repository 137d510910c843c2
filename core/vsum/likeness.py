"""How alike segments look, within their footage."""

from collections.abc import Sequence

import numpy as np

from vsum.arrays import Floats
from vsum.segment import Segment

ASKED_FOR = 0.93
"""The favour, or more, of what was itself liked, or shows a favoured person."""
LEFT_OUT = -0.7
"""A segment with no more favour than this is not offered to the selector."""


def looks(segments: Sequence[Segment]) -> Floats:
    """Return unit vectors whose products say how alike segments are, within this footage."""
    vectors = [segment.vectors for segment in segments]
    known = [n for n, own in enumerate(vectors) if "look" in own]
    if not known:
        return np.zeros((len(segments), 1))
    name = "embedding" if "embedding" in vectors[known[0]] else "look"
    rows = np.array([vectors[n][name] for n in known], np.float32)
    units = np.zeros((len(segments), rows.shape[1]), np.float32)
    units[known] = rows - rows.mean(axis=0)
    return unit_length(units)


def unit_length(vectors: Floats) -> Floats:
    units: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)
    return units

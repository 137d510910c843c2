"""How alike segments look, within their footage."""

from collections.abc import Sequence

import numpy as np

from vsum.base.arrays import Floats
from vsum.model.segment import Segment


def looks(segments: Sequence[Segment]) -> Floats:
    """Return unit vectors whose products say how alike segments are, within this footage."""
    vectors = [segment.evidence.likeness if segment.evidence else None for segment in segments]
    known = [n for n, vector in enumerate(vectors) if vector is not None]
    if not known:
        return np.zeros((len(segments), 1))
    rows = np.array([vectors[n] for n in known], np.float32)
    units = np.zeros((len(segments), rows.shape[1]), np.float32)
    units[known] = rows - rows.mean(axis=0)
    return unit_length(units)


def unit_length(vectors: Floats) -> Floats:
    units: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)
    return units

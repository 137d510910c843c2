"""What a segment shows, as far as a small network that ships with vsum can tell."""

from collections.abc import Sequence

import numpy as np

import vsum
from vsum_plugins.features.moments import moments

VERSION = "1"
"""Raise this with each training of the network."""
FEATURES = ("scene",)


@vsum.hookimpl
def vsum_features(segments: Sequence[vsum.Segment]) -> dict[str, vsum.Floats]:
    from vsum_plugins.features.scene.network import describe

    pictures = [moments(segment) for segment in segments]
    rows = describe([picture for own in pictures for picture in own])
    starts = np.cumsum([0, *map(len, pictures[:-1])])
    return {"scene": vsum.unit_length(np.add.reduceat(rows, starts))}

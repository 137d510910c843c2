"""The features that cost nothing: what the survey measured anyway, averaged over each segment."""

from collections.abc import Sequence

import numpy as np

import vsum

FEATURES = (
    "brightness",
    "sharpness",
    "colourfulness",
    "speed",
    "activity",
    "loudness",
    "appearance",
)
LIKENESS = ("embedding", "appearance")
"""Any plugin may give an `embedding`, which tells scenes apart better than their colours do."""
_LEVELS = np.indices((5, 5, 5)).reshape(3, -1)
CHROMA = np.ptp(_LEVELS, axis=0) / 4
"""How colourful each bin of the `palette` measure is, from 0 to 1."""


@vsum.hookimpl
def vsum_features(segments: Sequence[vsum.Segment]) -> dict[str, vsum.Array]:
    rows = [_features(segment.samples) for segment in segments]
    columns = zip(*rows, strict=True)
    return {name: np.array(one, np.float32) for name, one in zip(FEATURES, columns, strict=True)}


def _features(samples: vsum.Samples) -> tuple[object, ...]:
    palette = samples["palette"]
    return (
        samples["luminance"].mean(),
        samples["crispness"].mean(),
        (palette**2 @ CHROMA).mean(),
        samples["speed"].mean(),
        samples["activity"].mean(),
        samples["loudness"].max(),
        _appearance(palette, samples["thumbnail"]),
    )


def _appearance(palette: vsum.Floats, thumbnails: vsum.Pixels) -> vsum.Floats:
    """Return the colours and their rough layout: alike for two views of one scene."""
    layout = thumbnails.reshape(-1, 4, 9, 4, 16).mean(axis=(0, 2, 4)).ravel() / 255
    return np.concatenate([palette.mean(axis=0), (layout - layout.mean()) / 2])

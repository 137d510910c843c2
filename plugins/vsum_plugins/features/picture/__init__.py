"""The paper's frame features and aesthetics."""

from collections.abc import Sequence

import numpy as np

import vsum
from vsum_plugins.features.moments import moments
from vsum_plugins.learning import shipped

VERSION = shipped.version("picture")
OPTIONS = {"model": None}
"""An aesthetics model in place of the shipped one, while that is being rebuilt."""
FEATURES = ("aesthetics", "picture_mean", "picture_deviation")


@vsum.hookimpl
def vsum_features(segments: Sequence[vsum.Segment], options: vsum.Options) -> dict[str, vsum.Array]:
    from vsum_plugins.features.picture import aesthetics, frames

    if not isinstance(options["model"], dict | None):
        raise vsum.UsageError("picture.model is set by vsum train --shipped, not by hand")
    model = shipped.chosen("picture", options["model"], aesthetics.DESIGN)
    pictures = [moments(segment) for segment in segments]
    rows = frames.frame_features(picture for own in pictures for picture in own)
    chances = aesthetics.beauty(model, rows)
    starts = np.cumsum([len(own) for own in pictures])[:-1]
    by_segment = np.split(np.column_stack([rows, chances > 0.5]), starts)
    return {
        "aesthetics": np.array([own.mean() for own in np.split(chances, starts)], np.float32),
        "picture_mean": np.array([own.mean(axis=0) for own in by_segment], np.float32),
        "picture_deviation": np.array([own.std(axis=0) for own in by_segment], np.float32),
    }

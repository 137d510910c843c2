"""A feature, and a ranker that uses it beside one of vsum's own."""

from collections.abc import Sequence

import numpy as np

import vsum

FEATURES = ("saturation",)
OPTIONS = {"action": 0.3}


@vsum.hookimpl
def vsum_features(segments: Sequence[vsum.Segment]) -> dict[str, list[float]]:
    return {"saturation": [np.ptp(one.pictures(), axis=3).mean() / 255 for one in segments]}


@vsum.hookimpl
def vsum_rank(segments: Sequence[vsum.Segment], options: vsum.Options) -> vsum.Floats:
    colour, action = (
        vsum.percentiles(np.array([segment.features[name] for segment in segments]))
        for name in ("saturation", "activity")
    )
    return colour + options["action"] * action


@vsum.hookimpl
def vsum_explain(segments: Sequence[vsum.Segment]) -> list[str]:
    return [f"{segment.features['saturation']:.0%} saturated" for segment in segments]

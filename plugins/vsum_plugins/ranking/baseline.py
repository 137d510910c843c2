"""A ranker that was trained on nothing: picture quality, motion, loudness and novelty."""

from collections.abc import Sequence

import numpy as np

import vsum

# Each term's weight, and what to say when it is high and when it is low.
TERMS = {
    "sharpness": (0.15, "sharp", "soft"),
    "exposure": (0.1, "well exposed", "badly exposed"),
    "colourfulness": (0.1, "colourful", "drab"),
    "activity": (0.3, "much action", "little action"),
    "loudness": (0.15, "loud", "quiet"),
    "novelty": (0.2, "unlike the rest", "like the rest"),
}
SILENCE = -70.0
LOUDNESS_RANGE = 12.0
"""Decibels from the usual level at which the term is at its most."""


@vsum.hookimpl
def vsum_rank(segments: Sequence[vsum.Segment]) -> vsum.Floats:
    scores: vsum.Floats = _contributions(segments).sum(axis=1)
    return scores


@vsum.hookimpl
def vsum_explain(segments: Sequence[vsum.Segment]) -> list[str]:
    words = [(high, low) for _, high, low in TERMS.values()]
    return [
        ", ".join(words[n][int(row[n] < 0)] for n in np.argsort(-np.abs(row))[:2] if row[n])
        for row in _contributions(segments)
    ]


def _contributions(segments: Sequence[vsum.Segment]) -> vsum.Floats:
    def feature(name: str) -> vsum.Floats:
        return np.array([segment.features[name] for segment in segments])

    looks = np.array([segment.vectors["look"] for segment in segments])
    ranked = {name: feature(name) for name in ("sharpness", "colourfulness", "activity")}
    ranked["exposure"] = -np.abs(feature("brightness") - 0.45)
    ranked["novelty"] = np.linalg.norm(looks - np.median(looks, axis=0), axis=1)
    terms = {name: vsum.percentiles(values) - 0.5 for name, values in ranked.items()}
    # In decibels, not by rank: an even hum must count for nothing, and so must having no sound.
    levels = feature("loudness")
    heard = levels > SILENCE
    excess = (levels - np.median(levels[heard])) * heard if heard.any() else 0 * levels
    terms["loudness"] = (excess / LOUDNESS_RANGE).clip(-0.5, 1)
    return np.column_stack([weight * terms[name] for name, (weight, _, _) in TERMS.items()])

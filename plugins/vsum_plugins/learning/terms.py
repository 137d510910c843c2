"""A score as a sum of named terms, so that its reasons are its real parts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

import vsum

SILENCE = -70.0
LOUDNESS_RANGE = 12.0
"""Decibels above the usual level at which sound counts the most."""
WORTH_SAYING = 0.3
"""A second reason is given when it weighs this much of the first."""


class Term(NamedTuple):
    values: vsum.Floats
    """What it adds to each segment's score."""
    raises: str
    lowers: str


def total(terms: Sequence[Term]) -> vsum.Floats:
    scores: vsum.Floats = np.sum([term.values for term in terms], axis=0)
    return scores


def reasons(terms: Sequence[Term]) -> list[str]:
    """Name the one or two terms that move each score furthest from the run's mean."""
    shifts = np.column_stack([term.values - term.values.mean() for term in terms])
    texts = []
    for row, order in zip(shifts, np.argsort(-abs(shifts))[:, :2].tolist(), strict=True):
        least = max(WORTH_SAYING * abs(row[order[0]]), 1e-9)
        named = [n for n in order if abs(row[n]) >= least]
        words = [terms[n].raises if row[n] > 0 else terms[n].lowers for n in named]
        joint = " but " if row[order[0]] * row[order[-1]] < 0 else ", "
        texts.append(joint.join(words))
    return texts


def sound(segments: Sequence[vsum.Segment], weight: float) -> Term:
    """In decibels, not by rank: an even hum must count for nothing, and so must having no sound."""
    levels = np.array([segment.features["loudness"] for segment in segments])
    heard = levels > SILENCE
    excess = (levels - np.median(levels[heard])) * heard if heard.any() else 0 * levels
    return Term(weight * (excess / LOUDNESS_RANGE).clip(-0.5, 1), "loud", "quiet")

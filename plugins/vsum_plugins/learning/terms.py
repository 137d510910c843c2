"""A score as a sum of named terms, so that its reasons are its real parts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

import vsum

SILENCE = -70.0
LOUDNESS_RANGE = 12.0
"""Decibels above the usual level at which sound counts the most."""
PEOPLE = {
    "speech": (1.0, "someone is talking", "less talk"),
    "laughter": (2.0, "laughter", "less laughter"),
    "applause": (2.0, "applause", "less applause"),
}
"""By feature: its worth, and the words for having more of it and less."""
COUNTED = 0.08, 0.5
"""The value from which such a feature counts, and from which it counts in full."""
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
    words = [*dict.fromkeys(term[1:] for term in terms)]
    shifts = np.column_stack([total([term for term in terms if term[1:] == one]) for one in words])
    # A term with no words for raising a score is a loss, and counts from zero.
    shifts -= shifts.mean(axis=0) * [bool(raises) for raises, _ in words]
    texts = []
    for row, order in zip(shifts, np.argsort(-abs(shifts))[:, :2].tolist(), strict=True):
        least = max(WORTH_SAYING * abs(row[order[0]]), 1e-9)
        named = [n for n in order if abs(row[n]) >= least]
        joint = " but " if row[order[0]] * row[order[-1]] < 0 else ", "
        texts.append(joint.join(words[n][int(row[n] < 0)] for n in named))
    return texts


def sound(segments: Sequence[vsum.Segment], weight: float) -> list[Term]:
    """Only people count, and more so when they are louder than usual. Other noise never does."""
    heard = {name: np.array([s.features.get(name, 0.0) for s in segments]) for name in PEOPLE}
    levels = np.array([segment.features["loudness"] for segment in segments])
    usual = np.median(levels[levels > SILENCE]) if levels.max() > SILENCE else SILENCE
    excess = ((levels - usual) / LOUDNESS_RANGE).clip(0, 1)
    shares = {name: np.interp(values, COUNTED, (0, 1)) for name, values in heard.items()}
    return [
        Term(weight * worth * shares[name] * (1 + excess), raises, lowers)
        for name, (worth, raises, lowers) in PEOPLE.items()
    ]

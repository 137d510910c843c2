"""How well a summary, or one person, agrees with the people who labelled a video."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from vsum.base.arrays import Floats, Ints
from vsum.evaluation.labels import Labels
from vsum.evaluation.metrics import SUMMARY_SHARE, f1, kendall_tau, spearman_rho, summary_of
from vsum.model.segment import Segment

EVEN_PICK = 5.0
"""Seconds."""


class Agreement(NamedTuple):
    tau: float
    rho: float
    f1: float


def mean_of(agreements: Sequence[Agreement]) -> Agreement:
    return Agreement(*np.mean(agreements, axis=0).tolist())


def of_summary(segments: Sequence[Segment], labels: Labels) -> Agreement:
    """Compare scores and picks with each person in turn, over the time that they rated."""
    rows = np.array([(s.score, s.included) for s in segments], float)
    return _with_people(rows, *labels.against(segments))


def of_even_picks(duration: float, labels: Labels) -> Agreement:
    """Do the same for picks that are evenly spaced, whatever the footage shows."""
    count = max(round(SUMMARY_SHARE * duration / EVEN_PICK), 1)
    shares = np.arange(count)[:, None] + 0.5 + np.array([-0.5, 0.5]) * SUMMARY_SHARE
    starts = np.append(0, shares * duration / count)
    is_pick = np.arange(len(starts)) % 2.0
    return _with_people(np.column_stack([is_pick, is_pick]), *labels.cut_at(starts, duration))


def _with_people(rows: Floats, owners: Ints, people: Floats, lengths: Floats) -> Agreement:
    scores, picks = rows[owners].T
    judgements = (_judgement(person, lengths) for person in people)
    return mean_of([_compare((scores, picks), theirs, lengths) for theirs in judgements])


def among_people(labels: Labels) -> Agreement | None:
    """Compare every two people, where there are two."""
    lengths = np.diff(labels.edges)
    pairs = combinations([_judgement(person, lengths) for person in labels.scores], 2)
    found = [_compare(a, b, lengths) for a, b in pairs if not np.isnan(a[0] + b[0]).all()]
    return mean_of(found) if found else None


Judgement = tuple[Floats, Floats]
"""For each interval, its score and how much of it is in the summary."""


def _judgement(scores: Floats, lengths: Floats) -> Judgement:
    rated, picks = ~np.isnan(scores), np.zeros(len(scores))
    picks[rated] = summary_of(scores[rated], lengths[rated])
    return scores, picks


def _compare(one: Judgement, other: Judgement, lengths: Floats) -> Agreement:
    both = ~np.isnan(one[0] + other[0])
    scores, picks = ((one[n][both], other[n][both], lengths[both]) for n in (0, 1))
    return Agreement(kendall_tau(*scores), spearman_rho(*scores), f1(*picks))

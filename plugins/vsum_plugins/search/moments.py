"""From how well each view matches a query, to the moments that are worth listing."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

import vsum
from vsum_plugins.search.index import Index
from vsum_plugins.search.vocabulary import Vocabulary

THERE, MAY_BE_THERE = -6.1, -7.0
"""The log odds from which something counts as shown; and from which more of it then does, or any
of it when looking closely."""
BEHIND_THE_BEST = 5.0
"""A moment that trails the best by more than this shows only something related."""
SLACK = 1.0
"""A moment goes on through views that fall short by this much, so it does not break into scraps."""
SAME_SHOT = 0.72
"""Neighbouring views that are less alike than this belong to different moments."""
SAME_SCENE, RELATED = 0.78, 0.62
"""How alike a picture and a view must be: in general, and if they share their subject's name."""
LIKENESS_TO_LOGITS, NAMES = 40.0, 3


def picture_logits(picture: vsum.Floats, index: Index, vocabulary: Vocabulary) -> vsum.Floats:
    """Put the likeness of a picture's vector to each view on the scale of a text's log odds."""
    likeness, logits = index.vectors @ picture, vocabulary.logits(index.vectors)
    own = logits[:, [vocabulary.logits(picture).argmax()]]
    matches = (likeness >= SAME_SCENE) | ((logits > own).sum(axis=1) < NAMES)
    return np.where(matches, THERE + LIKENESS_TO_LOGITS * (likeness - RELATED), -np.inf)


def moments(
    sources: Sequence[vsum.Source],
    indexes: Sequence[Index],
    logits: Sequence[vsum.Floats],
    *,
    closely: bool,
) -> list[vsum.Segment]:
    """Return them, the best first. Each source has an index, and log odds for each of its views."""
    best = max(own.max(initial=-np.inf) for own in logits)
    if best < THERE and not closely:
        return []
    least = MAY_BE_THERE if closely else max(MAY_BE_THERE, best - BEHIND_THE_BEST)
    found = [
        vsum.Segment(source, float(index.starts[first]), float(index.ends[last]), score=score)
        for source, index, own in zip(sources, indexes, logits, strict=True)
        for first, last, score in _runs(index, own, least)
    ]
    return sorted(found, key=lambda moment: -moment.score)


def _runs(index: Index, logits: vsum.Floats, least: float) -> Iterator[tuple[int, int, float]]:
    """Yield the first and last view of each moment, and a score, which is a half at `THERE`."""
    rows = np.flatnonzero(logits >= least - SLACK)
    alike = (index.vectors[rows[1:]] * index.vectors[rows[:-1]]).sum(axis=1)
    for run in np.split(rows, np.flatnonzero((np.diff(rows) > 1) | (alike < SAME_SHOT)) + 1):
        if (peak := float(logits[run].max(initial=-np.inf))) >= least:
            yield run[0], run[-1], 1 / (1 + math.exp((THERE - peak) / 3))

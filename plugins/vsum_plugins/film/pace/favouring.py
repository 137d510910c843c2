"""Steering the selection away from picks that would touch, and towards strong first and last ones.

Nothing is ruled out: where the footage is scarce, filling the length comes first.
"""

from collections.abc import Sequence

import numpy as np

import vsum
from vsum_plugins.film.pace import LONGEST
from vsum_plugins.sound.detector import KINDS
from vsum_plugins.sound.ends import marks_of
from vsum_plugins.sound.talking import HEARD

SPARE, AT_AN_END = -0.6, 0.05
"""The favour of what is picked only to fill the length, and of the opening and closing shots.
Theirs is slight: if one is not picked, that is because all the picks are stronger still."""
SKIPPING, MOST_SKIPPED = 0.8, 0.2
"""What an opening or closing shot loses in score, by the share of the good footage beyond it."""
STRONG = 0.6
"""From this score on, a segment beyond those shots may take their place. It would be missed."""
SELECTIVE = 4
"""The power of its score by which footage counts as good."""
TOO_BRIEF, ROOM_TO_FADE = 0.15, 3.0
"""What such a shot loses for each second that it is briefer than these."""


def favour_of(segments: Sequence[vsum.Segment]) -> vsum.Floats:
    favour = np.zeros(len(segments))
    scores = np.array([segment.score for segment in segments])
    order = np.argsort(-scores, kind="stable").tolist()
    opening, closing = _strong_start(segments), len(segments) - 1 - _strong_start(segments[::-1])
    rows = np.arange(len(segments))
    favour[((rows < opening) | (rows > closing)) & (scores < STRONG)] = SPARE
    favour[[opening, closing]] = AT_AN_END
    for row in [opening, closing, *order]:
        for other in (row - 1, row + 1) if favour[row] != SPARE else ():
            first, second = sorted((row, other))
            is_open = 0 <= other < len(segments) and not favour[other]
            if is_open and _would_drag(segments[first], segments[second]):
                favour[other] = SPARE
    return np.where(list(map(_is_chosen, segments)), favour.clip(0), favour)


def _is_chosen(segment: vsum.Segment) -> bool:
    return bool(marks_of(segment)) or (segment.source.is_photo and segment.source.is_named)


def _strong_start(segments: Sequence[vsum.Segment]) -> int:
    """Return the best of the first segments. The later it comes, the better it must be."""
    seconds, scores = np.array([(segment.duration, segment.score) for segment in segments]).T
    worth = seconds * scores**SELECTIVE + 1e-9
    skipped = (np.cumsum(worth) - worth) / worth.sum()
    merits = scores - SKIPPING * skipped - TOO_BRIEF * (ROOM_TO_FADE - seconds).clip(0)
    return int(merits[skipped <= MOST_SKIPPED].argmax())


def _would_drag(first: vsum.Segment, second: vsum.Segment) -> bool:
    """Whether two segments would play as one shot that is too long, with no talk to carry it."""
    if first.duration + second.duration <= LONGEST:
        return False
    heard = (max(one.features.get(kind, 0) for kind in KINDS) for one in (first, second))
    return second.touches(first) and min(heard) < HEARD

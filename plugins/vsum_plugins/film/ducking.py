"""Working out when, and how far, the music dips."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

import vsum
from vsum.media import lufs
from vsum_plugins.film.listening import Steps
from vsum_plugins.film.voicing import PASSAGE_PAUSE

# In seconds: the music goes down, waits for the first word, waits after the last, and comes back.
DOWN, EARLY, LATE, UP = 0.5, 0.2, 0.3, 1.2
NEAR_CUT = 1.5
"""Seconds after a cut within which a voice has the dip on the cut: a soft first word is missed."""
SHORTEST_RETURN = 0.8
"""Seconds: for less time at its full level, the music does not come back."""
SHORTEST_REST = 1.8
PIECE = 3.0
"""Seconds of a passage that get one depth. The gain moves between depths as slowly."""
CHEER_MARGIN = 6.0
FAINTEST_VOICE, FAINTEST_UNLEVELLED = -14.0, -55.0
"""A fainter voice gets no deeper dip: in LU from the film's loudness, or in LUFS if it has none."""
SLIGHTEST = 0.5


def ducking(
    timeline: vsum.Timeline, steps: Steps, music: vsum.Floats, margin: float
) -> tuple[vsum.Gain, ...]:
    """`music` is its power at each step."""
    footage = steps.gained([clip.gain for clip in timeline.clips])
    kinds = (steps.speech, margin), (steps.cheers, min(CHEER_MARGIN, margin))
    loudness = timeline.loudness
    faintest = FAINTEST_UNLEVELLED if loudness is None else loudness + FAINTEST_VOICE

    def depth(piece: slice) -> float:
        deepest = 0.0
        for voiced, under in ((mask[piece], under) for mask, under in kinds):
            if voiced.any():
                voice = lufs(footage[piece][voiced].mean())
                over = lufs(max(music[piece].mean(), music[piece][voiced].mean()))
                deepest = min(deepest, max(voice, faintest) - under - over)
        return deepest

    gains, cuts = list[vsum.Gain](), timeline.edges
    for start, end, is_after_a_rest in _passages(steps, cuts):
        start = min((cut for cut in cuts if 0 <= start - cut <= NEAR_CUT), default=start)
        edges = np.linspace(start - EARLY, end + LATE, max(round((end - start) / PIECE), 1) + 1)
        places = steps.times.searchsorted(edges)
        depths = [depth(slice(*ends)) for ends in pairwise(places)]
        if min(depths) < -SLIGHTEST:
            dip = list(_dip(edges.tolist(), depths))
            if gains and is_after_a_rest and gains[-2].time + DOWN < dip[0].time:
                gains[-1] = vsum.Gain(min(gains[-1].time, dip[0].time), 0)
            elif gains and gains[-1].time + SHORTEST_RETURN > dip[0].time:
                del gains[-1], dip[0]
            gains += dip
    return tuple(vsum.Gain(round(max(time, 0), 2), round(gain, 1)) for time, gain in gains)


def _passages(steps: Steps, cuts: list[float]) -> Iterator[tuple[float, float, bool]]:
    """Yield when there are voices, and whether a whole shot without any comes just before.

    Over such a shot the music comes back, or a photo would be shown in silence.
    """
    voiced = steps.speech | steps.cheers
    is_rest = np.bincount(steps.clips, voiced, len(cuts) - 1) == 0
    scenes = np.cumsum(is_rest & (np.diff(cuts) >= SHORTEST_REST))[steps.clips]
    for scene in np.unique(scenes[voiced]):
        for number, (start, end) in enumerate(
            steps.spans(voiced & (scenes == scene), PASSAGE_PAUSE)
        ):
            yield start, end, number == 0


def _dip(edges: list[float], depths: list[float]) -> Iterator[vsum.Gain]:
    """Each edge is as deep as the deeper piece beside it, so no piece is too loud anywhere."""
    if edges[0] > DOWN:  # otherwise the film opens with the music down
        yield vsum.Gain(edges[0] - DOWN, 0)
    for number, edge in enumerate(edges):
        yield vsum.Gain(edge, min(depths[max(number - 1, 0) : number + 1]))
    yield vsum.Gain(edges[-1] + UP, 0)

"""Putting photos on the scale of the video, of which alone the rankers know anything."""

from collections.abc import Sequence
from typing import Any

import numpy as np

import vsum
from vsum_plugins.film.photos.bursts import bursts


def beside_video(segments: Sequence[vsum.Segment], given: Any) -> Any:
    """Give each photo the score of the shot that has the same place among the shots.

    A ranker orders photos well enough, but would put them all below video, as nothing moves or
    speaks in them. A burst counts once, with its highest score.
    """
    try:
        scores = np.array(given, float)
    except (TypeError, ValueError):
        return given  # the engine will blame the ranker
    if scores.shape != (len(segments),) or not np.isfinite(scores).all():
        return given
    is_photo = np.array([segment.source.is_photo for segment in segments])
    competes = is_photo.copy()
    for best, *others in bursts(segments):
        scores[best] = scores[[best, *others]].max()
        competes[others] = False
    if not is_photo.all():
        shots = scores[~is_photo]
        scores[competes] = np.quantile(shots, vsum.percentiles(scores[competes]))
    scores[is_photo & ~competes] = scores.min()
    return scores

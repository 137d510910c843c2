"""Telling which steps of a pick have a voice, from its tracks and its loudness.

The tracks err both ways: they hear talk in a room's hum, and miss a shout among the words.
"""

import math

import numpy as np

import vsum
from vsum.media import LOUDNESS_STEP, SILENT_LUFS, lufs

PASSAGE_PAUSE, SHORTEST_VOICE = 3.0, 0.4
"""Seconds: between pauses of the first, less voice than the second is a mistake."""
STEADY, SURE = 4.0, 0.9
"""Nor is a sound that varies by fewer dB than the first a voice, unless it is this probable."""
FAINTEST_APPLAUSE = -45.0
PROMINENT = 10.0
"""In dB: beside speech, a sound this far over the background and this near the voice is speech."""


def voices_in(pick: vsum.Segment, powers: vsum.Floats) -> tuple[vsum.Mask, vsum.Mask]:
    """Return where there is speech, and where there is laughter or applause."""
    levels = np.array([lufs(power) for power in powers])
    if levels.max() == SILENT_LUFS:  # subtitles may have words where nothing is heard
        return np.zeros(len(powers), bool), np.zeros(len(powers), bool)

    def track(name: str, least: float = -math.inf) -> vsum.Mask:
        mask = np.zeros(len(powers), bool)
        for start, end, value, _ in pick.track(name):
            first, last = ((time - pick.start) / LOUDNESS_STEP for time in (start, end))
            mask[max(math.floor(first), 0) : max(math.ceil(last), 0)] |= value >= least
        return mask

    floor = background(powers)
    is_voice = (levels > floor + STEADY) | track("speech_probability", SURE)
    speech = _confirmed(track("speech"), is_voice) | track("words")
    if speech.any():
        speech |= levels > max(floor + PROMINENT, lufs(powers[speech].mean()) - PROMINENT)
    is_loud = levels > FAINTEST_APPLAUSE
    laughter = _confirmed(track("laughter"), is_voice | is_loud)
    return speech, laughter | _confirmed(track("applause"), is_loud)


def background(powers: vsum.Floats) -> float:
    """Return the loudness that most of the time exceeds."""
    return lufs(float(np.percentile(powers, 20)))


def _confirmed(heard: vsum.Mask, evidence: vsum.Mask) -> vsum.Mask:
    for run in runs_of(heard, PASSAGE_PAUSE):
        is_enough = heard[run].sum() >= round(SHORTEST_VOICE / LOUDNESS_STEP)
        heard[run] &= is_enough and (heard & evidence)[run].any()
    return heard


def runs_of(mask: vsum.Mask, pause: float) -> list[slice]:
    """Return the runs of steps that are true, joined over pauses of up to some seconds."""
    steps = np.flatnonzero(mask)
    runs = np.split(steps, np.flatnonzero(np.diff(steps) - 1 > pause / LOUDNESS_STEP) + 1)
    return [slice(run[0], run[-1] + 1) for run in runs if len(run)]

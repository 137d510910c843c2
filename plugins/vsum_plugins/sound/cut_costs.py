"""How much it would jar to begin or end a pick at each moment, by what is heard and said there."""

from collections.abc import Sequence

import numpy as np

import vsum

INSIDE = {"speech": 10.0, "laughter": 5.0, "applause": 3.0}
"""The cost of a cut within each kind of sound. Moving a cut by a second costs about 0.5."""
SHORT_PAUSE = (0.06, 0.15, 0.3, 0.6), (8.0, 3.5, 1.2, 0.0)
"""The cost of a pause by its length: a short one lies within a sentence, or even within a word."""
BREATH = (0.0, 0.08, 0.25), (3.0, 1.0, 0.0)
"""The cost by the seconds that are left before a pick's first sound, or after its last."""
CLEARANCE = (0.0, 0.06, 0.15), (4.0, 1.0, 0.0)
"""The cost by the seconds to the nearest sound outside the pick, of which a trace may be heard."""
MID_SENTENCE = (0.0, 0.02, 0.5), (0.0, 2.0, 7.0)
"""The cost by how deep a cut lies in a sentence. Subtitles are often a little early or late."""
DOUBT, AROUND, SURE_PAUSE = 5.0, np.linspace(-0.2, 0.2, 7), 0.015
"""The cost by the logarithm of the probability of speech over these seconds, down to this one.
In noise, a soft word is unlikely to be speech, yet far more likely than a real pause is."""
LIKELY = 25.0
"""The cost by that probability itself, closer to the cut."""
FAINT_SPEECH = 0.05
CONTEXT = 0.7


def cut_costs(source: vsum.Source, times: vsum.Floats, side: int) -> vsum.Floats:
    """Return the cost of a pick's start (`side` -1), or of its end (1), at each of some times."""
    first, last = float(times[0]) - CONTEXT, float(times[-1]) + CONTEXT
    costs = np.zeros(len(times))
    for kind, full in INSIDE.items():
        if spans := source.track(kind, first, last):
            since, until = _distances(spans, times)
            inward, outward = (since, until) if side > 0 else (until, since)
            paused = np.interp(since + until, *SHORT_PAUSE)
            paused += np.interp(inward, *BREATH) + np.interp(outward, *CLEARANCE)
            share = np.where(
                np.minimum(since, until) > 0, np.minimum(paused / INSIDE["speech"], 0.95), 1
            )
            costs = np.maximum(costs, full * share)
    if series := source.track("speech_probability", first, last):
        middles, values = np.transpose([((one.start + one.end) / 2, one.value) for one in series])
        doubt = np.interp(times[:, None] + AROUND, middles, values).mean(axis=1)
        costs += LIKELY * np.interp(times[:, None] + AROUND / 2, middles, values).mean(axis=1)
        costs += DOUBT * np.log(np.maximum(doubt / SURE_PAUSE, 1)) * (values.max() > FAINT_SPEECH)
    if sentences := source.track("sentences", first, last):
        costs += np.interp(-np.minimum(*_distances(sentences, times)), *MID_SENTENCE)
    return costs


def _distances(spans: Sequence[vsum.Span], times: vsum.Floats) -> tuple[vsum.Floats, vsum.Floats]:
    """Return the seconds since the last span and until the next; within one, negative depths."""
    starts = np.array([-np.inf, *(span.start for span in spans), np.inf])
    ends = np.maximum.accumulate([-np.inf, *(span.end for span in spans)])
    begun = np.searchsorted(starts, times, "right") - 1
    since = times - ends[begun]
    return since, np.where(since < 0, starts[begun] - times, starts[begun + 1] - times)

"""Dividing sound into passages that end in pauses and that Whisper can hear in one go.

The division depends on the sound alone. So the passage across the edge of a block is the same for
the blocks on both sides, and each of its words belongs to exactly one of them.
"""

import math
import threading
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import sha256
from itertools import pairwise

import numpy as np

import vsum
from vsum import SOUND_RATE
from vsum_plugins.recogniser.hearing import Model, hear, shifted

STEP, LEEWAY = 20, 5
"""Passages meet within `LEEWAY` seconds of each multiple of `STEP`, so none exceeds 30 s."""
CONTEXT = 1
"""Seconds beyond the leeway that are heard, to tell how long a pause at its border is."""
FRAME = SOUND_RATE // 20


def words_between(
    start: float, end: float, sound: vsum.Sound, model: Model, monitor: vsum.Monitor
) -> list[vsum.Span]:
    """Return the words that start in a range."""
    steps = range(math.floor((start - LEEWAY) / STEP), math.ceil((end + LEEWAY) / STEP) + 1)
    joints = [_joint(step * STEP, sound, model) if step > 0 else 0 for step in steps]
    words = [
        shifted(word, first)
        for first, last in pairwise(joints)
        if max(first, start) < min(last, end)
        for word in _heard_once(sound(first, last), model, monitor)
    ]
    return [word for word in words if start <= word.start < end]


def _joint(near: float, sound: vsum.Sound, model: Model) -> float:
    """Return the moment that is farthest from speech or, where there is no pause, the quietest."""
    reach = LEEWAY + CONTEXT
    samples = sound(near - reach, near + reach)
    frames = samples.reshape(-1, FRAME)
    times = (np.arange(len(frames)) + 0.5) * FRAME / SOUND_RATE
    starts, ends = np.array([(0, 0), *model.speech(samples), (2 * reach, 2 * reach)]).T[:, :, None]
    distance = np.maximum(starts - times, times - ends).min(axis=0).clip(min=0)
    best = np.lexsort((-frames.std(axis=1), distance, abs(times - reach) < LEEWAY))[-1]
    return near - reach + float(times[best])


@dataclass
class _Passage:
    lock: threading.Lock = field(default_factory=threading.Lock)
    words: list[vsum.Span] | None = None


@lru_cache(1024)
def _passage(model: Model, digest: bytes) -> _Passage:
    return _Passage()


def _heard_once(samples: vsum.Floats, model: Model, monitor: vsum.Monitor) -> list[vsum.Span]:
    """Two blocks ask for the passage across their edge, often at the same time."""
    passage = _passage(model, sha256(samples.tobytes()).digest())
    with passage.lock:
        if passage.words is None:
            passage.words = hear(samples, model, monitor)
        return passage.words

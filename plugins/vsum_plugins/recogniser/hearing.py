"""Getting the words of one passage from a model that may invent, repeat, skip and mistime them."""

import zlib
from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import Protocol

import numpy as np

import vsum
from vsum import SOUND_RATE
from vsum_plugins.recogniser.wording import spoken

Stretch = tuple[float, float]
ROOM = 0.5
"""Seconds around detected speech that the model hears too, as a quiet syllable may lie there."""
WORTH_HEARING_AGAIN = 1.0
"""Seconds of speech without a word. Less is often a breath or an "um"."""
REPETITIVE = 2.4
"""Text that compresses by more than this is a loop that the model fell into."""
SHORTEST_DIVIDED = 4.0  # seconds
BRIEF_WORD, LONG_WORD = 0.2, 1.0  # seconds


class Model(Hashable, Protocol):
    """Its times are seconds of the sound that it is given."""

    def speech(self, samples: vsum.Floats) -> list[Stretch]: ...

    def words(self, samples: vsum.Floats) -> list[vsum.Span]: ...


def hear(samples: vsum.Floats, model: Model, monitor: vsum.Monitor) -> list[vsum.Span]:
    """Return the words in at most 30 s of sound."""

    def attempt(speech: Sequence[Stretch], start: float, end: float) -> list[vsum.Span]:
        monitor.check()
        start, end = max(start, speech[0][0] - ROOM), min(end, speech[-1][1] + ROOM)
        heard = model.words(_only(speech, samples)[_index(start) : _index(end)])
        text = " ".join(word.text for word in heard)
        if len(text) <= REPETITIVE * len(zlib.compress(text.encode())):
            return _fitted([shifted(word, start) for word in heard], speech)
        # Each part of the sound gets another chance alone.
        if end - start < SHORTEST_DIVIDED:
            return []
        if len(speech) == 1:
            speech = list(pairwise(np.linspace(*speech[0], 3).tolist()))
        half = max(range(1, len(speech)), key=lambda n: speech[n][0] - speech[n - 1][1])
        middle = (speech[half - 1][1] + speech[half][0]) / 2
        return attempt(speech[:half], start, middle) + attempt(speech[half:], middle, end)

    if not (speech := model.speech(samples)):
        return []
    words = attempt(speech, 0, len(samples) / SOUND_RATE)
    found = spoken(words)
    for skipped in _without_words(speech, words) if found else ():
        found += spoken(attempt(skipped, skipped[0][0], skipped[-1][1]))
    return sorted(found, key=lambda word: word.start)


def shifted(word: vsum.Span, seconds: float) -> vsum.Span:
    return word._replace(start=word.start + seconds, end=word.end + seconds)


def _index(seconds: float) -> int:
    return max(round(seconds * SOUND_RATE), 0)


def _only(speech: Sequence[Stretch], samples: vsum.Floats) -> vsum.Floats:
    kept = np.zeros_like(samples)
    for start, end in speech:
        part = slice(_index(start - ROOM), _index(end + ROOM))
        kept[part] = samples[part]
    return kept


def _fitted(words: Sequence[vsum.Span], speech: Sequence[Stretch]) -> list[vsum.Span]:
    """Whisper counts a pause as part of the word after it, and ends the word before it early."""

    def stretch_of(word: vsum.Span) -> Stretch:
        return min(speech, key=lambda one: max(one[0] - word.end, word.end - one[1]))

    fitted: list[vsum.Span] = []
    for (start, end), group in groupby(words, stretch_of):
        for word in group:
            earliest = fitted[-1].end if fitted else 0
            begins = max(word.start, min(start, word.end - BRIEF_WORD), earliest)
            fitted.append(word._replace(start=begins, end=max(word.end, begins)))
        if 0 < end - fitted[-1].end < LONG_WORD:
            fitted[-1] = fitted[-1]._replace(end=end)
    return fitted


def _without_words(
    speech: Sequence[Stretch], words: Sequence[vsum.Span]
) -> Iterator[list[Stretch]]:
    """Yield the runs of speech that were skipped."""

    def is_skipped(stretch: Stretch) -> bool:
        return not any(word.start < stretch[1] and stretch[0] < word.end for word in words)

    for skipped, group in groupby(speech, is_skipped):
        run = list(group)
        if skipped and sum(end - start for start, end in run) >= WORTH_HEARING_AGAIN:
            yield run

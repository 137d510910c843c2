"""Dividing, mending and rejoining, with a model that reads a word's number from its level."""

from itertools import groupby, pairwise

import numpy as np
import pytest

from vsum import SOUND_RATE, Cancelled, Monitor, Span
from vsum_plugins.recogniser.hearing import hear
from vsum_plugins.recogniser.passages import words_between
from vsum_plugins.recogniser.wording import as_words, spoken


class LevelReader:
    def __init__(self, distort=lambda words, seconds: words):
        self.distort, self.heard = distort, []

    def _runs(self, samples):
        edges = [0, *np.flatnonzero(np.diff(samples)) + 1, len(samples)]
        return [
            Span(first / SOUND_RATE, last / SOUND_RATE, 1, f"w{samples[first]:.0f}")
            for first, last in pairwise(edges)
            if samples[first]
        ]

    def speech(self, samples):
        return [run[:2] for run in self._runs(samples != 0)]

    def words(self, samples):
        self.heard.append(seconds := len(samples) / SOUND_RATE)
        return self.distort(self._runs(samples), seconds)


def talk(seed, seconds):
    """Return the sound, and each word's start. Most words touch; some pauses are very long."""
    random, starts, at = np.random.default_rng(seed), [], 0
    samples = np.zeros((seconds + 60) * SOUND_RATE, np.float32)
    while at < (seconds - 1) * SOUND_RATE:
        starts.append(at / SOUND_RATE)
        length = random.integers(2000, 9000)
        samples[at : at + length] = len(starts)
        pause = random.choice([0, 0.15, 0.7, 45], p=[0.6, 0.245, 0.15, 0.005])
        at += length + round(pause * SOUND_RATE)
    return samples, starts


def reader(samples):
    return lambda start, end: samples[round(start * SOUND_RATE) : round(end * SOUND_RATE)]


@pytest.mark.parametrize("seed", range(4))
def test_no_word_is_lost_or_doubled_wherever_blocks_end_and_whichever_run_hears_them(seed):
    samples, starts = talk(seed, 180)
    edges = [0, *sorted(np.random.default_rng(seed).uniform(0, 120, 2)), 120, 180]
    shared, alone = LevelReader(), LevelReader()
    whole = words_between(0, 180, reader(samples), alone, Monitor())
    assert [word.text for word in whole] == [f"w{n + 1}" for n in range(len(starts))]
    assert [word.start for word in whole] == pytest.approx(starts, abs=1e-3)
    for model in (lambda: shared, LevelReader):  # a new one is a run that was resumed
        blocks = pairwise(edges)
        found = [words_between(*block, reader(samples), model(), Monitor()) for block in blocks]
        assert [word for block in found for word in block] == whole
    assert shared.heard == alone.heard and max(alone.heard) <= 30


def test_silence_is_not_given_to_the_model():
    model, silence = LevelReader(), np.zeros(100 * SOUND_RATE, np.float32)
    assert not words_between(0, 60, reader(silence), model, Monitor()) and not model.heard


def sentences():
    """Four sentences of three words, with a second between them."""
    levels = [level for first in range(1, 13, 3) for level in (0, 0, *range(first, first + 3))]
    return np.repeat(np.array([*levels, 0, 0], np.float32), SOUND_RATE // 2)


@pytest.mark.parametrize(
    "fault",
    [
        lambda words: words[:6],
        lambda words: words[:3] + words[6:],
        lambda words: words[:2] + words[2:3] * 80,
    ],
    ids=["stops early", "skips a sentence", "loops"],
)
def test_what_the_model_fails_at_in_a_long_passage_is_heard_again(fault):
    model = LevelReader(lambda words, seconds: fault(words) if seconds > 9 else words)
    assert [word.text for word in hear(sentences(), model, Monitor())] == [
        f"w{n}" for n in range(1, 13)
    ]


def test_an_endless_loop_gives_no_words():
    assert not hear(sentences(), LevelReader(lambda words, _: words[:1] * 80), Monitor())


def test_pauses_are_taken_out_of_words():
    def as_whisper(words, seconds):
        ends = [0, *(word.end - 0.2 for word in words)]
        return [word._replace(start=ends[n], end=ends[n + 1]) for n, word in enumerate(words)]

    words = hear(sentences(), LevelReader(as_whisper), Monitor())
    parts = [list(part) for _, part in groupby(words, lambda word: word.end // 2.51)]
    assert [(part[0].start, part[-1].end) for part in parts] == [
        (start, start + 1.5) for start in (1, 3.5, 6, 8.5)
    ]


def test_it_stops_when_cancelled():
    (monitor := Monitor()).cancel()
    with pytest.raises(Cancelled):
        words_between(0, 20, reader(talk(0, 20)[0]), LevelReader(), monitor)


@pytest.mark.parametrize(
    "pieces, expected",
    [
        (" lieu| d|'un| ami| !| Non|.", "lieu d'un ami! Non."),
        (" ¿|Dónde|?| 3|.5| %| well|-known", "¿Dónde? 3.5% well-known"),
        (' He| said| "Stop|."| -| No|.', 'He said "Stop." No.'),
        (" [Music|]| Hello|.| (upbeat| music|)| *sighs|*| ♪| Yes", "Hello. Yes"),
        (" (speaking| in", ""),
        ("「|你好|」|。|(|音樂|)", "「你好」。"),
    ],
)
def test_pieces_become_spoken_words(pieces, expected):
    spans = [Span(n, n + 1, 1, text) for n, text in enumerate(pieces.split("|"))]
    assert [word.text for word in spoken(as_words(spans))] == expected.split()

"""Playing notes with sine waves and noise, as the SoundFonts have little that is so electronic."""

import numpy as np

from tests.training.songs import DRUMS, RATE, Band


class Synthesizer(Band):
    def __init__(self, rng):
        super().__init__([], rng)

    def _played(self, notes, seconds):
        rng, sound, voices = self.rng, np.zeros(round(seconds * RATE), np.float32), {}
        timbres = rng.uniform([0.05, 0.7, 0.15], [0.4, 3, 0.8], (16, 3))
        for start, _, channel, key, velocity, _ in notes[notes[:, 0] >= 0]:
            if (channel, key) not in voices:
                is_drum = channel == DRUMS
                voices[channel, key] = (
                    self._drum(key) if is_drum else _tone(key, *timbres[int(channel)])
                )
            room = sound[round(start * RATE) :][: len(voices[channel, key])]
            room += voices[channel, key][: len(room)] * velocity / 100
        return sound

    def _drum(self, key):
        rng, times = self.rng, np.arange(RATE // 2) / RATE
        hiss = rng.normal(size=len(times))
        if key <= 36:
            sweep = rng.uniform(0, 4) * (1 - np.exp(-times / rng.uniform(0.01, 0.05)))
            wave = rng.uniform(0.8, 2) * np.sin(2 * np.pi * (rng.uniform(42, 70) * times + sweep))
            return wave * np.exp(-times / rng.uniform(0.03, 0.15))
        if key <= 40:
            return rng.uniform(0.2, 0.7) * hiss * np.exp(-times / rng.uniform(0.02, 0.1))
        hiss = np.diff(hiss, prepend=0)
        return rng.uniform(0.03, 0.35) * hiss * np.exp(-times / rng.uniform(0.008, 0.05))


def _tone(key, decay, dullness, level):
    times, hertz = np.arange(int(4 * decay * RATE)) / RATE, 440 * 2 ** ((key - 69) / 12)
    wave = sum(np.sin(2 * np.pi * hertz * n * times) / n**dullness for n in range(1, 5))
    return level * (1.5 if key < 50 else 0.5) * wave * np.exp(-times / decay)

"""Simple music whose beats are known, as arrays at `sounds.RATE`."""

import numpy as np

from tests.sounds import RATE

STYLES = "rock", "house", "reggae", "piano", "clicks"
ROOTS = 0, 5, 9, 7


def _decay(seconds):
    times = np.arange(int(4 * seconds * RATE)) / RATE
    return times, np.exp(-times / seconds) * np.minimum(times / 0.002, 1)


def _notes(seconds, *keys):
    times, envelope = _decay(seconds)
    hertz = 440 * 2 ** ((np.array(keys) - 69) / 12)
    waves = [np.sin(2 * np.pi * one * n * times) / n**1.5 for one in hertz for n in (1, 2, 3)]
    return envelope * np.sum(waves, axis=0) / len(keys)


def _parts(style, meter, root, rng):
    """Return the sounds of one bar, each with the beats on which it is played."""
    times, envelope = _decay(0.06)
    kick = 1.5 * envelope * np.sin(2 * np.pi * (50 * times + 3 * (1 - np.exp(-times / 0.03))))
    snare = 0.4 * envelope * (rng.normal(size=len(times)) + np.sin(2 * np.pi * 190 * times))
    hat = 0.1 * np.diff(rng.normal(size=len(_decay(0.015)[0]) + 1)) * _decay(0.015)[1]
    triad = 60 + root + np.array([0, 3 if root == 9 else 4, 7])
    beats, bass, stab = np.arange(meter), _notes(0.2, 36 + root), _notes(0.07, *triad)
    backbeats, eighths = beats[1::2] if meter == 4 else beats[1:], np.arange(0, meter, 0.5)
    downbeats, chord = np.setdiff1d(beats, backbeats), _notes(0.5, *triad)
    return {
        "rock": [
            (kick, downbeats),
            (snare, backbeats),
            (hat, eighths),
            (bass, beats),
            (chord, [0]),
        ],
        "house": [(kick, beats), (3 * hat, beats + 0.5), (bass, beats + 0.5), (chord, [0])],
        "reggae": [(stab, beats + 0.5), (bass, [0, 1.5, 2]), (kick, downbeats), (snare, backbeats)],
        "piano": [(bass, downbeats), (stab, backbeats), (_notes(0.1, triad[2] + 12) / 3, eighths)],
        "clicks": [(_notes(0.01, 84), beats), (_notes(0.01, 96), [0])],
    }[style]


def tune(seconds, tempo=120, style="rock", *, meter=4, swing=0.5, drift=0.0, start=0.0, seed=0):
    """Return the sound and the times of its beats. The first begins a bar.

    The tempo wanders by the share `drift`, and an off-beat comes after the share `swing`.
    """
    rng, numbers = np.random.default_rng(seed), np.arange(int(seconds * tempo / 40) + 2 * meter)
    periods = 60 / tempo * (1 + drift * np.sin(numbers / 9 + seed))
    beats, sound = start + np.cumsum(periods) - periods, np.zeros(round(seconds * RATE))
    bars = [_parts(style, meter, root, rng) for root in ROOTS]
    for first in numbers[:-meter:meter]:
        for part, places in bars[first // meter % len(bars)]:
            whole, rest = np.divmod(first + np.array(places), 1)
            for time in np.interp(whole + 2 * swing * rest, numbers, beats):
                room = sound[round(time * RATE) :][: len(part)]
                room += part[: len(room)] * rng.uniform(0.8, 1)
    return 0.5 * sound / abs(sound).max(), beats[beats < seconds]

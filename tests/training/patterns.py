"""Random scores as a drum machine and a sequencer play them, with much that is off the beat."""

import numpy as np

from tests.training.songs import DRUMS, Score

# A bar of four beats in sixteenths. A bar of three takes the first twelve.
QUARTERS, EIGHTHS, SIXTEENTHS = "x..." * 4, "x." * 8, "x" * 16
OFF_BEATS, BACKBEATS, TRESILLO, WHOLE = "..x." * 4, "....x..." * 2, "x..x..x." * 2, "x" + "." * 15
KICKS = [*[QUARTERS] * 4, "x......." * 2, "x.....x." * 2, "x.....x...x.....", "x.......x.x....."]
KICKS += ["x.........x.....", "x..x..x...x.....", "x..x" * 4, EIGHTHS, WHOLE]
SNARES = [*[BACKBEATS] * 6, "........x.......", "...x..x." * 2, "x..x..x...x..x..", ""]
CYMBALS = [OFF_BEATS, OFF_BEATS, EIGHTHS, EIGHTHS, SIXTEENTHS, QUARTERS, "x.xx" * 4, ""]
BASSES = [OFF_BEATS, OFF_BEATS, EIGHTHS, QUARTERS, TRESILLO, WHOLE, "x.....x." * 2, ".xxx" * 4]
CHORDS = [OFF_BEATS, OFF_BEATS, BACKBEATS, QUARTERS, EIGHTHS, TRESILLO, "x.....x...x.....", ""]
BARS = 24


def invent(rng):
    meter, notes = rng.choice([3, 4], p=[0.15, 0.85]), []
    roots = np.resize(
        np.repeat(rng.choice([0, 0, 2, 4, 5, 7, 9], 4), rng.choice([1, 1, 2])), BARS + 1
    )
    push = rng.choice([0, 0.5], p=[0.8, 0.2])  # chords that change before the bar

    def steps(patterns, extra=0.0):
        """Repeat a pattern, with some more notes that come again every two bars."""
        on = np.array([step == "x" for step in rng.choice(patterns).ljust(16)[: 4 * meter]] * 2)
        on |= rng.random(len(on)) < extra * rng.integers(2) * np.resize([1, 0.4], len(on))
        return np.flatnonzero(np.tile(on, BARS // 2)) / 4

    def add(times, length, channel, keys, velocity, program=0):
        resting = rng.integers(BARS // 4 * 3)
        for time in times[times // (4 * meter) != resting]:
            root = 0 if channel == DRUMS else roots[int((time + push) // meter)]
            for key in keys:
                key += root - (key % 12 == 4 and root in (2, 4, 9))
                notes.append([time, time + length, channel, key, velocity, program])

    add(steps(KICKS, 0.08), 0.2, DRUMS, [rng.choice([35, 36])], 120)
    add(steps(SNARES, 0.04), 0.2, DRUMS, [rng.choice([37, 38, 39, 40])], rng.uniform(70, 120))
    add(steps(CYMBALS), 0.2, DRUMS, [rng.choice([42, 42, 46, 46, 51, 54])], rng.uniform(60, 120))
    add(steps([""], 0.35), 0.2, DRUMS, [rng.integers(56, 77)], rng.uniform(40, 90))
    add(steps(BASSES, 0.15), rng.uniform(0.2, 0.9), 0, [36], rng.uniform(90, 127), 33)
    comping = rng.choice([0, 4, 17, 25, 27, 29, 30, 61, 62, 81])
    add(steps(CHORDS, 0.15), rng.uniform(0.2, 0.7), 1, [60, 64, 67], rng.uniform(60, 110), comping)
    held = rng.choice([0, 4, 19, 30, 48, 50, 52, 89])
    add(steps([WHOLE]), meter, 2, [48, 55, 64], rng.uniform(45, 95), held)
    return Score(np.array(notes), meter, rng.choice([90, 115, 125, 125, 160]))

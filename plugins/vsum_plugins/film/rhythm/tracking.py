"""From the odds of a beat in each frame to the likeliest steady pulse, and its bars."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import vsum
from vsum_plugins.film.rhythm.accents import FRAMES_A_SECOND, accents
from vsum_plugins.film.rhythm.grid import on_grid
from vsum_plugins.film.rhythm.network import beat_odds

PERIODS = np.arange(14, 56)
"""Frames from beat to beat: 214 down to 55 beats a minute."""
STEADINESS = 25.0
"""The cost of a change of tempo, for each unit of its logarithm."""
ENCOURAGEMENT, MOST_EVIDENCE = 1.2, 4.0
"""What a beat earns beyond its log odds, and the most that those count either way."""
ON_GRID = 8.0
"""What a beat earns for lying surely on the grid of the music around it."""
PLACES = [(meter, place) for meter in (3, 4) for place in range(meter)]
BROKEN_BAR = 9.0
SPEEDS = 1.4, 2.0
"""Bars are also sought at these speeds: slow music is often counted twice, from an off-beat."""
NEIGHBOURS = 9
"""The beats over which sureness is averaged: a rest does not stop the pulse."""
JITTER = 0.025
"""A beat within these seconds of its neighbours' pulse is put on it, so that loops are seamless."""


class Beats(NamedTuple):
    times: vsum.Floats
    places: vsum.Ints
    """In the bar, from 0."""
    sureness: vsum.Floats
    """From 0 to 1."""


def track_beats(sound: vsum.Floats) -> Beats:
    """Find the beats in mono sound at `accents.RATE`. Even noise gets some, with no sureness."""
    odds = _odds(accents(sound))
    chances = 1 / (1 + np.exp(-odds.clip(-30, 30)))
    earnings = odds[:, 0].clip(-MOST_EVIDENCE, MOST_EVIDENCE) + ENCOURAGEMENT
    frames = _pulse(earnings)
    if len(frames) > NEIGHBOURS:
        period = float(np.quantile(np.diff(frames), 0.5, method="nearest"))
        frames = _pulse(earnings + ON_GRID * on_grid(chances[:, 0], period))
    near = (frames[:, None] + np.arange(-2, 3)).clip(0, len(odds) - 1)
    times = np.average(near, axis=1, weights=chances[near, 0] + 1e-4) / FRAMES_A_SECOND
    of_beat, of_bar = chances[near].max(axis=1).T
    sureness = (of_beat + 2 * _smoothed(of_beat)) / 3
    return Beats(_steadied(times), _places(of_bar / of_beat), sureness)


def _odds(heard: vsum.Floats) -> vsum.Floats:
    """Return the log odds of a beat, and of a bar, in each frame."""
    odds, count = beat_odds(heard).astype(float), len(heard)
    faster = (beat_odds(_resampled(heard, int(count / speed) + 1)) for speed in SPEEDS)
    odds[:, 1] = np.mean([odds, *(_resampled(one, count) for one in faster)], axis=0)[:, 1]
    return odds


def _resampled(values: vsum.Floats, count: int) -> vsum.Floats:
    rows, wanted = np.arange(len(values)), np.linspace(0, len(values) - 1, count)
    return np.array([np.interp(wanted, rows, column) for column in values.T], np.float32).T


def _pulse(earnings: vsum.Floats) -> vsum.Ints:
    """Return the frames that earn most. This is Viterbi's algorithm over beats and their tempos."""
    changes = STEADINESS * abs(np.log(PERIODS[:, None] / PERIODS))
    # Rounding to frames makes even a steady period vary by one.
    changes = np.maximum(changes - 0.7 * STEADINESS / PERIODS, 0).astype(np.float32)
    lead, step, tempos = int(PERIODS[-1]), int(PERIODS[0]), np.arange(len(PERIODS))
    # For each frame and tempo: the most earned by leaving a beat there at that tempo.
    totals = np.zeros((lead + len(earnings), len(PERIODS)))
    earlier = np.zeros(totals.shape, np.int8)
    for first in range(lead, len(totals), step):  # no two beats lie within one step
        rows = np.arange(first, min(first + step, len(totals)))
        ways = totals[rows[:, None] - PERIODS, tempos][:, None] - changes
        earlier[rows] = ways.argmax(axis=2)
        totals[rows] = ways.max(axis=2) + earnings[rows - lead, None]
    is_last = np.arange(-lead, 0)[:, None] + PERIODS >= 0
    row, tempo = divmod(int(np.where(is_last, totals[-lead:], -np.inf).argmax()), len(PERIODS))
    row, frames = row + len(earnings), []
    while row >= lead:
        frames.append(row - lead)
        tempo = int(earlier[row, tempo])
        row -= int(PERIODS[tempo])
    return np.array(frames[::-1], int)


def _places(chances: vsum.Floats) -> vsum.Ints:
    """Count the beats in threes or fours, given the chance of each being the first of a bar."""
    follows = [[(m, (p + 1) % m) == after for m, p in PLACES] for after in PLACES]
    moves, places = np.where(follows, 0.0, -BROKEN_BAR), np.array(PLACES)[:, 1]
    totals, earlier = np.zeros(len(PLACES)), []
    for chance in chances.clip(0.02, 0.98):
        ways = totals + moves
        earlier.append(ways.argmax(axis=1))
        totals = ways.max(axis=1) + np.log(np.where(places == 0, chance, 1 - chance))
    states = [int(totals.argmax())]
    for best in reversed(earlier):
        states.append(int(best[states[-1]]))
    return places[states[-2::-1]]


def _steadied(times: vsum.Floats) -> vsum.Floats:
    rows, size = np.arange(len(times)), min(NEIGHBOURS, len(times))
    if size < 3:
        return times
    firsts = (rows - size // 2).clip(0, len(times) - size)
    periods, starts = np.polyfit(np.arange(size), sliding_window_view(times, size)[firsts].T, 1)
    steady = starts + periods * (rows - firsts)
    return np.where(abs(steady - times) < JITTER, steady, times)


def _smoothed(values: vsum.Floats) -> vsum.Floats:
    padded = np.pad(values, NEIGHBOURS // 2, "symmetric")
    return np.convolve(padded, np.ones(NEIGHBOURS) / NEIGHBOURS, "valid")

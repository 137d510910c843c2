"""Finding beats and bars, and laying pieces end to end."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from tests import sounds
from tests.tunes import tune
from vsum_plugins.film.music.pieces import SURE, Piece
from vsum_plugins.film.music.soundtrack import NEARLY, arrange
from vsum_plugins.film.rhythm.grid import on_grid
from vsum_plugins.film.rhythm.tracking import Beats, track_beats


def misses(times, beats):
    return abs(np.asarray(times)[:, None] - beats).min(axis=1)


@pytest.mark.parametrize(
    ("style", "tempo", "manner"),
    [
        ("rock", 112, {}),
        ("rock", 95, {"swing": 0.66}),
        ("house", 126, {}),
        ("piano", 140, {"meter": 3}),
        ("piano", 105, {"drift": 0.07}),
        ("clicks", 90, {}),
    ],
)
def test_beats_and_bars_are_found(style, tempo, manner):
    sound, beats = tune(20, tempo, style, start=0.3, **manner)
    found = track_beats(sound.astype(np.float32))
    is_clear = found.sureness >= SURE
    assert np.mean(misses(found.times[is_clear], beats) < 0.03) > 0.9
    assert np.mean(misses(beats, found.times[is_clear]) < 0.03) > 0.9
    bars = found.times[is_clear & (found.places == 0)]
    assert style == "clicks" or np.mean(misses(bars, beats[:: manner.get("meter", 4)]) < 0.03) > 0.8


@pytest.mark.parametrize("make", [sounds.wind, sounds.engine, lambda n: sounds.talk(n)[0]])
def test_sound_without_a_pulse_has_no_clear_beat(make):
    assert np.mean(track_beats(make(15).astype(np.float32)).sureness >= SURE) < 0.15


def test_the_pulse_holds_through_a_passage_of_off_beats():
    sound, beats = tune(40, 120, "rock", start=0.3)
    passage = slice(14 * sounds.RATE, 26 * sounds.RATE)
    sound[passage] = tune(40, 120, "clicks", start=0.55)[0][passage] + 0.02 * sound[passage]
    assert np.mean(misses(track_beats(sound.astype(np.float32)).times, beats) < 0.04) > 0.95


@pytest.mark.parametrize("seed", range(10))
def test_only_a_steady_tempo_has_a_grid(seed):
    rng = np.random.default_rng(seed)
    period = rng.uniform(15, 50)

    def chances(beats):
        return np.exp(-(misses(np.arange(round(beats[-1])), beats) ** 2) / 4)

    steady = period * np.arange(1, 100)
    found = on_grid(0.8 * chances(steady) + 0.6 * np.roll(chances(steady), int(period / 2)), period)
    assert found[steady[:-1, None].astype(int) + np.arange(2)].max(axis=1).min() > 0.3
    assert found[(steady[:-1] + period / 2).astype(int)].max() < 0.1
    wandering = np.cumsum(period * (1 + 0.15 * np.sin(np.arange(100) / 9 + seed)))
    assert on_grid(chances(wandering), period).max() < 0.2


def random_piece(rng, name):
    start, length, period = rng.uniform(0, 2), rng.choice([1, 3, 9, 40]), rng.uniform(0.3, 1)
    end = start + length
    times = (
        np.arange(start + rng.choice([-0.02, 0, 0.6, 5]), end, period)
        if rng.random() < 0.8
        else np.zeros(0)
    )
    places = (np.arange(len(times)) + rng.integers(4)) % 4
    fading = end - rng.uniform(0, 0.3) * length
    return Piece(Path(name), start, fading, end, Beats(times, places, np.ones(len(times))))


@pytest.mark.parametrize("seed", range(60))
def test_any_pieces_cover_the_film_in_turn(seed):
    rng = np.random.default_rng(seed)
    pieces = [random_piece(rng, name) for name in "abc"[: rng.integers(1, 4)]]
    music, beats = arrange(pieces, seconds := rng.uniform(0.5, 90))
    assert (music[0].start, music[0].offset) == (0, pieces[0].start)
    assert seconds - NEARLY - 1e-6 <= music[-1].start + music[-1].duration <= seconds + 1e-6
    assert music[-1].fade_out > 0
    assert all(np.diff(beats.times) > 0)
    for number, one in enumerate(music):
        piece = pieces[number % len(pieces)]
        assert one.path == piece.path
        assert min(one[1:]) >= 0
        assert one.offset + one.duration <= piece.end + 1e-6
        assert one.start + one.duration <= seconds + 1e-6
        assert one.fade_in + one.fade_out <= one.duration + 1e-6
    for one, after in pairwise(music):
        dying = pieces["abc".index(one.path.name)]
        is_whole = one.offset + one.duration > dying.end - 1e-6
        assert one.start <= after.start < one.start + one.duration + is_whole

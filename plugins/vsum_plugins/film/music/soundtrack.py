"""Laying pieces of music end to end, joined on bars, for as long as the film lasts."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

import vsum
from vsum_plugins.film.music.pieces import Piece
from vsum_plugins.film.rhythm.tracking import Beats

FADE_OUT, MOST_FADED = 2.0, 0.2
"""At the film's end: in seconds, and as a share of a brief film."""
ON_BAR, OFF_BAR = 0.03, 0.75
"""Seconds by which a piece comes in before a join: on a bar, and in music without any."""
INTO_ITSELF, INTO_ANOTHER = 0.15, 0.8
"""Seconds for which a piece rings on past the bar of a join."""
NEARLY = 1.0
"""A piece that ends within these seconds of the film's end is long enough."""
LONGEST_UPBEAT, LONGEST_CODA = 2.5, 10.0
"""The most seconds that a join may skip before a piece's first bar, and after its last."""
PHRASE = 4
"""Bars."""


class Soundtrack(NamedTuple):
    music: tuple[vsum.Music, ...]
    beats: Beats
    """In seconds of the film."""


class _Turn(NamedTuple):
    """The seconds of a piece between two joins."""

    entry: float
    leaving: float
    lead: float
    """How long it fades in before `entry`."""
    trail: float
    """How long it goes on after `leaving`."""


def arrange(pieces: Sequence[Piece], seconds: float) -> Soundtrack:
    """After the last piece, the first comes again."""
    music, beats, time, played = [], [], 0.0, 0.0
    for number in count():
        piece = pieces[number % len(pieces)]
        entry, leaving, lead, trail = _turn(piece, number >= len(pieces), len(pieces) == 1)
        fade_out = lead + min(trail, max(piece.end - leaving, 0))
        entry, lead = (entry, min(lead, entry, played)) if number else (piece.start, 0.0)
        if is_last := time + piece.end - entry >= seconds - NEARLY:
            leaving, trail, fade_out = (
                entry + seconds - time,
                0,
                min(FADE_OUT, MOST_FADED * seconds),
            )
        offset, end = entry - lead, min(leaving + trail, piece.end, entry + seconds - time)
        fades = {"fade_in": lead, "fade_out": min(fade_out, end - entry)}
        music.append(vsum.Music(piece.path, time - lead, offset, end - offset, **fades))
        times, places, sureness = piece.beats
        is_heard = (times >= entry - ON_BAR) & (times < leaving - ON_BAR + is_last * NEARLY)
        beats.append((times[is_heard] + time - entry, places[is_heard], sureness[is_heard]))
        if is_last:
            break
        played = leaving - entry
        time += played
    return Soundtrack(tuple(music), Beats(*map(np.concatenate, zip(*beats, strict=True))))


def _turn(piece: Piece, is_repeat: bool, is_alone: bool) -> _Turn:
    bars = _bars(piece).tolist()
    if len(bars) < 2 or bars[-1] < piece.fading - max(LONGEST_CODA, piece.fading / 4):
        overlap = min(OFF_BAR, (piece.end - piece.start) / 4)
        leaving = max(piece.fading - overlap, (piece.start + piece.end) / 2)
        return _Turn(piece.start + overlap, leaving, overlap, overlap)
    played = len(bars) - 1
    played -= played % PHRASE if is_alone and played > 3 * PHRASE else 0
    entry = bars[0] if is_repeat or bars[0] - piece.start <= LONGEST_UPBEAT else piece.start
    return _Turn(entry, bars[played], ON_BAR, INTO_ITSELF if is_alone else INTO_ANOTHER)


def _bars(piece: Piece) -> vsum.Floats:
    """Return when bars begin, until it dies away. A loop's last bar ends with the file."""
    times = piece.beats.times.clip(0)
    bars: vsum.Floats = times[piece.beats.places == 0]
    if len(bars) > 1:
        beat, following = np.median(np.diff(times)), 2 * bars[-1] - bars[-2]
        bars = np.append(bars, following)
        bars = bars[bars <= piece.fading + beat]
    return bars

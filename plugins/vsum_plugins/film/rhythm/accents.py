"""What marks a beat to the ear, 50 times a second: attacks, swells, new notes and new chords."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import vsum

RATE, FRAMES_A_SECOND = 16000, 50
QUICK, SLOW = 512, 2048
"""Samples in a window: one that tells when a note starts, and one that tells which it is."""
ATTACK_BANDS = np.r_[30, 60, 90, 125, 160, 200, np.geomspace(250, 7800, 44)]
NOTES = 440 * 2 ** (np.arange(-39, 35) / 12)
"""In hertz: six octaves of semitones, and one more at each end."""
BASS_OCTAVES = 2
CHORD_FRAMES = 8, 20, 50
FLOOR = 0.05
"""The share of the level around a moment below which a band counts as silent."""
AROUND = 6 * FRAMES_A_SECOND
QUIETEST = 1e-3


def accents(sound: vsum.Floats) -> vsum.Floats:
    """Return a row for each frame of mono sound at `RATE`. They hardly depend on its volume."""
    bands, notes = _spectrum(sound, QUICK, ATTACK_BANDS), _spectrum(sound, SLOW, NOTES)
    levels = np.log1p(bands / FLOOR)
    coarse, attacks = _pooled(levels, 8), _rises(levels, 1)
    octaves = np.sqrt(notes).reshape(len(notes), -1, 12)
    chromas = octaves[:, :BASS_OCTAVES].sum(axis=1), octaves[:, BASS_OCTAVES:].sum(axis=1)
    columns = [
        _evened(np.column_stack([attacks[:, :4], _pooled(attacks[:, 4:], 11)])),
        _evened(_pooled(_rises(np.log1p(notes / FLOOR), 3), 6)),
        _evened(_pooled(_rises(bands, 1), 3)),
        coarse - _mean_around(coarse, AROUND),
        _evened(np.column_stack([_change(one, n) for one in chromas for n in CHORD_FRAMES])),
    ]
    return np.column_stack(columns).astype(np.float32)


def _spectrum(sound: vsum.Floats, size: int, hertz: vsum.Floats) -> vsum.Floats:
    """Return the strength at all but the outermost frequencies, over the usual level there."""
    bins, width = np.fft.rfftfreq(size, 1 / RATE), RATE / size
    filters = [
        np.interp(bins, [min(low, middle - width), middle, max(high, middle + width)], [0, 1, 0])
        for low, middle, high in sliding_window_view(hertz, 3)
    ]
    frames = sliding_window_view(np.pad(sound, size // 2), size)[:: RATE // FRAMES_A_SECOND]
    window, weights = np.hanning(size).astype(np.float32), np.array(filters, np.float32).T / size
    parts = np.array_split(frames, len(frames) // 256 + 1)
    found = np.concatenate([abs(np.fft.rfft(part * window)) @ weights for part in parts])
    level = _mean_around(found.mean(axis=1, keepdims=True), AROUND)
    relative: vsum.Floats = found / (level + 0.1 * QUIETEST).astype(np.float32)
    return relative


def _rises(values: vsum.Floats, lag: int) -> vsum.Floats:
    before = np.pad(values, ((lag, 0), (0, 0)))[:-lag]
    return np.maximum(values - before, 0)


def _change(chroma: vsum.Floats, frames: int) -> vsum.Floats:
    """Return how unlike the notes before each frame are to those after it."""
    sums = np.cumsum(np.pad(chroma + QUIETEST, ((frames + 1, frames), (0, 0)), "edge"), 0, float)
    spans = vsum.unit_length(sums[frames:] - sums[:-frames])
    change: vsum.Floats = np.linalg.norm(spans[frames:-1] - spans[: -frames - 1], axis=1)
    return change


def _pooled(values: vsum.Floats, count: int) -> vsum.Floats:
    pooled: vsum.Floats = values.reshape(len(values), count, -1).mean(axis=2)
    return pooled


def _evened(values: vsum.Floats) -> vsum.Floats:
    """Scale each column by its usual size nearby, but leave a faint one fainter than the rest."""
    usual = _mean_around(values, AROUND)
    evened: vsum.Floats = np.log1p(values / (usual + usual.mean(axis=1, keepdims=True) + QUIETEST))
    return 2 * evened - 0.6


def _mean_around(values: vsum.Floats, frames: int) -> vsum.Floats:
    sums = np.cumsum(np.pad(values, ((1, 0), (0, 0))), axis=0, dtype=float)
    rows = np.arange(len(values))
    first, last = np.maximum(rows - frames // 2, 0), np.minimum(rows + frames // 2, len(values))
    means: vsum.Floats = (sums[last] - sums[first]) / (last - first)[:, None]
    return means

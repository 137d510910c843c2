"""A stretch of sound as plain samples: in any layout and at any rate, with silence in its gaps."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TypeAlias

import av
import numpy as np
from av.audio.frame import AudioFrame
from numpy.typing import NDArray

from vsum.base.arrays import Floats
from vsum.media.decode.audio import WARM_UP, sound_frames
from vsum.media.decode.reader import Reader
from vsum.media.probing.container import playable_audio
from vsum.media.probing.edits import edits_of

Sound: TypeAlias = NDArray[np.float32]
"""Shaped (channels, count)."""

JITTER = 0.1  # seconds by which a timestamp may be off before it is taken for a gap
JITTER_AT_RESTARTS = 0.005  # where recordings were joined, each with an offset of its own
BATCH = 2.0  # seconds handled at once
ANALYSIS_MARGIN = 0.025  # seconds: one packet of AAC, which is enough to measure by
LOUDEST = 4.0
SLOWEST = 1 / 16  # of the speeds in an edit list at which sound is played


def read_sound(reader: Reader, start: float, end: float, rate: int) -> Floats:
    """Return `start` to `end` as mono from -1 to 1, with silence wherever there is no sound."""
    count = max(round((end - start) * rate), 0)
    batches = laid_out(reader, 0, start, count, rate, "mono", ANALYSIS_MARGIN)
    return np.concatenate([np.zeros(0, np.float32), *(batch[0] for batch in batches)]).clip(-1, 1)


def laid_out(
    reader: Reader,
    track: int,
    start: float,
    count: int,
    rate: int,
    layout: str,
    margin: float = WARM_UP,
) -> Iterator[Sound]:
    """Yield exactly `count` samples of a track from `start` on, in batches."""
    streams = playable_audio(reader.container)
    if not len(reader.index.edits) or track >= len(streams):
        yield from _played_through(reader, track, start, count, rate, layout, margin)
        return
    start, done = start + reader.index.origin * reader.tick, 0
    for edit in edits_of(reader.index.edits, streams[track]):
        first = max(round((edit.start - start) * rate), done)
        last = min(round((edit.start + edit.length - start) * rate), count)
        if first < last and SLOWEST <= edit.speed <= 1 / SLOWEST:
            yield from _silence(first - done, rate, layout)
            media_start = edit.media_start + (start + first / rate - edit.start) * edit.speed
            stretch = media_start, last - first, round(rate / edit.speed)
            yield from _played_through(reader, track, *stretch, layout, margin)
            done = last
    yield from _silence(count - done, rate, layout)


def _silence(count: int, rate: int, layout: str) -> Iterator[Sound]:
    channels, size = av.AudioLayout(layout).nb_channels, round(BATCH * rate)
    for first in range(0, count, size):
        yield np.zeros((channels, min(size, count - first)), np.float32)


def _played_through(
    reader: Reader, track: int, start: float, count: int, rate: int, layout: str, margin: float
) -> Iterator[Sound]:
    heard = sound_frames(reader, track, start, start + count / rate, margin)
    stretches = _unbroken(heard, JITTER_AT_RESTARTS if len(reader.index.clocks) else JITTER)
    pieces, size = _placed(stretches, start, rate, layout), round(BATCH * rate)
    channels, piece = av.AudioLayout(layout).nb_channels, next(pieces, None)
    for first in range(0, count, size):
        last = min(first + size, count)
        batch = np.zeros((channels, last - first), np.float32)
        while piece is not None and piece[0] < last:
            at, samples = piece
            low, high = max(at, first), min(at + samples.shape[1], last)
            if low < high:
                batch[:, low - first : high - first] = samples[:, low - at : high - at]
            if at + samples.shape[1] > last:
                break
            piece = next(pieces, None)
        # A damaged packet can decode to anything, and an encoder refuses what is not finite.
        batch[np.isnan(batch)] = 0
        yield batch.clip(-LOUDEST, LOUDEST)


def _placed(
    stretches: Iterable[tuple[float | None, AudioFrame | None]],
    start: float,
    rate: int,
    layout: str,
) -> Iterator[tuple[int, Sound]]:
    """Convert the sound, and say at which sample each piece plays."""
    resampler: av.AudioResampler | None = None
    position = 0
    for time, frame in chain(stretches, [(0.0, None)]):
        if time is not None:  # a new stretch
            for tail in resampler.resample(None) if resampler else []:
                yield position, np.asarray(tail.to_ndarray(), np.float32)
                position += tail.samples
            resampler = av.AudioResampler("fltp", layout, rate)
            position = round((time - start) * rate)
        if frame and layout == "mono" and frame.sample_rate == rate:
            yield position, _mixed_down(frame)
            position += frame.samples
            continue
        for piece in resampler.resample(frame) if resampler and frame else []:
            yield position, np.asarray(piece.to_ndarray(), np.float32)
            position += piece.samples


def _mixed_down(frame: AudioFrame) -> Sound:
    """Spare each sample of a survey a resampler: it costs 2 MB, until the next collection."""
    samples = frame.to_ndarray()
    channels = samples if frame.format.is_planar else samples.reshape(frame.samples, -1).T
    mono: Sound = channels.mean(axis=0, keepdims=True, dtype=np.float32)
    if samples.dtype.kind in "iu":
        limits = np.iinfo(samples.dtype.name)
        half = (limits.max - limits.min + 1) / 2
        mono = (mono - np.float32(limits.min + half)) / np.float32(half)
    return mono


def _unbroken(
    heard: Iterable[tuple[float, AudioFrame]], jitter: float
) -> Iterator[tuple[float | None, AudioFrame | None]]:
    """Join frames into batches. One has a time unless it plays straight on from the one before."""
    fifo, expected, since = av.AudioFifo(), -math.inf, 0.0
    began: float | None = None
    for time, frame in heard:
        frame.pts = None
        if abs(time - expected) > jitter or not _appended(fifo, frame):
            if fifo.samples:
                yield began, fifo.read()
            fifo = av.AudioFifo()
            fifo.write(frame)
            began = expected = since = time
        elif began is not None and time < expected:  # jitter makes timestamps late, never early
            began, expected = began + time - expected, time
        expected += frame.samples / frame.sample_rate
        if expected - since > BATCH:
            yield began, fifo.read()
            began, since = None, expected
    if fifo.samples:
        yield began, fifo.read()


def _appended(fifo: av.AudioFifo, frame: AudioFrame) -> bool:
    try:
        fifo.write(frame)
    except ValueError:  # its format, layout or rate is another
        return False
    return True

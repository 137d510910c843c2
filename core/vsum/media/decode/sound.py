"""A range of sound as plain samples: in any layout and at any rate, with silence in its gaps."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import partial
from itertools import chain
from typing import TypeAlias

import av
import numpy as np
from av.audio.frame import AudioFrame
from numpy.typing import NDArray

from vsum.base.arrays import Array, Floats
from vsum.media.decode.audio import sound_frames
from vsum.media.decode.reader import Reader
from vsum.media.probing.edits import edits_of

Sound: TypeAlias = NDArray[np.float32]
"""Shaped (channels, count)."""
Heard: TypeAlias = Iterable[tuple[float, AudioFrame]]
"""Decoded frames, with their times."""
Pieces: TypeAlias = Iterator[tuple[int, Sound]]
"""Each with the sample at which it plays."""
Batches: TypeAlias = Iterator[tuple[float | None, AudioFrame | None]]
"""Each with its time, or with None if it plays straight on from the one before."""

JITTER = 0.1  # seconds by which a timestamp may be off before it is taken for a gap
JITTER_AT_RESTARTS = 0.005  # where recordings were joined, each with an offset of its own
BATCH = 2.0  # seconds handled at once
ANALYSIS_MARGIN = 0.025  # seconds: one packet of AAC, which is enough to measure by
LOUDEST = 4.0  # times full scale
CANCELLED = 0.4  # channels are in anti-phase if their sum has less than this share of their power
SLOWEST = 1 / 16  # of the speeds in an edit list at which sound is played


def read_sound(reader: Reader, start: float, end: float, rate: int) -> Floats:
    """Return all tracks together, as mono from -1 to 1, with silence wherever there is no sound."""
    mix = np.zeros(max(round((end - start) * rate), 0), np.float32)
    for track in range(len(reader.audio_streams) if len(mix) else 0):
        batches = sound_samples(reader, track, start, len(mix), rate, "mono", ANALYSIS_MARGIN)
        mix += np.concatenate([batch[0] for batch in batches])
    return mix.clip(-1, 1)


def sound_samples(
    reader: Reader, track: int, start: float, count: int, rate: int, layout: str, margin: float
) -> Iterator[Sound]:
    """Yield exactly `count` samples of a track from `start` on, in batches, following any edits."""
    streams, unedited = reader.audio_streams, partial(_unedited, reader, track, layout, margin)
    if not len(reader.index.edits) or track >= len(streams):
        yield from unedited(start, count, rate)
        return
    silence = partial(_unedited, reader, len(streams), layout, margin, 0)  # a missing track
    start, done = start + reader.index.origin * reader.tick, 0
    for edit in edits_of(reader.index.edits, streams[track]):
        first = max(round((edit.start - start) * rate), done)
        last = min(round((edit.start + edit.length - start) * rate), count)
        if first < last and SLOWEST <= edit.speed <= 1 / SLOWEST:
            yield from silence(first - done, rate)
            media_start = edit.media_start + (start + first / rate - edit.start) * edit.speed
            yield from unedited(media_start, last - first, round(rate / edit.speed))
            done = last
    yield from silence(count - done, rate)


def _unedited(
    reader: Reader, track: int, layout: str, margin: float, start: float, count: int, rate: int
) -> Iterator[Sound]:
    heard = sound_frames(reader, track, start, start + count / rate, margin)
    jitter = JITTER_AT_RESTARTS if len(reader.index.clocks) else JITTER
    yield from in_batches(converted(heard, start, rate, layout, jitter), count, rate, layout)


def in_batches(pieces: Pieces, count: int, rate: int, layout: str) -> Iterator[Sound]:
    """Yield exactly `count` samples from 0 on, with silence where there is no piece."""
    size = round(BATCH * rate)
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
        yield tamed(batch)


def frame_of(sound: Sound, rate: int, layout: str) -> AudioFrame:
    frame = AudioFrame.from_ndarray(np.ascontiguousarray(sound), "fltp", layout)
    frame.sample_rate, frame.time_base = rate, Fraction(1, rate)
    return frame


def frames_of(batches: Iterable[Sound], rate: int, layout: str) -> Iterator[AudioFrame]:
    """Yield frames for an encoder, which play end to end from 0."""
    at = 0
    for sound in batches:
        frame = frame_of(sound, rate, layout)
        frame.pts, at = at, at + frame.samples
        yield frame


def tamed(sound: Sound) -> Sound:
    """A damaged packet can decode to anything, and an encoder refuses what is not finite."""
    tame = sound.clip(-LOUDEST, LOUDEST)
    tame[np.isnan(tame)] = 0
    return tame


def converted(heard: Heard, start: float, rate: int, layout: str, jitter: float = JITTER) -> Pieces:
    """Convert the sound, and say at which sample after `start` each piece plays."""
    resampler: av.AudioResampler | None = None
    position = 0
    for time, frame in chain(_batched(heard, jitter), [(0.0, None)]):
        if time is not None:  # after a gap
            for tail in resampler.resample(None) if resampler else []:
                yield position, np.asarray(tail.to_ndarray(), np.float32)
                position += tail.samples
            resampler = av.AudioResampler("fltp", layout, rate)
            position = round((time - start) * rate)
        if frame and layout == "mono" and frame.sample_rate == rate:
            yield position, _mixed_down(frame)
            position += frame.samples
            continue
        if frame and layout == "mono" and frame.layout.nb_channels > 1:
            frame = frame_of(_mixed_down(frame), frame.sample_rate, "mono")
        if frame and frame.layout.name.startswith("ambisonic"):
            frame = _first_order(frame)
        for piece in resampler.resample(frame) if resampler and frame else []:
            yield position, np.asarray(piece.to_ndarray(), np.float32)
            position += piece.samples


def _channels(frame: AudioFrame) -> Array:
    samples = frame.to_ndarray()
    return samples if frame.format.is_planar else samples.reshape(frame.samples, -1).T


def _first_order(frame: AudioFrame) -> AudioFrame:
    """Return the first four ambisonic channels as plain ones, which a resampler does not refuse."""
    samples = np.ascontiguousarray(_channels(frame)[:4])
    plain = AudioFrame.from_ndarray(samples, frame.format.planar.name, "4.0")
    plain.sample_rate = frame.sample_rate
    return plain


def _mixed_down(frame: AudioFrame) -> Sound:
    """Mix to mono without a resampler, each of which holds 2 MB until garbage is collected."""
    samples = _channels(frame)
    sound = samples.astype(np.float32, copy=False)
    if samples.dtype.kind in "iu":
        limits = np.iinfo(samples.dtype.name)
        half = (limits.max - limits.min + 1) / 2
        sound = (sound - np.float32(limits.min + half)) / np.float32(half)
    mono: Sound = sound.mean(axis=0, keepdims=True)
    if len(sound) > 1:
        products = np.einsum("ij,kj->ik", sound, sound)
        if products.sum() < CANCELLED * products.trace():  # as a miswired microphone gives
            signs = np.where(products[products.diagonal().argmax()] < 0, -1, 1)
            mono = (sound * signs[:, None].astype(np.float32)).mean(axis=0, keepdims=True)
    return mono


def _batched(heard: Heard, jitter: float) -> Batches:
    """Join frames into batches, none of which spans a gap or a change of format."""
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

"""Encoding a film's mix at its loudness, with no peak too high for a player.

An encoder raises some peaks and takes out the highest tones, so its result is measured too.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import av
import numpy as np
from av.audio.codeccontext import AudioCodecContext
from av.audio.frame import AudioFrame

from vsum.base.arrays import Floats
from vsum.base.monitor import Monitor
from vsum.media.cut.limiter import decibels, gains_for, loudness_with, widened
from vsum.media.cut.mixing import amplitude
from vsum.media.decode.sound import Sound, converted, frames_of, in_batches
from vsum.media.decode.stereo import RATE
from vsum.media.measure.lufs import CELL, SILENT_LUFS, Meter, in_steps, integrated_loudness
from vsum.media.probing.packets import AnyPacket

CEILING, HIGHEST_PEAK = -2.5, -1.2  # dB of true peak, before encoding and after
FULL_SCALE = -1.0  # the ceiling of a film with no loudness, whose sound is otherwise left alone
TOLERANCE, MISSED = 0.4, 1.0  # LU off the loudness: to try again, and to say so
SMEAR = 8  # cells over which an encoder spreads a peak: one packet on each side
MOST_ATTEMPTS = 8
PACKETS_KEPT = 30_000  # ten minutes; a longer film is encoded once more

Mix = Callable[[], Iterator[Sound]]
NewEncoder = Callable[[], AudioCodecContext]


def mastered(
    mix: Mix, new_encoder: NewEncoder, loudness: float | None, monitor: Monitor
) -> Iterator[AnyPacket]:
    """`mix` gives the same sound each time that it is called."""
    powers, peaks = _measured(mix())
    if loudness is None:
        yield from _encoded(mix(), gains_for(None, powers, FULL_SCALE - peaks), new_encoder())
        return
    aim, headroom = loudness, CEILING - peaks
    for attempt in range(MOST_ATTEMPTS):
        gains, kept = gains_for(aim, powers, headroom), deque[AnyPacket](maxlen=PACKETS_KEPT)
        heard = _played_back(_encoded(mix(), gains, encoder := new_encoder()), encoder, kept)
        batches = in_batches(converted(heard, 0, RATE, "stereo"), len(peaks) * CELL, RATE, "stereo")
        heard_powers, heard_peaks = _measured(batches)
        deque(heard, 0)  # the encoder's last packets may lie beyond the end
        reached, over = integrated_loudness(in_steps(heard_powers)), heard_peaks - HIGHEST_PEAK
        lost = loudness_with(gains, powers) - reached
        is_near = abs(aim - lost - loudness) < TOLERANCE or attempt > 1
        if over.max() <= 0 and is_near:
            break
        aim = aim if is_near else loudness + lost
        over = widened(over, SMEAR)
        headroom = np.where(over > 0, np.minimum(headroom, gains - over - 1), headroom)
    if abs(reached - loudness) > MISSED and reached > SILENT_LUFS:
        cause = "more would crush its peaks"
        monitor.notice(f"the sound is at {reached:.0f} LUFS, not {loudness:.0f}: {cause}")
    yield from kept if len(kept) < PACKETS_KEPT else _encoded(mix(), gains, new_encoder())


def _measured(batches: Iterable[Sound]) -> tuple[Floats, Floats]:
    meter = Meter()
    for sound in batches:
        meter.add(sound)
    powers, peaks = meter.finish()
    return powers, decibels(peaks)


def _encoded(
    mix: Iterator[Sound], gains: Floats, encoder: AudioCodecContext
) -> Iterator[AnyPacket]:
    frames = frames_of(_amplified(mix, gains), RATE, "stereo")
    return chain.from_iterable(map(encoder.encode, chain(frames, [None])))


def _amplified(mix: Iterator[Sound], gains: Floats) -> Iterator[Sound]:
    middles, factors, at = (np.arange(len(gains)) + 0.5) * CELL, amplitude(gains), 0
    for sound in mix:
        places = np.arange(at, at := at + sound.shape[1])
        yield sound * np.interp(places, middles, factors).astype(np.float32)


def _played_back(
    packets: Iterator[AnyPacket], encoder: AudioCodecContext, kept: deque[AnyPacket]
) -> Iterator[tuple[float, AudioFrame]]:
    decoder = av.CodecContext.create("aac" if encoder.name == "aac" else "opus", "r")
    assert isinstance(decoder, AudioCodecContext)
    decoder.extradata, decoder.layout, decoder.thread_count = encoder.extradata, "stereo", 1
    for packet in packets:
        kept.append(packet)
        end = ((packet.pts or 0) + encoder.frame_size) / RATE
        for frame in decoder.decode(packet):
            yield end - frame.samples / RATE, frame

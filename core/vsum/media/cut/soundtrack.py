"""Making the packets of a summary's sound: each track as it is, or a film's one mix."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice

from av.audio.stream import AudioStream

from vsum.base.monitor import Monitor
from vsum.media.cut import sound
from vsum.media.cut.mastering import mastered
from vsum.media.cut.mixing import mixed
from vsum.media.cut.producers import Producers
from vsum.media.cut.sound_joins import joined
from vsum.media.cut.video_plan import VideoPlan
from vsum.media.decode.audio import WARM_UP
from vsum.media.decode.pool import ReaderPool
from vsum.media.decode.reader import Reader
from vsum.media.decode.sound import Sound, frames_of, sound_samples, tamed
from vsum.media.probing.packets import AnyPacket

STAGE = "Mixing"
DECODED_AHEAD, ENCODED_AHEAD = 4, 60  # batches of about two seconds
PACKETS_A_BATCH = 100


def track_packets(
    stream: AudioStream,
    number: int,
    plan: VideoPlan,
    readers: ReaderPool,
    threads: Producers,
    monitor: Monitor,
) -> Iterator[AnyPacket]:
    """Start making a track, on up to two of the threads."""
    if sound.is_mixed(plan.timeline):
        packets = _mix(stream, plan, readers, threads, monitor)
        return chain.from_iterable(threads.start(packets, ENCODED_AHEAD))
    rate, layout = stream.codec_context.sample_rate, stream.codec_context.layout.name

    def read(reader: Reader, start: float, count: int) -> Iterator[Sound]:
        return sound_samples(reader, number, start, count, rate, layout, WARM_UP)

    batches = map(tamed, joined(plan, readers, read, rate))  # a huge gain hangs the AAC encoder
    frames = threads.start(frames_of(batches, rate, layout), DECODED_AHEAD)
    encoding = map(stream.encode, chain(frames, [None]))  # None drains the encoder
    return chain.from_iterable(threads.start(encoding, ENCODED_AHEAD))


def _mix(
    stream: AudioStream, plan: VideoPlan, readers: ReaderPool, threads: Producers, monitor: Monitor
) -> Iterator[list[AnyPacket]]:
    def mix() -> Iterator[Sound]:
        advance = monitor.meter(STAGE, plan.schedule.seconds)
        for samples in threads.start(mixed(plan, readers), DECODED_AHEAD):
            if plan.timeline.loudness is not None and not is_writing:
                advance(samples.shape[1] / stream.codec_context.sample_rate)
            yield samples

    new_encoder, is_writing = partial(sound.encoder_like, stream), False
    packets = mastered(mix, new_encoder, plan.timeline.loudness, monitor)
    while batch := list(islice(packets, PACKETS_A_BATCH)):
        for packet in batch:
            packet.stream = stream
        is_writing = True
        yield batch

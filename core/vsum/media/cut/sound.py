"""Cutting sound by sample against the picture's clock, and encoding it once."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import pairwise, zip_longest
from typing import NamedTuple

import numpy as np
from av.audio.frame import AudioFrame
from av.audio.stream import AudioStream
from av.container import OutputContainer
from av.stream import Disposition

from vsum.media.cut.schedule import FrameSchedule
from vsum.media.cut.target import TargetVideo
from vsum.media.decode.audio import WARM_UP, sound_frames
from vsum.media.decode.pool import ReaderPool
from vsum.media.decode.reader import Reader
from vsum.media.decode.sound import Sound, sound_samples

FADE = 0.003  # seconds on each side of a join
AAC_RATES = (8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000, 88200, 96000)
LAYOUTS = {1: "mono", 2: "stereo", 3: "3.0", 4: "4.0", 5: "5.0", 6: "5.1", 7: "6.1", 8: "7.1"}
BITS_PER_CHANNEL = {"aac": 96000, "libopus": 64000}
# The fast coder is as good at this bit rate, and the other tools serve only low ones.
OPTIONS = {
    "aac": {"aac_coder": "fast", "aac_pns": "0", "aac_is": "0", "aac_tns": "0"},
    "libopus": {"compression_level": "5"},
}


class Track(NamedTuple):
    rate: int
    channels: int
    tags: dict[str, str]
    is_default: bool

    def most_packets(self, seconds: float) -> int:
        """Return the most packets of AAC that it can need."""
        return int(seconds * max(min(self.rate, AAC_RATES[-1]), 48000) / 1024) + 4


def tracks_of(reader: Reader) -> list[Track]:
    """Describe the playable tracks, from their first frames: a header may understate HE-AAC."""
    tracks = []
    for number in range(len(reader.audio_streams)):
        _, frame = next(sound_frames(reader, number, 0, 0), (0, None))
        stream = reader.audio_streams[number]
        given = frame or stream.codec_context
        tags = {key: text for key, text in stream.metadata.items() if key in ("language", "title")}
        is_default = bool(stream.disposition & Disposition.default)
        tracks.append(Track(given.sample_rate, given.layout.nb_channels, tags, is_default))
    return tracks


def merged(sources: Iterable[list[Track]]) -> list[Track]:
    """Return, for each track number, the one with the most channels in any source."""
    by_number = (filter(None, tracks) for tracks in zip_longest(*sources))
    return [max(tracks, key=lambda one: (one.channels, one.rate)) for tracks in by_number]


def add_track(output: OutputContainer, track: Track, target: TargetVideo) -> AudioStream:
    codec = "libopus" if target.container == "webm" else "aac"
    rate = track.rate if codec == "aac" and track.rate in AAC_RATES else 48000
    channels = track.channels if track.channels in LAYOUTS else 2
    layout = "quad" if (codec, channels) == ("libopus", 4) else LAYOUTS[channels]
    stream = output.add_stream(codec, rate, dict(OPTIONS[codec]), layout=layout)
    assert isinstance(stream, AudioStream)
    bits = min(BITS_PER_CHANNEL[codec], 4 * rate) * channels
    stream.codec_context.bit_rate = bits * 2 // 3 if target.is_downscaled else bits
    stream.codec_context.time_base = Fraction(1, rate)
    stream.codec_context.thread_count = 1
    stream.metadata.update(track.tags)
    stream.disposition = Disposition.default.value if track.is_default else 0  # type: ignore[assignment]
    stream.codec_context.open()
    return stream


def cut_track(
    stream: AudioStream, number: int, schedule: FrameSchedule, readers: ReaderPool
) -> Iterator[AudioFrame]:
    """Yield the picks' sound, in the format that `stream` takes."""
    rate, layout = stream.codec_context.sample_rate, stream.codec_context.layout.name
    edges = [round(tick * schedule.time_base * rate) for tick in schedule.edges]
    joins = [not after.carries_on(before) for before, after in pairwise(schedule.picks)]
    fades = pairwise([True, *joins, True])
    for pick, (first, last), fade in zip(schedule.picks, pairwise(edges), fades, strict=True):
        with readers.borrow(pick.source) as reader:
            start, count, at = int(pick.ticks[0]) * reader.tick, last - first, 0
            for samples in sound_samples(reader, number, start, count, rate, layout, WARM_UP):
                _fade(samples, at, count, round(FADE * rate), *fade)
                frame = AudioFrame.from_ndarray(samples, "fltp", layout)
                frame.sample_rate, frame.time_base, frame.pts = rate, Fraction(1, rate), first + at
                at += frame.samples
                yield frame


def _fade(samples: Sound, at: int, count: int, length: int, rise: bool, fall: bool) -> None:
    """Fade the ends of a pick of `count` samples, of which these begin at `at`."""
    if (rise and at < length) or (fall and at + samples.shape[1] > count - length):
        places = np.arange(at, at + samples.shape[1]) + 0.5
        from_end = np.minimum(places if rise else np.inf, count - places if fall else np.inf)
        near = from_end < length
        samples[:, near] *= np.sin(np.pi / 2 * from_end[near] / length) ** 2

"""Writing picks, and reading the result back from its first packet, as a player does."""

import zlib
from dataclasses import dataclass
from itertools import pairwise

import av
import numpy as np

import vsum
from tests.videos import grey, number_in, warble
from vsum.media import probe, write_video
from vsum.media.bitstream import nal

RATE = 8000


@dataclass
class Played:
    times: np.ndarray
    numbers: list
    checksums: list
    first: av.VideoFrame
    errors: list


def play(path):
    times, numbers, checksums, first = [], [], [], None
    av.logging.set_level(av.logging.ERROR)
    av.logging.set_skip_repeated(False)
    try:
        with av.logging.Capture() as log, av.open(f"file:{path}") as container:
            container.streams.video[0].codec_context.thread_count = 1
            for frame in container.decode(video=0):
                first = first or frame
                picture = grey(frame)
                times.append(frame.time)
                numbers.append(number_in(picture))
                checksums.append(zlib.crc32(picture.tobytes()))
    finally:
        av.logging.set_level(None)
    return Played(np.array(times, float), numbers, checksums, first, [text for *_, text in log])


def shown(path):
    """Every frame in RGB as a viewer sees it, but for the pixels' aspect."""
    with av.open(str(path)) as container:
        return [
            np.rot90(frame.to_ndarray(format="rgb24", threads=1), round(frame.rotation / 90))
            for frame in container.decode(video=0)
        ]


def hear(path, track=0):
    """A track as mono, laid out back to back, with sample 0 at the first picture."""
    with av.open(str(path)) as container:
        origin = next(container.decode(video=0)).time
    with av.open(str(path)) as container:
        resampler, pieces, began = av.AudioResampler("flt", "mono", RATE), [], None
        for frame in container.decode(audio=track):
            began = frame.time if began is None else began
            pieces += [piece.to_ndarray()[0] for piece in resampler.resample(frame)]
    late = round((began - origin) * RATE)
    return np.pad(np.concatenate(pieces), (max(late, 0), 0))[max(-late, 0) :]


def lateness(heard, at, source_time, length, track=0):
    """How many seconds late the source's sound is, in a summary that should have it `at` a time."""
    wanted = warble(source_time + np.arange(round(length * RATE)) / RATE, track)
    reach = RATE // 10
    around = np.pad(heard, (reach, RATE))[round(at * RATE) :][: len(wanted) + 2 * reach]
    match = np.correlate(around, wanted)
    best = around[match.argmax() :][: len(wanted)]
    assert np.corrcoef(best, wanted)[0, 1] > 0.9, "the sound is missing"
    return (match.argmax() - reach) / RATE


def write(out, *picks, **settings):
    """Write `(path, start, end)` picks. Return the writer's note and its notices."""
    sources = {path: probe(path) for path in {pick[0] for pick in picks}}
    segments = [vsum.Segment(sources[path], start, end) for path, start, end in picks]
    monitor = vsum.Monitor()
    note = write_video(segments, out, out.suffix[1:], vsum.WriteSettings(**settings), monitor)
    return note, monitor.notices


def assert_exact(out, *picks, sound=True):
    """Check frames, times and sync against the picks. Return the share of identical frames."""
    sources = {path: play(path) for path in {pick[0] for pick in picks}}
    result, heard, at, same = play(out), hear(out) if sound else None, 0, 0
    assert not result.errors
    for path, start, end in picks:
        source = sources[path]
        times = source.times - source.times[0]
        inside = np.flatnonzero((times >= start - 0.0005) & (times < end - 0.0005))
        written = slice(at, at + len(inside))
        assert result.numbers[written] == [source.numbers[frame] for frame in inside]
        assert np.ptp(result.times[written] - times[inside]) < 0.002
        span = np.ptp(times[inside])
        if sound and span > 0.3:
            begins = result.times[at] - result.times[0]
            assert abs(lateness(heard, begins + 0.05, times[inside[0]] + 0.05, span - 0.1)) < 0.004
        pairs = zip(inside, result.checksums[written], strict=True)
        same += sum(source.checksums[frame] == checksum for frame, checksum in pairs)
        at += len(inside)
    assert at == len(result.numbers)
    assert all(earlier <= later for earlier, later in pairwise(result.times))
    return same / at


@dataclass
class Described:
    count: int
    """Of an MP4's sample descriptions."""
    tag: str
    record: bytes
    listed: list
    """The parameter sets in the record."""
    in_band: list


def described(path):
    """What a track of H.264 or HEVC says about itself, and where."""
    data = path.read_bytes()
    count = 1 if path.suffix == ".mkv" else int.from_bytes(data[data.index(b"stsd") + 8 :][:4])
    with av.open(str(path)) as container:
        decoder = container.streams.video[0].codec_context
        codec, tag, record = decoder.name, decoder.codec_tag, decoder.extradata
        packets = [bytes(packet) for packet in container.demux(video=0)]
    if codec not in nal.PARAMETER_SETS:
        return Described(count, tag, record, [], [])
    listed, in_band = (
        [unit for unit in units if nal.unit_type(codec, unit) in nal.PARAMETER_SETS[codec]]
        for units in (nal.stored_units(codec, record), nal.split(b"".join(packets), 4))
    )
    return Described(count, tag, record, listed, in_band)


def remux(source, path, change=lambda packet, number: packet, **opening):
    """Copy a file's packets into another container. `change` may replace or drop a video packet."""
    with av.open(str(source)) as old, av.open(str(path), "w", **opening) as new:
        streams = [new.add_stream_from_template(stream, opaque=True) for stream in old.streams]
        number = 0
        for packet in old.demux():
            stream = streams[packet.stream.index]
            if packet.size:
                if stream.type == "video":
                    packet, number = change(packet, number), number + 1
                if packet is None:
                    continue
                packet.stream = stream
                new.mux(packet)
    return path


def with_bytes(packet, data):
    new = av.Packet(len(data))
    new.update(data)
    new.pts, new.dts, new.duration = packet.pts, packet.dts, packet.duration
    new.time_base, new.is_keyframe = packet.time_base, packet.is_keyframe
    return new

"""Finding out what a file holds."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from vsum.base.errors import VsumError
from vsum.media.probing import camera, damage
from vsum.media.probing.container import (
    decode,
    demux,
    fraction,
    main_video,
    open_container,
    pixel_aspect,
    playable_audio,
    read_only,
)
from vsum.media.probing.edits import edited, read_edits
from vsum.media.probing.fields import frame_parts, whole_frame
from vsum.media.probing.index import has_full_index, listed_index, scan
from vsum.media.probing.reordering import lacks_display_times
from vsum.model.source import PacketIndex, Source

PACKETS_TO_FIRST_FRAME = 3000
FIRST_SOUND_X264 = 151
FINGERPRINT_BLOCKS, FINGERPRINT_BLOCK = 8, 16384
STANDARD_RATES = [
    *map(Fraction, (10, 12, 15, 20, 25, 50, 100, 144, 200)),
    *(Fraction(1000 * rate, base) for rate in (24, 30, 48, 60, 120, 240) for base in (1000, 1001)),
]
SHORTEST_FRAME = 0.001  # seconds; closer timestamps are one, repeated


@dataclass(frozen=True)
class _Opening:
    frame: VideoFrame
    """The first that is displayed."""
    lead: int
    """How far the first packet's display lags its decoding."""
    by_fields: bool
    lost: float
    """Seconds that should have been displayed before it, but cannot be decoded."""
    packet: bytes
    """The first that is stored."""


@dataclass(frozen=True)
class _Timing:
    index: PacketIndex
    rate: Fraction
    duration: float
    is_cut_short: bool
    broken: list[float]


def describe_file(path: Path, on_bytes: Callable[[int], None] = lambda position: None) -> Source:
    try:
        with open_container(path) as container:
            return _describe(container, path, on_bytes)
    except (OSError, av.FFmpegError) as error:
        raise VsumError(f"{path}: {error.strerror}") from error


def _describe(container: InputContainer, path: Path, on_bytes: Callable[[int], None]) -> Source:
    stream = main_video(container, path)
    read_only(container, stream)
    opening = _opening(container, stream, path)
    first, timing = opening.frame, _timing(container, stream, opening, path, on_bytes)
    index, duration = timing.index, timing.duration
    notices = damage.notices(opening.lost, timing.broken, duration if timing.is_cut_short else None)
    index = replace(index, first_digest=hashlib.blake2b(opening.packet, digest_size=8).hexdigest())
    x264 = "444" in first.format.name and re.search(rb"x264 - core (\d+)", opening.packet)
    if x264 and int(x264[1]) < FIRST_SOUND_X264:
        index = replace(index, old_x264=int(x264[1]))
    width, height = round(first.width * pixel_aspect(stream)), first.height
    if round(first.rotation / 90) % 2:
        width, height = height, width
    recorded, knows_zone = camera.recorded(container, stream, path, opening.packet)
    return Source(
        path=path,
        duration=duration,
        width=width,
        height=height,
        rate=timing.rate,
        codec=stream.codec_context.codec.canonical_name,
        has_sound=bool(playable_audio(container)),
        fingerprint=fingerprint_of(path),
        index=index,
        recorded=recorded,
        knows_zone=knows_zone,
        timecode=camera.timecode(container, stream),
        highlights=camera.highlights(path, duration) if "mp4" in container.format.name else (),
        damage=notices,
    )


def _timing(
    container: InputContainer,
    stream: VideoStream,
    opening: _Opening,
    path: Path,
    on_bytes: Callable[[int], None],
) -> _Timing:
    """Index the packets: from the container's own index, wherever that tells the truth."""
    size, reorders = path.stat().st_size, bool(stream.codec_context.has_b_frames)
    if has_full_index(container, stream):
        index = listed_index(stream, opening.frame.pts or 0, opening.lead, path)
        is_cut_short = damage.listing_ends_early(container, stream, size)
        edits, has_several = read_edits(path, [stream, *playable_audio(container)])
        misordered = lacks_display_times(container, stream, index, path)
        if has_several or misordered:
            media = scan(path, 0, reorders, on_bytes, unedited=True, misordered=misordered)
            rate, tick = _usual_rate(media.index, stream), index.time_base
            found = edited(media, edits, stream, max(round(1 / (rate * tick)), 1), path)
            duration = float((int(found.index.ticks.max()) + max(found.last_duration, 1)) * tick)
            broken = (found.damaged * float(tick)).tolist()
            return _Timing(found.index, rate, duration, is_cut_short, broken)
        if not opening.by_fields:
            rate = _usual_rate(index, stream)
            duration = _listed_duration(container, stream, index, rate)
            return _Timing(index, rate, duration, is_cut_short, [])
    found = scan(path, opening.frame.pts, reorders, on_bytes)
    index, rate = found.index, _usual_rate(found.index, stream)
    last_frame = max(found.last_duration * index.time_base, 1 / rate)
    duration = float(int(index.ticks.max()) * index.time_base + last_frame)
    faults = damage.found_by_scan(container, stream, found, duration, size)
    return _Timing(index, rate, duration, *faults)


def _opening(container: InputContainer, stream: VideoStream, path: Path) -> _Opening:
    stream.codec_context.thread_count = 1
    stream.codec_context.options = {"skip_loop_filter": "all"}
    lead, by_fields, due, first_packet = None, False, None, b""
    is_mp4 = "mp4" in container.format.name  # a broadcast may begin in mid-GOP, but not this

    def found(frame: VideoFrame) -> _Opening:
        late = 0 if due is None or frame.pts is None else frame.pts - due
        lost = float(late * fraction(stream.time_base))
        return _Opening(frame, lead or 0, by_fields, lost, first_packet)

    for parts in islice(frame_parts(stream, demux(container, stream)), PACKETS_TO_FIRST_FRAME):
        packet, by_fields = whole_frame(parts), by_fields or len(parts) > 1
        if lead is None:
            first_packet = bytes(packet)
            lead = 0 if packet.pts is None or packet.dts is None else packet.pts - packet.dts
        if due is None and (packet.is_keyframe or is_mp4) and not packet.is_discard:
            due = packet.pts
        if frames := decode(stream, packet):
            return found(frames[0])
    if frames := decode(stream, None):
        return found(frames[0])
    raise VsumError(f"{path}: no frame of its video can be decoded")


def _usual_rate(index: PacketIndex, stream: VideoStream) -> Fraction:
    """Measure the rate: what a header states may be a tick rate, or an average over gaps."""
    gaps = np.diff(np.unique(index.ticks[:20000])).astype(np.int64)
    gaps = gaps[gaps * float(index.time_base) >= SHORTEST_FRAME]
    stated = fraction(stream.average_rate or stream.guessed_rate, Fraction(25))
    if not len(gaps):
        return stated
    middle = np.sort(gaps)[(len(gaps) - 1) // 2]
    usual = gaps[np.abs(gaps - middle) <= middle / 4]
    rate = len(usual) / (int(usual.sum()) * index.time_base)
    if stated in STANDARD_RATES and abs(stated / rate - 1) < 0.002:
        return stated  # milliseconds cannot tell 24 from 23.976 in a short clip
    nearest = min(STANDARD_RATES, key=lambda standard: abs(standard - rate))
    return nearest if abs(nearest / rate - 1) < 0.005 else rate.limit_denominator(1001) or rate


def _listed_duration(
    container: InputContainer, stream: VideoStream, index: PacketIndex, rate: Fraction
) -> float:
    """Read the last GOP: the index knows neither its display times nor what an edit list hides."""
    step = round(1 / (rate * index.time_base))
    last_gop = len(index.keys) - 1
    while last_gop and stream.index_entries[int(index.keys[last_gop])].is_discard:
        last_gop -= 1
    if index.exact:  # then the last packet will do
        container.seek(int(index.ticks[-1]) + index.origin, stream=stream, any_frame=True)
    else:
        container.seek(int(index.addresses[last_gop]), stream=stream)
    shown = [
        (packet.pts - index.origin, packet.duration or step)
        for packet in demux(container, stream)
        if packet.pts is not None and not packet.is_discard and not packet.is_corrupt
    ]
    return float(sum(max(shown, default=(int(index.ticks.max()), step))) * index.time_base)


def fingerprint_of(path: Path) -> str:
    size = path.stat().st_size
    digest = hashlib.blake2b(str(size).encode(), digest_size=16)
    with path.open("rb", buffering=0) as file:
        for block in range(FINGERPRINT_BLOCKS):
            file.seek(max(size - FINGERPRINT_BLOCK, 0) * block // (FINGERPRINT_BLOCKS - 1))
            digest.update(file.read(FINGERPRINT_BLOCK))
    return digest.hexdigest()

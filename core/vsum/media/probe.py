"""Finding out what a file holds."""

import hashlib
from collections.abc import Callable
from fractions import Fraction
from itertools import islice
from pathlib import Path

import numpy as np
from av.container import InputContainer
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from vsum.errors import VsumError
from vsum.media.container import decode, demux, main_video, open_container, playable_audio
from vsum.media.index import has_full_index, listed_index, scanned_index
from vsum.source import PacketIndex, Source
from vsum.times import format_time

PACKETS_TO_FIRST_FRAME = 3000
FINGERPRINT_BLOCKS, FINGERPRINT_BLOCK = 8, 16384


def probe(path: Path, on_bytes: Callable[[int], None] = lambda position: None) -> Source:
    """Describe a file. One with no full index is read through, reporting the position reached."""
    with open_container(path) as container:
        stream = main_video(container, path)
        first, lead = _first_frame(container, stream, path)
        rate = stream.guessed_rate or stream.average_rate or Fraction(25)
        step = max(round(1 / (rate * (stream.time_base or 1))), 1)
        damage: tuple[str, ...] = ()
        if has_full_index(container, stream):
            index = listed_index(stream, first.pts or 0, lead, path.stat().st_size)
            duration = _listed_duration(container, stream, index, step)
            if len(index.sizes) < len(stream.index_entries):
                damage = (f"cut short; nothing can be read after {format_time(duration)}",)
        else:
            index, last_duration = scanned_index(path, first.pts, step, on_bytes)
            duration = float((int(index.ticks.max()) + (last_duration or step)) * index.time_base)
        width, height = round(first.width * (stream.sample_aspect_ratio or 1)), first.height
        if round(first.rotation / 90) % 2:
            width, height = height, width
        tags = {key.lower(): value for key, value in container.metadata.items()}
        timecodes = [one.metadata.get("timecode") for one in (stream, *container.streams.data)]
        return Source(
            path=path,
            duration=duration,
            width=width,
            height=height,
            rate=Fraction(rate),
            codec=stream.codec_context.codec.canonical_name,
            has_sound=bool(playable_audio(container)),
            fingerprint=_fingerprint(path),
            index=index,
            recorded=tags.get("creation_time"),
            timecode=next(filter(None, timecodes), tags.get("timecode")),
            damage=damage,
        )


def _first_frame(
    container: InputContainer, stream: VideoStream, path: Path
) -> tuple[VideoFrame, int]:
    """Return the first displayed frame, and how far the first packet's display lags its decoding."""
    stream.thread_count = 1
    stream.codec_context.options = {"skip_loop_filter": "all"}
    lead = None
    for packet in islice(demux(container, stream), PACKETS_TO_FIRST_FRAME):
        if lead is None:
            lead = 0 if packet.pts is None or packet.dts is None else packet.pts - packet.dts
        if frames := decode(stream, packet):
            return frames[0], lead
    if frames := decode(stream, None):
        return frames[0], lead or 0
    raise VsumError(f"{path}: no frame of its video can be decoded")


def _listed_duration(
    container: InputContainer, stream: VideoStream, index: PacketIndex, step: int
) -> float:
    """Read the last GOP: the index knows neither its display times nor what an edit list hides."""
    last_gop = len(index.keys) - 1
    while last_gop and stream.index_entries[int(index.keys[last_gop])].is_discard:
        last_gop -= 1
    container.seek(int(index.addresses[last_gop]), stream=stream)
    ends = [
        packet.pts + (packet.duration or step) - index.origin
        for packet in demux(container, stream)
        if packet.pts is not None and not packet.is_discard and not packet.is_corrupt
    ]
    return float(max(ends, default=int(np.max(index.ticks)) + step) * index.time_base)


def _fingerprint(path: Path) -> str:
    size = path.stat().st_size
    digest = hashlib.blake2b(str(size).encode(), digest_size=16)
    with path.open("rb", buffering=0) as file:
        for block in range(FINGERPRINT_BLOCKS):
            file.seek(max(size - FINGERPRINT_BLOCK, 0) * block // (FINGERPRINT_BLOCKS - 1))
            digest.update(file.read(FINGERPRINT_BLOCK))
    return digest.hexdigest()

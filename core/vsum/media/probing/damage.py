"""Telling what a file has lost, from what its demuxer could and could not read."""

from itertools import takewhile
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.stream import Stream
from av.video.stream import VideoStream

from vsum.base.times import format_time
from vsum.media.probing import dav
from vsum.media.probing.container import demux, fraction, opened, read_only
from vsum.media.probing.index import SMALLEST_HOLE, Scan
from vsum.model.source import PacketIndex, damage_notice

MISSING_TAIL = 1.0  # seconds short of the stated duration at which a file counts as cut short
LONGEST_TRAILER = 0.05  # of a file, after its last packet: indexes, tags and attachments
MOST_GAPS = 20  # looked into; a screen recording has thousands of honest pauses


def notices(lost_start: float, broken: list[float], early_end: float | None) -> tuple[str, ...]:
    texts = []
    if lost_start > MISSING_TAIL:
        texts.append(f"its first {lost_start:.1f} s are damaged; times count from there")
    if broken:
        texts.append(damage_notice(broken))
    if early_end is not None:
        texts.append(f"cut short; nothing can be read after {format_time(early_end)}")
    return tuple(texts)


def listing_ends_early(container: InputContainer, stream: VideoStream, size: int) -> bool:
    """Whether an MP4 lists more than it holds or, in fragments, holds more than it lists."""
    if _last_byte(stream) > size:
        return True
    return not stream.frames and _leaves_much(max(map(_last_byte, container.streams)), size)


def found_by_scan(
    container: InputContainer, stream: VideoStream, scan: Scan, duration: float, size: int
) -> tuple[bool, list[float]]:
    """Return whether the file is cut short, and the times of other damage."""
    index, tail = scan.index, scan.last_position
    is_cut_short = _ends_early(container, stream, index, duration) or (
        tail > 0 and _leaves_much(tail, size) and _is_hole(container, stream, index, tail, size)
    )
    holes = [
        tick
        for tick, first_byte, last_byte in scan.gaps[:MOST_GAPS].tolist()
        if _is_hole(container, stream, index, first_byte, last_byte)
    ]
    broken = np.append(scan.damaged, holes) * float(index.time_base)
    if is_cut_short:  # which accounts for its last packet
        broken = broken[broken < duration - MISSING_TAIL]
    return is_cut_short, broken.tolist()


def _leaves_much(position: int, size: int) -> bool:
    return size - position > max(LONGEST_TRAILER * size, SMALLEST_HOLE)


def _ends_early(
    container: InputContainer, stream: VideoStream, index: PacketIndex, duration: float
) -> bool:
    """Whether the header promises more than any stream holds."""
    if index.by_bytes:
        return False
    stated = (container.duration or 0) / av.time_base
    if container.format.name == "avi":
        return bool(stream.frames * index.time_base > duration + MISSING_TAIL)
    end = duration + float(index.origin * index.time_base)
    if stated <= end + MISSING_TAIL:
        return False
    read_only(container, *container.streams)
    container.seek(int(index.addresses[-1]), stream=stream)
    for packet in demux(container):
        ticks = (packet.pts or 0) + (packet.duration or 0)
        end = max(end, float(ticks * fraction(packet.time_base)))
    return stated > end + MISSING_TAIL


def _last_byte(stream: Stream) -> int:
    entries = stream.index_entries
    last = entries[len(entries) - 1] if len(entries) else None
    return last.pos + last.size if last else 0


def _is_hole(
    container: InputContainer, stream: VideoStream, index: PacketIndex, first: int, last: int
) -> bool:
    """Whether a range of bytes without video is lost, rather than filled by the other streams."""
    if dav.is_dav(container):
        with opened(Path(container.name.removeprefix("file:"))) as file:
            within = takewhile(lambda chunk: chunk.position < last, dav.chunks(file, first))
            return sum(chunk.size for chunk in within) < (last - first) / 4
    gop = max(int(np.searchsorted(index.positions, first)) - 1, 0)
    read_only(container, *container.streams)
    try:
        if index.by_bytes:
            container.seek(int(index.addresses[gop]), unsupported_byte_offset=True)
        else:
            container.seek(int(index.addresses[gop]), stream=stream)
    except av.FFmpegError:
        return False
    filled = 0
    for packet in demux(container):
        if (packet.pos or 0) >= last:
            break
        filled += packet.size * ((packet.pos or first) >= first)
    return filled < (last - first) / 4

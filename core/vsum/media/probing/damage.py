"""Telling what a file has lost, from what its demuxer could and could not read."""

from itertools import takewhile

import av
import numpy as np
from av.stream import Stream

from vsum.base.times import format_time
from vsum.media.probing import dav, transport
from vsum.media.probing.container import VideoFile, fraction, opened
from vsum.media.probing.index import SMALLEST_HOLE, Scan
from vsum.model.source import PacketIndex, damage_notice

MISSING_TAIL = 1.0  # seconds short of the stated duration at which a file counts as cut short
LONGEST_TRAILER = 0.05  # of a file, after its last packet: indexes, tags and attachments
MOST_GAPS = 20  # that are examined; a screen recording has thousands of real pauses


def notices(lost_start: float, broken: list[float], early_end: float | None) -> tuple[str, ...]:
    texts = []
    if lost_start > MISSING_TAIL:
        texts.append(f"its first {lost_start:.1f} s are damaged; times count from there")
    if broken:
        texts.append(damage_notice(broken))
    if early_end is not None:
        texts.append(f"cut short; nothing can be read after {format_time(early_end)}")
    return tuple(texts)


def listing_ends_early(file: VideoFile, size: int) -> bool:
    """Whether an MP4 lists more than it holds or, in fragments, holds more than it lists."""
    if _last_byte(file.stream) > size:
        return True
    listed_end = max(map(_last_byte, file.container.streams))
    return not file.stream.frames and _leaves_much(listed_end, size)


def lists_more_than_it_holds(file: VideoFile, size: int) -> bool:
    return max(map(_last_byte, file.container.streams)) > size


def after_scan(file: VideoFile, scan: Scan, duration: float, size: int) -> tuple[bool, list[float]]:
    """Return whether the file is cut short, and the times of other damage."""
    index, tail = scan.index, scan.last_position
    is_cut_short = _ends_early(file, index, duration) or (
        tail > 0 and _leaves_much(tail, size) and _is_hole(file, index, tail, size)
    )
    holes = [tick for tick, *span in scan.gaps[:MOST_GAPS].tolist() if _is_hole(file, index, *span)]
    broken = np.append(scan.damaged, holes) * float(index.time_base)
    if is_cut_short:  # then a broken last packet needs no notice of its own
        broken = broken[broken < duration - MISSING_TAIL]
    return is_cut_short, broken.tolist()


def _leaves_much(position: int, size: int) -> bool:
    return size - position > max(LONGEST_TRAILER * size, SMALLEST_HOLE)


def _ends_early(file: VideoFile, index: PacketIndex, duration: float) -> bool:
    """Whether the header promises more than any stream holds."""
    if index.by_bytes:
        return False
    stated = (file.container.duration or 0) / av.time_base
    if file.demuxer == "avi":
        return bool(file.stream.frames * index.time_base > duration + MISSING_TAIL)
    end = duration + float(index.origin * index.time_base)
    if stated <= end + MISSING_TAIL:
        return False
    file.select(*file.container.streams)
    # A subtitle that outlasts the picture may have begun anywhere.
    gop = 0 if file.container.streams.subtitles else -1
    file.container.seek(int(index.addresses[gop]), stream=file.stream)
    for packet in file.demux(*file.container.streams):
        ticks = (packet.pts or 0) + (packet.duration or 0)
        end = max(end, float(ticks * fraction(packet.time_base)))
    return stated > end + MISSING_TAIL


def _last_byte(stream: Stream) -> int:
    entries = stream.index_entries
    last = entries[len(entries) - 1] if len(entries) else None
    return last.pos + last.size if last else 0


def _is_hole(file: VideoFile, index: PacketIndex, first: int, last: int) -> bool:
    """Whether a range of bytes without video is lost, rather than other streams or padding."""
    enough = (last - first) / 4
    if file.is_dav:
        with opened(file.path) as raw:
            within = takewhile(lambda chunk: chunk.position < last, dav.chunks(raw, first))
            return sum(chunk.size for chunk in within) < enough
    file.select(*file.container.streams)
    if not file.seek_near(index, max(int(np.searchsorted(index.positions, first)) - 1, 0)):
        return False
    filled = transport.padding(file.path, first, last) if file.demuxer == "mpegts" else 0
    for packet in file.demux(*file.container.streams):
        if filled >= enough or (packet.pos or 0) >= last:
            break
        filled += packet.size * ((packet.pos or first) >= first)
    return filled < enough

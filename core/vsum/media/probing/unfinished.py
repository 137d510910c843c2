"""Telling that a file ends in the middle of a write, as one does that is still being recorded."""

from dataclasses import replace
from itertools import chain
from typing import BinaryIO

import av
import numpy as np

from vsum.media.probing import dav
from vsum.media.probing.container import VideoFile, opened
from vsum.media.probing.damage import lists_more_than_it_holds
from vsum.media.probing.index import BARE_STREAMS
from vsum.model.growth import was_just_written
from vsum.model.source import PacketIndex

LONGEST_LOSS = 30.0  # seconds; a longer GOP is worth more than a clean end
TS_MARKS, TS_TAIL = b"GGG", 1024
TS_LAYOUTS = (188, 188), (188, 192), (204, 204)
"""How far from the end the last packet's mark is, and how far apart marks are."""
CLUSTER, BLOCK_GROUP, BLOCK_HEADER = 0x1F43B675, 0xA0, 4


def can_grow(file: VideoFile) -> bool:
    """An MP4 can be read before it is finished only if it is in fragments."""
    return not file.is_mp4 or len(file.stream.index_entries) > file.stream.frames


def whole_gops(file: VideoFile, index: PacketIndex, size: int) -> tuple[PacketIndex, float] | None:
    """Return the index and the duration without the last GOP, if only part of that was written.

    `size` is that of the file before it was indexed.
    """
    if (
        len(index.keys) < 2
        or len(index.edits)
        or not (can_grow(file) and was_just_written(file.path))
    ):
        return None
    before, last = index.keys[-2:].tolist()
    tail = index.ticks[last:] * float(index.time_base)
    # Other demuxers hold back a packet that is not whole, so the count shows a GOP that is.
    is_full = len(tail) == last - before and (file.is_dav or not index.by_bytes)
    if is_full or np.ptp(tail) > LONGEST_LOSS or tail.min() <= 0:
        return None
    if file.path.stat().st_size == size and not _is_torn(file, index, size):
        return None
    keys = {name: getattr(index, name)[:-1] for name in ("keys", "addresses", "positions")}
    whole = replace(index, ticks=index.ticks[:last], sizes=index.sizes[:last], **keys)
    return whole, float(tail.min())


def _is_torn(file: VideoFile, index: PacketIndex, size: int) -> bool:
    if file.is_mp4:
        return lists_more_than_it_holds(file, size)
    with opened(file.path) as raw:
        if file.is_dav:
            raw.seek(max(size - dav.TRAILER, 0))
            return raw.read(len(dav.END_MARK)) != dav.END_MARK
        if "matroska" in file.demuxer:
            block = int(index.positions[-1] + BLOCK_HEADER + index.sizes[index.keys[-1]])
            return not file.container.duration and _overruns(raw, block, size)
        if file.demuxer == "mpegts":
            raw.seek(max(size - TS_TAIL, 0))
            if (is_torn := _is_torn_ts(raw.read(min(size, TS_TAIL)))) is not None:
                return is_torn
    is_open_ended = file.demuxer in ("mpegts", "mpeg", *BARE_STREAMS)
    is_open_ended |= file.demuxer == "flv" and not file.container.duration
    return is_open_ended and _ends_in_damage(file, index)


def _is_torn_ts(tail: bytes) -> bool | None:
    """A frame's last packet is filled up with an adaptation field. None if it may just be full."""
    starts = (back for back, step in TS_LAYOUTS if tail[-back::-step][:3] == TS_MARKS)
    if not (back := next(starts, 0)):
        return True if any(tail[-16:]) else None  # a copy may be padded with zeros
    header = tail[-back:]
    has_field, begins_frame = header[3] & 0x20, header[1] & 0x40
    return False if has_field and (not begins_frame or header[4] > 7) else None


def _overruns(raw: BinaryIO, position: int, size: int) -> bool:
    """Follow Matroska's elements from the end of a block, and tell if the last is incomplete."""
    while position + 1 < size:  # Chrome ends a finished file with the first byte of a block
        raw.seek(position)
        head = raw.read(12).ljust(12, b"\xff")
        name_bytes = 9 - head[0].bit_length()
        length_bytes = 9 - head[min(name_bytes, 4)].bit_length()
        if name_bytes > 4 or length_bytes > 8:  # this is no element, so nothing is known
            return False
        length = int.from_bytes(head[name_bytes : name_bytes + length_bytes])
        position += name_bytes + length_bytes
        if int.from_bytes(head[:name_bytes]) not in (CLUSTER, BLOCK_GROUP):  # these are entered
            position += length - (1 << 7 * length_bytes)
    return position > size


def _ends_in_damage(file: VideoFile, index: PacketIndex) -> bool:
    """Decode the last GOP: nothing else shows that its last packet is only the start of one."""
    with VideoFile(file.path) as again:
        again.stream.codec_context.thread_count = 1
        again.stream.codec_context.options = {"err_detect": "explode", "skip_loop_filter": "all"}
        packets = list(again.demux()) if again.seek_near(index, -1) else []
        for packet in chain(packets, [None]):
            try:
                again.stream.decode(packet)
            except av.FFmpegError:
                return packet is packets[-1]
        return bool(packets) and packets[-1].is_corrupt

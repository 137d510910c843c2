"""Finding the order in which frames are shown, where a file stores only that of decoding."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from vsum.base.arrays import Ints
from vsum.media.bitstream import h264, nal
from vsum.media.probing.container import decode, demux, main_video
from vsum.media.probing.fields import frame_parts, whole_frame
from vsum.model.source import PacketIndex

LONGEST_REORDERING = 16  # frames
PACKETS_TRIED = 32
HEVC_PICTURE_SET, HEVC_FIRST_KEYFRAME, HEVC_B_SLICE = 34, 16, 0
# A picture's start code, and then the bits of its type.
_B_PICTURE = {
    "mpeg2video": re.compile(rb"\0\0\x01\0.[\x18-\x1f\x58-\x5f\x98-\x9f\xd8-\xdf]", re.DOTALL),
    "mpeg4": re.compile(rb"\0\0\x01\xb6[\x80-\xbf]"),
}


def is_b_frame(stream: VideoStream, packet: nal.Unit) -> bool:
    """Tell from its header. A GoPro, for one, announces reordering and never uses it."""
    codec, extradata = stream.codec_context.name, stream.codec_context.extradata or b""
    if codec not in nal.PARAMETER_SETS:
        return codec in _B_PICTURE and bool(_B_PICTURE[codec].search(packet))
    with suppress(nal.Malformed):
        for unit in nal.split(packet, nal.length_size(codec, extradata)):
            bits, kind = nal.Bits(nal.unescape(unit[:32]), 8), nal.unit_type(codec, unit)
            if codec == "h264" and kind == h264.SLICE:
                bits.number()
                return bits.number() % 5 == h264.B_SLICE
            # HEVC may use B slices in display order. Unlike H.264, it must announce reordering.
            if codec == "hevc" and kind < HEVC_FIRST_KEYFRAME and stream.codec_context.has_b_frames:
                is_first_slice = bits.take(9) & 1
                bits.number()
                bits.take(_extra_header_bits(extradata))
                return bool(is_first_slice) and bits.number() == HEVC_B_SLICE
    return False


def _extra_header_bits(extradata: bytes) -> int:
    for unit in nal.stored_units("hevc", extradata):
        if nal.unit_type("hevc", unit) == HEVC_PICTURE_SET:
            bits = nal.Bits(nal.unescape(unit), 16)
            bits.skip_numbers(2)
            return bits.take(5) & 7
    return 0


def lacks_display_times(
    container: InputContainer, stream: VideoStream, index: PacketIndex, path: Path
) -> bool:
    """Whether an MP4 has B-frames, and yet times that never step back.

    It looks at the smallest packet in each part of the file: the cheapest, and the likeliest one.
    """
    if len(index.keys) == len(index.sizes):
        return False
    edges = np.unique(np.linspace(0, len(index.sizes), PACKETS_TRIED + 1).astype(int)).tolist()
    entries = stream.index_entries
    with path.open("rb", buffering=0) as file:
        for first, last in pairwise(edges):
            number = first + int(index.sizes[first:last].argmin())
            file.seek(entries[number].pos)
            if is_b_frame(stream, file.read(entries[number].size)):
                before = entries[max(number - LONGEST_REORDERING, 0)]
                container.seek(before.timestamp, stream=stream, any_frame=True)
                return _rises_past(container, stream, entries[number].timestamp)
    return False


def _rises_past(container: InputContainer, stream: VideoStream, timestamp: int) -> bool:
    """Whether display times rise from here to a little beyond a decoding time."""
    beyond = 0
    for before, packet in pairwise(demux(container, stream)):
        if (packet.pts or 0) < (before.pts or 0):
            return False
        beyond += (packet.dts or 0) > timestamp
        if beyond > LONGEST_REORDERING:
            break
    return True


def display_order(
    container: InputContainer, path: Path, count: int, on_bytes: Callable[[int], None]
) -> Ints:
    """Return each packet's place on the screen, or -1 if it has none. This decodes them all."""
    shown: list[int | None] = []
    stream = main_video(container, path)
    decoder = stream.codec_context
    decoder.options = {"skip_loop_filter": "all", "skip_idct": "all"}
    decoder.thread_type = "AUTO"  # type: ignore[assignment, unused-ignore]
    if decoder.name == "h264":  # or it may learn how long to wait only by dropping a frame
        decoder.reorder_depth = LONGEST_REORDERING - 1
    for number, parts in enumerate(islice(frame_parts(stream, demux(container, stream)), count)):
        packet = whole_frame(parts)
        packet.pts = packet.dts = number
        shown += [frame.pts for frame in decode(stream, packet)]
        on_bytes(parts[0].pos or 0)
    shown += [frame.pts for frame in decode(stream, None)]
    order = np.full(count, -1)
    numbers = [number for number in shown if number is not None]
    order[numbers] = np.arange(len(numbers))
    return order


def places(order: Ints) -> Ints:
    """Give a place to the packets that have none too, so that the later ones keep their times."""
    latest = np.maximum.accumulate(order)
    wanted = np.where(order >= 0, order, np.where(latest > 0, latest, -1))
    return np.argsort(np.argsort(wanted, kind="stable"))


def depth(order: Ints) -> int:
    """Return how many frames a decoder must hold back to show them in order."""
    order = order[order >= 0]
    return int((np.arange(len(order)) - order).max(initial=0))

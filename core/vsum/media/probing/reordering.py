"""Finding the order in which frames are shown, where a file stores only that of decoding."""

import re
from contextlib import suppress
from itertools import islice, pairwise

import numpy as np
from av.video.stream import VideoStream

from vsum.base.arrays import Ints
from vsum.media.bitstream import h264, hevc, hevc_syntax, nal
from vsum.media.probing.container import OnBytes, VideoFile, opened
from vsum.media.probing.packets import decode, frame_parts, whole_frame
from vsum.model.source import PacketIndex

LONGEST_REORDERING = 16  # frames
PACKETS_TRIED = 32
# A picture's start code, and then the bits of its type.
_B_PICTURE = {
    "mpeg2video": re.compile(rb"\0\0\x01\0.[\x18-\x1f\x58-\x5f\x98-\x9f\xd8-\xdf]", re.DOTALL),
    "mpeg4": re.compile(rb"\0\0\x01\xb6[\x80-\xbf]"),
}


def is_b_frame(stream: VideoStream, packet: nal.Unit) -> bool:
    """Read the frame's own header: a GoPro's stream announces reordering, and never uses it."""
    decoder = stream.codec_context
    codec, extradata = decoder.name, decoder.extradata or b""
    if codec not in nal.PARAMETER_SETS:
        return codec in _B_PICTURE and bool(_B_PICTURE[codec].search(packet))
    with suppress(nal.Malformed):
        for unit in nal.split(packet, nal.length_size(codec, extradata)):
            start, kind = nal.unescape(unit[:32]), nal.unit_type(codec, unit)
            if codec == "h264" and kind == h264.SLICE:
                return h264.slice_kind(nal.Bits(start, 8)) == h264.B_SLICE
            # HEVC may use B slices in display order. Unlike H.264, it must announce reordering.
            if codec == "hevc" and kind < hevc.FIRST_KEYFRAME_TYPE and decoder.has_b_frames:
                return hevc_syntax.opens_b_frame(start, extradata)
    return False


def lacks_display_times(video: VideoFile, index: PacketIndex) -> bool:
    """Whether an MP4 has B-frames, and yet display times that never step back.

    It reads the smallest packet in each part of the file, which is the likeliest to be a B-frame.
    """
    if len(index.keys) == len(index.sizes):
        return False
    edges = np.unique(np.linspace(0, len(index.sizes), PACKETS_TRIED + 1).astype(int)).tolist()
    entries = video.stream.index_entries
    with opened(video.path) as file:
        for first, last in pairwise(edges):
            number = first + int(index.sizes[first:last].argmin())
            file.seek(entries[number].pos)
            if is_b_frame(video.stream, file.read(entries[number].size)):
                before = entries[max(number - LONGEST_REORDERING, 0)]
                video.container.seek(before.timestamp, stream=video.stream, any_frame=True)
                return _rises_past(video, entries[number].timestamp)
    return False


def _rises_past(video: VideoFile, timestamp: int) -> bool:
    """Whether display times only rise, from here to a little beyond a decoding time."""
    beyond = 0
    for before, packet in pairwise(video.demux()):
        if (packet.pts or 0) < (before.pts or 0):
            return False
        beyond += (packet.dts or 0) > timestamp
        if beyond > LONGEST_REORDERING:
            break
    return True


def display_order(video: VideoFile, count: int, on_bytes: OnBytes) -> Ints:
    """Return each packet's position in display order, or -1 if not shown. This decodes them all."""
    shown: list[int | None] = []
    stream, decoder = video.stream, video.stream.codec_context
    decoder.options = {"skip_loop_filter": "all", "skip_idct": "all"}
    decoder.thread_type = "AUTO"  # type: ignore[assignment, unused-ignore]
    if decoder.name == "h264":  # or it drops a frame when it first meets deeper reordering
        decoder.reorder_depth = LONGEST_REORDERING - 1
    for number, parts in enumerate(islice(frame_parts(stream, video.demux()), count)):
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
    """Give the packets that are not shown a position too, so that later ones keep their times."""
    latest = np.maximum.accumulate(order)
    wanted = np.where(order >= 0, order, np.where(latest > 0, latest, -1))
    return np.argsort(np.argsort(wanted, kind="stable"))


def depth(order: Ints) -> int:
    """Return how many frames a decoder must hold back to show them in order."""
    order = order[order >= 0]
    return int((np.arange(len(order)) - order).max(initial=0))

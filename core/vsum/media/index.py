"""Listing a file's video packets: from the container's index where it has a full one."""

from array import array
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path

import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from vsum.arrays import Ints
from vsum.media.container import decode, demux, main_video, open_container, read_only
from vsum.source import PacketIndex

# Their timestamps may jump or be absent, so only a file position finds a packet again.
SEEK_BY_BYTES = {"mpegts", "mpeg", "h264", "hevc", "m4v", "mpegvideo", "vc1", "mjpeg", "dnxhd"}
MISSING = np.iinfo(np.int64).min
LONGEST_REORDERING = 20  # frames; a step further back than this is a new clock


def has_full_index(container: InputContainer, stream: VideoStream) -> bool:
    return "mp4" in container.format.name and len(stream.index_entries) >= stream.frames > 0


def listed_index(stream: VideoStream, origin: int, lead: int, file_size: int) -> PacketIndex:
    """Read the container's index. It has decoding times; `lead` is how far display lags them."""
    fields = ((e.timestamp, e.size, e.pos, e.is_keyframe) for e in stream.index_entries)
    table = np.fromiter(fields, np.dtype((np.int64, 4)), len(stream.index_entries))
    table = table[table[:, 2] + table[:, 1] <= file_size]  # a file cut short lists more
    stamps, sizes, positions, is_key = table.T
    keys = _keys_or_first(is_key)
    return PacketIndex(
        time_base=stream.time_base or Fraction(1),
        origin=origin,
        ticks=stamps + lead - origin,
        sizes=sizes.astype(np.int32),
        keys=keys,
        addresses=stamps[keys] + lead,
        positions=positions[keys],
        scanned=False,
        by_bytes=False,
    )


def scanned_index(
    path: Path, origin: int | None, step: int, on_bytes: Callable[[int], None]
) -> tuple[PacketIndex, int]:
    """Read every packet. Return the index and the last frame's duration in ticks."""
    rows, last_duration = array("q"), 0
    with open_container(path) as container:
        stream = main_video(container, path)
        read_only(container, stream)
        for count, packet in enumerate(demux(container, stream)):
            pts = MISSING if packet.pts is None else packet.pts
            dts = pts if packet.dts is None else packet.dts
            position = -1 if packet.pos is None else packet.pos
            rows.extend((pts, dts, packet.size, position, packet.is_keyframe))
            last_duration = packet.duration or 0
            if count % 256 == 0:
                on_bytes(position)
        name, time_base = container.format.name, stream.time_base or Fraction(1)
        reorders = bool(stream.codec_context.has_b_frames)
    pts_all, dts_all, sizes, positions, is_key = np.frombuffer(rows, np.int64).reshape(-1, 5).T
    if name == "avi" and not reorders:
        pts_all = dts_all
    if origin is None or (pts_all == MISSING).any() or (name == "avi" and reorders):
        order = _display_order(path, len(sizes), on_bytes) if reorders else np.arange(len(sizes))
        ticks = order * step
    else:
        ticks = _without_steps_back(pts_all, step) - origin
    by_bytes = name in SEEK_BY_BYTES
    keys = _keys_or_first(is_key & (positions >= 0) if by_bytes else is_key)
    index = PacketIndex(
        time_base=time_base,
        origin=origin or 0,
        ticks=ticks,
        sizes=sizes.astype(np.int32),
        keys=keys,
        addresses=(positions if by_bytes else dts_all if name in ("avi", "flv") else pts_all)[keys],
        positions=positions[keys],
        scanned=True,
        by_bytes=by_bytes,
    )
    return index, last_duration


def _keys_or_first(is_key: Ints) -> Ints:
    return np.flatnonzero(is_key) if is_key.any() else np.zeros(1, np.int64)


def _without_steps_back(pts: Ints, step: int) -> Ints:
    """Where the clock restarts, as in joined MPEG-TS, carry on from the frame before."""
    ticks = pts.astype(np.int64)
    usual = max(step, int(np.median(np.abs(np.diff(pts)))) if len(pts) > 1 else 0)
    for at in np.flatnonzero(np.diff(pts) < -LONGEST_REORDERING * usual) + 1:
        ticks[at:] += ticks[:at].max() + step - ticks[at : at + LONGEST_REORDERING].min()
    return ticks


def _display_order(path: Path, count: int, on_bytes: Callable[[int], None]) -> Ints:
    """Learn when each packet is shown by decoding: the only way, where no times are stored."""
    shown: list[int | None] = []
    with open_container(path) as container:
        stream = main_video(container, path)
        stream.codec_context.options = {"skip_loop_filter": "all", "skip_idct": "all"}
        stream.thread_type = "AUTO"
        for number, packet in enumerate(demux(container, stream)):
            packet.pts = packet.dts = number
            shown += [frame.pts for frame in decode(stream, packet)]
            on_bytes(packet.pos or 0)
        shown += [frame.pts for frame in decode(stream, None)]
    order = np.full(count, -1)
    numbers = [number for number in shown if number is not None]
    order[numbers] = np.arange(len(numbers))
    return order

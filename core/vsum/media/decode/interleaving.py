"""How a file's streams are interleaved, for programs that stop at the first packet past a time."""

from vsum.media.decode.reader import Reader
from vsum.media.probing.container import demux, fraction, read_only
from vsum.model.source import EDGE

FURTHEST_AHEAD = 2.0  # seconds; FFmpeg itself reorders an MP4 whose streams are 1 s apart


def read_ahead(reader: Reader, start: float, end: float) -> float:
    """Return how far past `end` any stream has got by the time a range's last frame is read."""
    if reader.index.by_bytes or not reader.source.has_sound:
        return 0.0
    origin = float(reader.index.origin * reader.index.time_base)
    reader.jump(reader.gop_at(max(start, end - FURTHEST_AHEAD)))
    container = reader.container
    read_only(container, *container.streams)
    reached = needed = 0.0
    for packet in demux(container):
        tick = float(fraction(packet.time_base))
        reached = max(reached, (packet.dts or 0) * tick - origin)
        if packet.stream.index == reader.stream.index:
            if (packet.pts or 0) * tick - origin < end - EDGE:
                needed = reached
            elif (packet.dts or 0) * tick - origin >= end:
                break
    return needed + 2 * EDGE - end if needed > end - EDGE else 0.0

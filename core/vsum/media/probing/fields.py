"""Interlaced H.264 may come a field to a packet. Everything else in vsum wants whole frames."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TypeAlias

from av.packet import Packet
from av.video.stream import VideoStream

from vsum.media.bitstream import nal
from vsum.media.bitstream.h264 import Headers
from vsum.media.probing.container import packet_of

Parts: TypeAlias = "tuple[Packet[VideoStream], ...]"


def frame_parts(stream: VideoStream, packets: Iterable[Packet[VideoStream]]) -> Iterator[Parts]:
    """Group packets by frame: two where they are its fields, and otherwise one."""
    extradata = stream.codec_context.extradata or b""
    headers = _field_headers(extradata) if stream.codec_context.name == "h264" else None
    if headers is None:
        yield from ((packet,) for packet in packets)
        return
    size = nal.length_size("h264", extradata)
    held: Parts = ()
    awaited = None
    for packet in packets:
        try:
            field = headers.lone_field(nal.split(memoryview(packet), size))
        except nal.Malformed:
            field = None
        if held and field != awaited:
            yield held
            held = ()
        if field is None or held:
            yield (*held, packet)
            held = ()
        else:
            held, awaited = (packet,), (field[0], not field[1])
    if held:
        yield held


def whole_frame(parts: Parts) -> Packet[VideoStream]:
    if len(parts) == 1:
        return parts[0]
    first = parts[0]
    packet = packet_of(b"".join(map(bytes, parts)))
    packet.stream, packet.time_base = first.stream, first.time_base
    packet.pts, packet.dts, packet.is_keyframe = first.pts, first.dts, first.is_keyframe
    packet.duration = sum(part.duration or 0 for part in parts)
    return packet


def _field_headers(extradata: bytes) -> Headers | None:
    try:
        headers = Headers(nal.stored_units("h264", extradata))
    except nal.Malformed:
        return None
    return headers if any(one.may_have_fields for one in headers.sequences.values()) else None

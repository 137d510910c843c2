"""Copying a run's packets."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from av.packet import Packet
from av.video.stream import VideoStream

from vsum.media.bitstream import av1, jpeg, nal
from vsum.media.bitstream.h264 import IDR_SLICE
from vsum.media.bitstream.parameter_sets import SetsInForce
from vsum.media.cut.description import Description
from vsum.media.cut.keyframes import Entry, is_broken
from vsum.media.cut.plan import Copy
from vsum.media.cut.recovery import SEEK_INTERVAL, Rewriter
from vsum.media.cut.splicing import Splicer
from vsum.media.decode.reader import Reader
from vsum.media.probing.container import packet_of

Marked: TypeAlias = "Iterable[tuple[bool, Packet[VideoStream]]]"
"""Packets, each with whether it is to be copied."""
ALPHA = (1).to_bytes(8)  # the id of the addition to a Matroska block that holds transparency


@dataclass(frozen=True, slots=True)
class Coded:
    """One frame, ready for the muxer but for its times."""

    packet: Packet[VideoStream]
    tick: int
    """When it is shown, on its source's clock."""


def copied(reader: Reader, run: Copy, description: Description) -> Iterator[Coded]:
    """Yield the run's packets. One that is plainly broken is left out, as a decoder leaves it."""
    packets = zip(run.taken.tolist(), reader.packets(run.gop), strict=False)
    copy = _by_units if reader.source.codec in nal.PARAMETER_SETS else _by_frames
    return copy(packets, reader, run, description)


def _by_units(packets: Marked, reader: Reader, run: Copy, track: Description) -> Iterator[Coded]:
    codec, extradata = reader.source.codec, run.keyframe.extradata
    size, sets = nal.length_size(codec, extradata), SetsInForce(codec, extradata)
    rewriter: Rewriter | Splicer | None = None
    if codec == "hevc":
        rewriter = Splicer(extradata, has_layers=track.cleaner.keep_layers)
    elif run.keyframe.entry is Entry.RECOVERY:
        rewriter = Rewriter(extradata)
    seekable = 0.0
    for taken, packet in packets:
        try:
            found = nal.split(memoryview(packet), size)
            units = nal.unbundled(codec, found, in_slices=run.keyframe.bundles)
            units = track.cleaner.cleaned(units)
            if not taken:
                for unit in units:
                    sets.read(unit)
                if rewriter:
                    rewriter.drop(units)
                continue
            if rewriter:
                units = rewriter.rewrite(units)
            units = track.fitted(units, sets, packet.is_keyframe)
        except nal.Malformed:
            continue
        tick, is_keyframe = packet.pts or 0, packet.is_keyframe
        if is_keyframe and codec == "h264" and not any(u[0] & 31 == IDR_SLICE for u in units):
            # Where no closed GOP could be made for long, an open one is better than none.
            is_keyframe = reader.time(packet) - seekable > 2 * SEEK_INTERVAL
        if is_keyframe:
            seekable = reader.time(packet)
        is_changed = size != 4 or list(map(id, units)) != list(map(id, found))
        if units:
            yield Coded(_bare(packet, nal.join(units) if is_changed else None, is_keyframe), tick)


def _by_frames(packets: Marked, reader: Reader, run: Copy, track: Description) -> Iterator[Coded]:
    codec, cleaner = reader.source.codec, track.cleaner
    for taken, packet in packets:
        if not taken or is_broken(codec, memoryview(packet)):
            continue
        data = None
        if codec == "mjpeg" and not cleaner.keep_location:
            data = jpeg.without_metadata(bytes(packet), reader.stream.codec_context.height)
        elif codec == "av1":
            units = cleaner.cleaned(av1.split(memoryview(packet)))
            lacks_header = packet.is_keyframe and not av1.sequence_header(units)
            data = b"".join([run.keyframe.signature * lacks_header, *units])
        yield Coded(_bare(packet, data, packet.is_keyframe), packet.pts or 0)


def _bare(packet: Packet[VideoStream], data: bytes | None, is_key: bool) -> Packet[VideoStream]:
    """Return a packet with any new data, and without the side data that is not its picture's.

    That could start a second sample description, or hold anything at all.
    """
    sides = list(packet.iter_sidedata())
    if data is not None or sides:
        packet = packet_of(bytes(packet) if data is None else data)
    for side in sides:
        is_alpha = side.data_type == "matroska_block_additional" and bytes(side)[:8] == ALPHA
        if is_alpha or side.data_type == "dynamic_hdr10_plus":
            packet.set_sidedata(side)
    packet.is_keyframe = is_key
    return packet

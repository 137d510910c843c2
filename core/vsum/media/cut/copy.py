"""Copying a run's packets."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from av.packet import Packet
from av.video.stream import VideoStream

from vsum.media import nal
from vsum.media.container import packet_of
from vsum.media.cut.bitstream import Entry, as_splice_point, cleaned, with_parameter_sets
from vsum.media.cut.plan import Copy
from vsum.media.cut.recovery import SEEK_INTERVAL, Rewriter
from vsum.media.h264 import IDR_SLICE
from vsum.media.nal import Config
from vsum.media.reader import Reader


@dataclass(frozen=True, slots=True)
class Coded:
    """One frame, ready for the muxer but for its times."""

    packet: Packet[VideoStream]
    tick: int
    """When it is shown, on its source's clock."""
    config: Config


def copied(reader: Reader, run: Copy, *, in_band: bool, keep_location: bool) -> Iterator[Coded]:
    """Yield the run's packets. With `in_band`, each keyframe carries its parameter sets.

    A packet that is plainly broken is left out, as a decoder would leave it, and noted in
    `reader.damaged`.
    """
    codec, config, entry = reader.source.codec, run.keyframe.config, run.keyframe.entry
    packets = zip(run.taken.tolist(), reader.packets(run.gop), strict=False)
    if codec not in nal.PARAMETER_SETS:
        yield from (Coded(packet, packet.pts or 0, config) for taken, packet in packets if taken)
        return
    size = nal.length_size(codec, reader.extradata())
    rewriter = Rewriter(config) if entry is Entry.RECOVERY else None
    seekable = 0.0
    for number, (taken, packet) in enumerate(packets):
        try:
            found = nal.split(memoryview(packet), size)
            units = cleaned(codec, found, keep_location)
            if not taken:
                if rewriter:
                    rewriter.drop(units)
                continue
            if rewriter:
                units = rewriter.rewrite(units)
        except nal.Malformed:
            reader.damaged.append(reader.time(packet))
            continue
        if codec == "hevc" and not number:
            units = list(map(as_splice_point, units))
        tick, is_keyframe = packet.pts or 0, packet.is_keyframe
        if is_keyframe and codec == "h264" and not any(u[0] & 31 == IDR_SLICE for u in units):
            # Where no closed GOP could be made for long, an open one is better than none.
            is_keyframe = reader.time(packet) - seekable > 2 * SEEK_INTERVAL
        if is_keyframe:
            seekable = reader.time(packet)
            units = with_parameter_sets(units, config) if in_band else units
        # A keyframe is always made anew, to shed the source's side data.
        if size != 4 or packet.is_keyframe or list(map(id, units)) != list(map(id, found)):
            packet = packet_of(nal.join(units))
            packet.is_keyframe = is_keyframe
        yield Coded(packet, tick, config)

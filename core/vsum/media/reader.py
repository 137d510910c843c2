"""Exact random access to a source's video, on the source's own clock."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import Self

import av
import numpy as np
from av.packet import Packet
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from vsum.arrays import Floats, Mask
from vsum.media.container import decode, demux, main_video, open_container, read_only
from vsum.source import EDGE, Source

LONGEST_REORDERING = 16  # packets


class Reader:
    """One open source, for one thread. A new read ends the one before.

    The `pts` of every packet and frame is in ticks since the source's first displayed frame. GOPs
    are numbered as in `source.index.keys`. A `rough` reader skips the loop filter.
    """

    def __init__(self, source: Source, *, threads: int = 1, rough: bool = False) -> None:
        self.source, self.index = source, source.index
        self.container = open_container(source.path)
        self.stream = main_video(self.container, source.path)
        self.stream.thread_count = threads
        self.stream.thread_type = "AUTO"
        if rough:
            self.stream.codec_context.options = {"skip_loop_filter": "all"}
        self.tick = float(self.index.time_base)
        self._key_times = np.maximum.accumulate(self.index.ticks[self.index.keys]) * self.tick

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.container.close()

    def time(self, item: VideoFrame | Packet[VideoStream]) -> float:
        return (item.pts or 0) * self.tick

    def gop_at(self, time: float) -> int:
        """Return the last GOP whose keyframe is shown at or before `time`."""
        gop = max(int(np.searchsorted(self._key_times, time + EDGE, "right")) - 1, 0)
        # The container's index has decoding times, so the keyframe itself has the last word.
        while gop and not self.index.scanned:
            key = next(self.packets(gop), None)
            if key is not None and self.time(key) <= time + EDGE:
                break
            gop -= 1
        return gop

    def packets(self, gop: int) -> Iterator[Packet[VideoStream]]:
        """Yield the packets from a GOP's keyframe to the end of the file, in decoding order."""
        index = self.index
        for number, packet in enumerate(self._seek(gop), int(index.keys[gop])):
            if number >= len(index.ticks):
                return
            stored = packet.pts
            if index.scanned or stored is None:
                packet.pts = int(index.ticks[number])
            else:
                packet.pts = stored - index.origin
            if packet.dts is not None and stored is not None:
                packet.dts += packet.pts - stored
            yield packet

    def frames(self, start: float, end: float) -> Iterator[VideoFrame]:
        """Yield exactly the frames shown in a range, in order."""
        for packet in chain(self.packets(self.gop_at(start)), [None]):
            for frame in decode(self.stream, packet):
                if self.time(frame) >= end - EDGE:
                    return
                if self.time(frame) >= max(start, 0) - EDGE:
                    yield frame

    def frame_times(self, start: float, end: float) -> tuple[Floats, Mask]:
        """Return when each frame in a range is shown, and which are keyframes. Decodes nothing."""
        found, beyond = [], 0
        for packet in self.packets(self.gop_at(start)):
            time = self.time(packet)
            beyond += time >= end - EDGE
            if beyond > LONGEST_REORDERING:
                break
            if max(start, 0) - EDGE <= time < end - EDGE and not packet.is_discard:
                found.append((time, packet.is_keyframe))
        table = np.array(sorted(found)).reshape(-1, 2)
        return table[:, 0], table[:, 1].astype(bool)

    def _seek(self, gop: int) -> Iterator[Packet[VideoStream]]:
        """Land on the GOP's keyframe, however roughly the demuxer seeks."""
        position = int(self.index.positions[gop])
        for earlier in (gop, gop - 1, gop - 4, -1):
            if not self._jump(earlier):
                continue
            packets = demux(self.container, self.stream)
            for packet in packets:
                if position < 0 or (packet.pos == position and (packet.is_keyframe or not gop)):
                    return chain([packet], packets)
                if earlier >= 0 and (packet.pos or 0) > position:
                    break
        return iter(())

    def _jump(self, gop: int) -> bool:
        """Seek to about a GOP or, for a negative one, open the file afresh."""
        if gop < 0:
            old = self.stream.codec_context
            self.container.close()
            self.container = open_container(self.source.path)
            self.stream = main_video(self.container, self.source.path)
            self.stream.thread_count, self.stream.thread_type = old.thread_count, old.thread_type
        read_only(self.container, self.stream)
        if gop < 0:
            return True
        address = int(self.index.addresses[gop])
        try:
            if self.index.by_bytes:
                self.container.seek(address, unsupported_byte_offset=True)
            else:
                self.container.seek(address, stream=self.stream)
        except av.FFmpegError:
            return False
        return True

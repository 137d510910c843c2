"""Decoding as little as will show what is at each stop."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, groupby, islice
from math import inf

import av
from av.packet import Packet
from av.video.frame import VideoFrame
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream

from vsum.media.decode.picture import Painter
from vsum.media.decode.reader import Reader
from vsum.media.measure.flashes import FLASH, Glimpse, glimpse, without_flashes
from vsum.media.measure.motion import Burst
from vsum.model.samples import PICTURE_SIDE, pack_picture
from vsum.model.source import EDGE
from vsum.model.stops import Stops

MOST_LEADING = 40  # packets after a keyframe that may be shown before it


@dataclass
class Look:
    stop: int
    time: float
    packed: bytes
    burst: Burst


class Looker:
    """Looks at one source through a reader. What a stop gives never depends on the other stops."""

    def __init__(self, reader: Reader, stops: Stops, check: Callable[[], None]) -> None:
        self._reader, self._stops, self._check = reader, stops, check
        self._painter = Painter(reader.source, PICTURE_SIDE, binning=True)
        self._grey_scaler = VideoReformatter()
        self.damaged: list[float] = []
        """The times of the packets that could not be decoded."""

    def looks(self, numbers: list[int]) -> list[Look]:
        """Look at the numbered stops. One at which nothing can be decoded is left out."""
        looks: list[Look] = []
        for gop, group in groupby(numbers, lambda number: int(self._stops.gops[number])):
            wanted = list(group)
            if self._is_lone_keyframe(wanted[0]) and (look := self._at_keyframe(gop, wanted[0])):
                looks.append(look)
                del wanted[0]
            if wanted:
                looks += self._walk(gop, wanted)
        return [self._without_flash(look) for look in looks]

    def _is_lone_keyframe(self, stop: int) -> bool:
        """Whether a stop is on a keyframe, and not in a long GOP that is walked through anyway."""
        stops = self._stops
        return bool(stops.on_key[stop] and (stop + 2 >= len(stops) or stops.on_key[stop + 1]))

    def _at_keyframe(self, gop: int, stop: int) -> Look | None:
        if self._reader.still:
            return self._look(stop, self._reader.still.preview())
        look = self._sample_first_frame(stop, self._first_frames(gop, 2))
        if look and look.burst.awaits_end_of_flash:
            return self._sample_first_frame(stop, self._first_frames(gop, MOST_LEADING))
        return look

    def _sample_first_frame(self, stop: int, frames: Iterable[VideoFrame]) -> Look | None:
        """Sample the first frame, reading only as many more as its burst needs."""
        look = None
        for frame in frames:
            if look:
                look.burst.add(self._glimpse(frame))
            look = look or self._look(stop, frame)
            if look.burst.is_complete:
                break
        return look

    def _without_flash(self, look: Look) -> Look:
        """Let the first frame after a flash stand for one that it burnt out."""
        if not look.burst.may_be_flash:
            return look
        frames = self._reader.frames(look.time - 2 * FLASH, look.time + 2 * FLASH, self._check)
        unlit = (one.time for one in without_flashes(map(self._glimpse, frames)))
        time = next((time for time in unlit if time >= look.time), look.time)
        if time == look.time:  # a bright shot ends here
            return look
        later = self._sample_first_frame(look.stop, self._reader.frames(time, inf, self._check))
        return replace(later or look, time=look.time)

    def _first_frames(self, gop: int, count: int) -> Iterator[VideoFrame]:
        """Decode a keyframe and some pictures after it that do not need the GOP before."""
        packets = self._reader.packets(gop)
        if (key := next(packets, None)) is None:
            return
        later = (
            packet for packet in islice(packets, MOST_LEADING) if (packet.pts or 0) > (key.pts or 0)
        )
        for packet in chain([key], islice(later, count), [None]):
            yield from self._decode(packet, skip_unneeded=False)

    def _walk(self, gop: int, wanted: list[int]) -> list[Look]:
        """Decode through a GOP, skipping the frames that no other frame needs."""
        looks: list[Look] = []
        times, last_stop = self._stops.times, len(self._stops) - 1
        frame = None
        for frame in self._needed_frames(gop):
            time = self._reader.time(frame)
            for look in looks[-2:]:
                if not look.burst.is_complete:
                    look.burst.add(self._glimpse(frame))
            while wanted and time >= times[wanted[0]] - EDGE:
                stop = wanted.pop(0)
                if stop == last_stop or time < times[stop + 1] - EDGE:
                    looks.append(self._look(stop, frame))
            if not wanted and (not looks or looks[-1].burst.is_complete):
                break
        if wanted == [last_stop] and frame is not None:
            looks.append(self._look(last_stop, frame))
        return looks

    def _needed_frames(self, gop: int) -> Iterable[VideoFrame]:
        """Decode the reference frames and those on any stop, whichever stops are wanted now."""
        for packet in chain(self._reader.packets(gop), [None]):
            time = self._reader.time(packet) if packet is not None else 0.0
            before, after = self._stops.times.searchsorted([time - EDGE, time + EDGE])
            yield from self._decode(packet, skip_unneeded=before == after)

    def _decode(self, packet: Packet[VideoStream] | None, skip_unneeded: bool) -> list[VideoFrame]:
        self._check()
        decoder = self._reader.stream.codec_context
        decoder.skip_frame = "NONREF" if skip_unneeded else "DEFAULT"
        try:
            return self._reader.decode(packet)
        except av.FFmpegError:
            self.damaged += [] if packet is None else [self._reader.time(packet)]
            return []

    def _look(self, stop: int, frame: VideoFrame) -> Look:
        packed = pack_picture(self._painter.paint(frame))
        return Look(stop, self._reader.time(frame), packed, Burst(self._glimpse(frame)))

    def _glimpse(self, frame: VideoFrame) -> Glimpse:
        return glimpse(self._grey_scaler, frame, self._reader.time(frame))

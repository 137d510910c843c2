"""Dividing a pick into runs of packets to copy and runs of frames to encode."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache

import numpy as np
from av.codec import Codec

from vsum.base.arrays import Ints, Mask
from vsum.media.bitstream.nal import Malformed
from vsum.media.bitstream.parameter_sets import Chain
from vsum.media.cut.keyframes import Entry, Keyframe, classify, sound_start
from vsum.media.cut.losses import unreachable
from vsum.media.cut.picture_format import Look
from vsum.media.cut.recovery import SEEK_INTERVAL, can_enter
from vsum.media.cut.target import CODECS
from vsum.media.decode.reader import HIDDEN, Reader
from vsum.model.segment import Segment
from vsum.model.source import EDGE, Source

LONGEST_ENCODED_RUN = 6.0  # seconds, after which one ends at the next keyframe, to share the work
LONGEST_TRIM = 0.25  # seconds


@dataclass(frozen=True)
class Copy:
    ticks: Ints
    """When the copied packets are shown, in decoding order."""
    gop: int
    keyframe: Keyframe
    taken: Mask
    """For each packet from the keyframe on, whether it is copied."""
    chains: list[Chain]
    """The parameter sets that they use, if they were read through."""


@dataclass(frozen=True)
class Encode:
    ticks: Ints


@dataclass(frozen=True)
class Clip:
    """The frames of one pick."""

    source: Source
    ticks: Ints
    """When each is shown, in order."""
    end: int
    """When the last one ends."""
    runs: list[Copy | Encode]

    def carries_on(self, before: Clip) -> bool:
        """Whether it opens a chapter of a take and `before` closes the chapter before it."""
        is_next = self.source.continues and self.source.number == before.source.number + 1
        ends_file = before.end * before.source.index.time_base >= before.source.duration - EDGE
        return bool(is_next and ends_file and self.ticks[0] == 0)

    def seconds(self, *kinds: type) -> float:
        """Return how long the runs of some kinds last."""
        edges = np.diff([*(run.ticks.min() for run in self.runs), self.end])
        chosen = [isinstance(run, kinds) for run in self.runs]
        return float(int(edges[chosen].sum()) * self.source.index.time_base)


class Planner:
    """Plans picks from one source.

    Given a `look`, it plans for writing: it copies only GOPs that have that look, and reads them
    through, so that the frames from a damaged packet to the next keyframe are encoded.
    """

    def __init__(self, reader: Reader, *, copies: bool, look: Look | None = None) -> None:
        copies = copies and not reader.index.old_x264  # no player would know to allow for it
        self._reader, self._copies, self._look = reader, copies, look
        self._is_intra = Codec(reader.stream.codec_context.name).intra_only
        self._fits: dict[bytes, bool] = {}
        self._keyframe = cache(self._read_keyframe)
        if look and copies and (first := self._classified(0)):
            self._fits[first.signature] = True

    def clip(self, start: float, end: float, check: Callable[[], None]) -> Clip | None:
        """Return None if no frame is shown in the range."""
        reader = self._reader
        first_gop = reader.gop_at(start)
        ticks = reader.packet_ticks(first_gop, end)
        times = ticks * reader.tick
        wanted = (times >= max(start, 0) - EDGE) & (times < end - EDGE)
        if not wanted.any():
            return None
        keys = reader.index.keys[first_gop:] - reader.index.keys[first_gop]
        keys = keys[keys < len(ticks)]
        shown, runs, done = np.sort(ticks[wanted]), list[Copy | Encode](), 0
        lost = unreachable(reader, start, end)
        for gop, key in enumerate(keys.tolist() if self._copies else [], first_gop):
            check()
            if done < len(shown) and wanted[key] and ticks[key] >= shown[done]:
                later_keys = keys[gop - first_gop + 1 :] - key
                hole = lost[lost > ticks[key]][:1]  # what follows may depend on its frames
                usable = wanted[key:] & (ticks[key:] < hole[0]) if len(hole) else wanted[key:]
                copy = self._copy(gop, ticks[key:], usable, later_keys, shown[done:])
                if copy:
                    begins = int(np.searchsorted(shown, copy.ticks.min()))
                    runs += [*self._encodes(shown[done:begins], ticks[keys]), copy]
                    done = begins + len(copy.ticks)
        runs += self._encodes(shown[done:], ticks[keys])
        return Clip(reader.source, shown, self._end(shown, ticks, end), runs)

    def _copy(self, gop: int, ticks: Ints, wanted: Mask, keys: Ints, left: Ints) -> Copy | None:
        """Return the longest run from a keyframe that skips no frame of those `left` to show."""
        keyframe = self._keyframe(gop)
        if keyframe is None or keyframe.entry is Entry.NONE:
            return None
        wanted = wanted & (ticks >= left[0])
        leading = (ticks < ticks[0]) & (ticks != HIDDEN)
        leading[keys[0] if len(keys) else len(ticks) :] = False
        # A closed GOP's leading pictures can be decoded. Only in HEVC can they also be spared.
        is_spared = self._reader.source.codec == "hevc" and not wanted[leading].all()
        taken = ~(leading & (keyframe.entry is not Entry.CLOSED or is_spared))
        stop = int(np.append(taken & ~wanted, True).argmax())
        seekable, interval = ticks[0], SEEK_INTERVAL / self._reader.tick
        for later, key in enumerate([] if self._is_intra else keys[keys < stop].tolist(), gop + 1):
            following = self._keyframe(later)
            if following is None or not following.continues(keyframe):
                stop = key
                break
            if following.entry is Entry.CLOSED:
                seekable = ticks[key]
            elif following.entry is Entry.RECOVERY and ticks[key] - seekable >= interval:
                seekable = ticks[key]  # a new run gives players a place to seek to
                if can_enter(self._reader, later, following, ticks[key:] >= ticks[key]):
                    stop = key
                    break
        copied = ticks[:stop][taken[:stop]]
        if not len(copied):
            return None
        # The first n packets will do if they are just the frames from their first to their last.
        lowest, highest = np.minimum.accumulate(copied), np.maximum.accumulate(copied)
        spanned = np.searchsorted(left, highest, "right") - np.searchsorted(left, lowest)
        whole = np.flatnonzero(spanned == np.arange(1, len(copied) + 1))
        if not len(whole):
            return None
        taken = taken[: np.flatnonzero(taken)[whole[-1]] + 1]
        if keyframe.entry is Entry.RECOVERY and not can_enter(self._reader, gop, keyframe, taken):
            return None
        chains: list[Chain] = []
        if self._look and not self._is_intra:
            packets = self._reader.packets(gop)
            sound, chains = sound_start(self._reader.source.codec, packets, keyframe, taken)
            if sound < len(taken):
                return self._copy(gop, ticks, wanted & (np.arange(len(ticks)) < sound), keys, left)
        return Copy(copied[: whole[-1] + 1], gop, keyframe, taken, chains)

    def _encodes(self, ticks: Ints, key_ticks: Ints) -> Iterator[Encode]:
        longest, first = LONGEST_ENCODED_RUN / self._reader.tick, 0
        for key in np.searchsorted(ticks, key_ticks).tolist():
            if key < len(ticks) and ticks[key] - ticks[first] >= longest:
                yield Encode(ticks[first:key])
                first = key
        if len(ticks):
            yield Encode(ticks[first:])

    def _end(self, shown: Ints, ticks: Ints, end: float) -> int:
        """A frame lasts until the next one, but over a pause only as far as the pick reaches."""
        source, last = self._reader.source, int(shown[-1])
        step = max(round(1 / (source.rate * source.index.time_base)), 1)
        later = ticks[ticks > last]
        following = int(later.min()) if len(later) else round(source.duration / self._reader.tick)
        if following - last > 1.5 * step:
            following = min(following, max(round(end / self._reader.tick), last + step))
        return max(following, last + 1)

    def _read_keyframe(self, gop: int) -> Keyframe | None:
        """Return None for one that is damaged, or whose size or format changed in mid-stream."""
        keyframe = self._classified(gop)
        if keyframe is None or self._look is None:
            return keyframe
        if keyframe.signature not in self._fits:
            reader = self._reader
            time = reader.time(next(reader.packets(gop)))
            frame = next(reader.frames(time, reader.source.duration), None)
            self._fits[keyframe.signature] = frame is not None and self._look.matches(
                Look.of(frame, reader.stream)
            )
        return keyframe if self._fits[keyframe.signature] else None

    def _classified(self, gop: int) -> Keyframe | None:
        packet = next(self._reader.packets(gop), None)
        if packet is None or packet.is_corrupt or not packet.is_keyframe:
            return None
        try:
            return classify(self._reader.source.codec, memoryview(packet), self._reader.extradata())
        except Malformed:
            return None


def _alone(segment: Segment, reader: Reader | None) -> Clip | None:
    with nullcontext(reader) if reader else Reader(segment.source) as opened:
        planner = Planner(opened, copies=segment.source.codec in CODECS["mp4"])
        return planner.clip(segment.start, segment.end, lambda: None)


def copied_seconds(segment: Segment, reader: Reader | None = None) -> float:
    """Return how much of a pick is copied losslessly into an MP4 of footage like its own.

    Pass an open `reader` of its source to spare parsing the file's index again.
    """
    clip = _alone(segment, reader)
    return min(clip.seconds(Copy), segment.duration) if clip else 0.0


def lossless_end(segment: Segment, reader: Reader | None = None) -> float:
    """Return the pick's end, moved back by a frame or three if that spares encoding them."""
    clip = _alone(segment, reader)
    if clip and len(clip.runs) > 1 and isinstance(clip.runs[-1], Encode):
        end = float(int(clip.runs[-1].ticks[0]) * segment.source.index.time_base)
        if isinstance(clip.runs[-2], Copy) and segment.end - end <= LONGEST_TRIM:
            return end
    return segment.end

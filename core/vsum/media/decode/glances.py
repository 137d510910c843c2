"""Pictures from along a source, for the least decoding, and without a survey."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, groupby, islice, pairwise, repeat

import av
import numpy as np
from av.video.frame import VideoFrame

from vsum.base.arrays import Floats, Pixels
from vsum.media.decode.picture import Painter
from vsum.media.decode.reader import Reader
from vsum.model.samples import PICTURE_SIDE
from vsum.model.source import EDGE, Source
from vsum.model.stops import Stops


class Glances:
    """Where a source is cheap to look at. Creating one decodes nothing."""

    def __init__(self, source: Source) -> None:
        self.source, stops = source, Stops.of(source)
        count = max(len(stops) - 1, 1)  # the last stop is the last frame, which costs a whole GOP
        self.times = stops.times[:count]
        """About one a second: keyframes, where it has them."""
        self.cuts = stops.times[stops.scene_key]
        """The keyframes that the encoder put in early, as it does where a shot begins."""
        self._may_skip = (stops.on_key & ~stops.scene_key)[:count]

    def thinned(self, spacing: float) -> Floats:
        """Return `times`, less those that need a keyframe of their own within `spacing` seconds."""
        kept = [0.0]
        for time, may_skip in zip(self.times[1:].tolist(), self._may_skip[1:], strict=True):
            if not may_skip or time - kept[-1] >= spacing:
                kept.append(time)
        return np.array(kept)

    def pictures(
        self, reader: Reader, times: Sequence[float], side: int, check: Callable[[], None]
    ) -> Iterator[tuple[float, Pixels]]:
        """Yield each of some rising times with a picture from then, or from a few frames later.

        Those at which nothing can be decoded are left out.
        """
        painter = Painter(self.source, side)
        if reader.still and side <= PICTURE_SIDE:
            yield from zip(times, repeat(painter.paint(reader.still.preview())))
            return
        for time, frame in frames_near(reader, times, check):
            yield time, painter.paint(frame)


def frames_near(
    reader: Reader, times: Sequence[float], check: Callable[[], None], *, hasty: bool = True
) -> Iterator[tuple[float, VideoFrame]]:
    """Yield each of some rising times with the next frame that can be decoded, if there is one.

    If `hasty`, the frames that no other needs are skipped, so it may be a few frames later.
    """
    for wanted, frames in _walks(reader, times, 1, check, hasty):
        for frame in frames:
            while wanted and reader.time(frame) >= wanted[0] - EDGE:
                yield wanted.pop(0), frame
            if not wanted:
                break


def picture_pairs(
    reader: Reader, times: Sequence[float], check: Callable[[], None]
) -> Iterator[tuple[float, Pixels, Pixels]]:
    """Like `Glances.pictures`, but yield each picture's own time, and a picture just after it.

    They have the size of a sample. Where none follows, the two are the same.
    """
    painter = Painter(reader.source, PICTURE_SIDE)
    if reader.still:
        picture = painter.paint(reader.still.preview())
        yield from ((time, picture, picture) for time in times)
        return
    for wanted, frames in _walks(reader, times, 2, check, hasty=True):
        for frame, following in pairwise(chain(frames, [None])):
            if frame and (time := reader.time(frame)) >= wanted[0] - EDGE:
                yield time, painter.paint(frame), painter.paint(following or frame)
                if not (wanted := [one for one in wanted if one - EDGE > time]):
                    break


def _walks(
    reader: Reader, times: Sequence[float], at_key: int, check: Callable[[], None], hasty: bool
) -> Iterator[tuple[list[float], Iterator[VideoFrame]]]:
    """Yield the times in each GOP, with its frames. For a keyframe alone, `at_key` come at once."""
    index = reader.index
    for gop, group in groupby(times, reader.gop_near):
        wanted = list(group)
        key = index.ticks[index.keys[gop]] * reader.tick
        is_lone_key = len(wanted) == 1 and wanted[0] <= key + EDGE
        first = _frames(reader, gop, at_key, check, hasty) if is_lone_key else ()
        # A keyframe that gives no picture may begin a gradual refresh.
        yield wanted, chain(first, _frames(reader, gop, None, check, hasty))


def _frames(
    reader: Reader, gop: int, packets: int | None, check: Callable[[], None], hasty: bool
) -> Iterator[VideoFrame]:
    """Decode some packets from a keyframe on, or all."""
    for packet in chain(islice(reader.packets(gop), packets), [None]):
        check()
        reader.stream.codec_context.skip_frame = "NONREF" if hasty else "DEFAULT"
        try:
            frames = reader.decode(packet)
        except av.FFmpegError:
            frames = []
        reader.stream.codec_context.skip_frame = "DEFAULT"
        yield from frames

"""The frames of a passage: the runs that one encoder takes, since dissolves join them."""

import math
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack
from itertools import chain

from av.video.frame import VideoFrame

from vsum.media.cut.effects import eased
from vsum.media.cut.fit import fitted
from vsum.media.cut.held_frames import with_repeats
from vsum.media.cut.picture_format import Colour
from vsum.media.cut.plan import Encode
from vsum.media.cut.video_plan import VideoPlan
from vsum.media.decode.pool import ReaderPool
from vsum.model.source import EDGE

Placed = tuple[int, int, VideoFrame]
"""The number of a pick, a tick of its source, and the frame to show then."""


def passage_frames(
    runs: list[tuple[int, Encode]],
    plan: VideoPlan,
    readers: ReaderPool,
    pix_fmt: str,
    check: Callable[[], None],
) -> Iterator[Placed]:
    with ExitStack() as stack:
        playing = (stack.enter_context(_Run(*run, plan, readers, pix_fmt, check)) for run in runs)
        frames = _joined(playing, plan.target.picture.colour)
        if any(plan.shots[number].fades or plan.shots[number].titles for number, _ in runs):
            frames = _finished(frames, plan)
        yield from frames


class _Run:
    """A run's frames, read only as far as they are needed."""

    def __init__(
        self,
        number: int,
        run: Encode,
        plan: VideoPlan,
        readers: ReaderPool,
        pix_fmt: str,
        check: Callable[[], None],
    ) -> None:
        self.number, self.shot, self.ticks = number, plan.shots[number], run.ticks
        self.tick = float(self.shot.clip.pick.source.index.time_base)
        self._frames = self._read(plan, readers, pix_fmt, check)
        self._window: list[tuple[int, VideoFrame]] = []
        """The last frame that was reached, and the one after it, each with its tick."""

    def __enter__(self) -> "_Run":
        return self

    def __exit__(self, *exception: object) -> None:
        self._frames.close()
        self._window.clear()

    def between(self, start: float, end: float) -> Iterator[Placed]:
        for tick, frame in chain(self._window[:], self._frames):
            if tick * self.tick >= end - EDGE:
                self._window = [*self._window[-1:], (tick, frame)]
                return
            self._window = [(tick, frame)]
            if tick * self.tick >= start - EDGE:
                yield self.number, tick, frame

    def at(self, time: float, colour: Colour) -> VideoFrame | None:
        """Return the picture at any time, from the frames on either side of it."""
        from vsum.media.cut.drawing.planes import blended

        while not self._window or self._window[-1][0] * self.tick < time:
            if (following := next(self._frames, None)) is None:
                return self._window[-1][1] if self._window else None
            self._window = [*self._window[-1:], following]
        (before, one), (after, other) = self._window[0], self._window[-1]
        share = (time / self.tick - before) / max(after - before, 1)
        return one if share <= 0 or one is other else blended(one, other, share, colour)

    def _read(
        self, plan: VideoPlan, readers: ReaderPool, pix_fmt: str, check: Callable[[], None]
    ) -> Generator[tuple[int, VideoFrame], None, None]:
        clip, source, read = self.shot.clip, self.shot.clip.pick.source, []
        with readers.borrow(source) as reader:
            reader.damaged.clear()
            # Half a tick either side takes just these frames, however close their neighbours are.
            start, end = ((self.ticks[[0, -1]] + (-0.5, 0.5)) * self.tick + EDGE).tolist()
            frames = reader.frames(start, end, check)
            if plan.schedule.picks[self.number].is_thinned:
                kept = set(self.ticks.tolist())
                frames = (frame for frame in frames if frame.pts in kept)
            if len(repeats := plan.schedule.picks[self.number].repeats):
                frames = with_repeats(frames, self.ticks, repeats)
            picture, wanted = plan.videos[source].picture, plan.target.picture
            if source.is_photo or plan.timeline.share is not None:  # no copied frame is like these
                picture, wanted = picture.as_played, wanted.as_played
            for frame in fitted(frames, reader, clip, picture, wanted, pix_fmt):
                read.append(frame.pts or 0)
                yield read[-1], frame
                if read[-1] == self.ticks[-1] and len(read) == len(self.ticks):
                    break  # rather than decode one more, most often a keyframe, to see the end
            plan.losses.compare(source, self.ticks, read, reader.damaged)


def _joined(runs: Iterator[_Run], colour: Colour) -> Iterator[Placed]:
    run, start = next(runs), -math.inf
    for following in runs:
        with run:
            yield from run.between(start, run.shot.undissolved[1])
            yield from _dissolve(run, following, colour)
            deque(run.between(math.inf, math.inf), 0)  # to its end, where its losses are counted
        run, start = following, following.shot.undissolved[0]
    yield from run.between(start, math.inf)


def _dissolve(one: _Run, other: _Run, colour: Colour) -> Iterator[Placed]:
    """Each pick has frames for only half of a dissolve, and what lies beyond it may be unwanted.

    So the one slows to a stop as it vanishes, and the other starts from rest.
    """
    from vsum.media.cut.drawing.planes import blended

    length, leaves, arrives = (
        2 * one.shot.dissolve_out,
        one.shot.undissolved[1],
        other.shot.clip.pick.start,
    )
    for run, began in ((one, leaves), (other, arrives - length / 2)):
        times = run.ticks * run.tick - began
        inside = (times >= -EDGE) & (times < length - EDGE)
        for tick, share in zip(run.ticks[inside].tolist(), times[inside] / length, strict=True):
            old = one.at(leaves + length * (share - share**2 / 2), colour)
            new = other.at(arrives + length * share**2 / 2, colour)
            if pictures := [frame for frame in (old, new) if frame is not None]:
                yield run.number, tick, blended(pictures[0], pictures[-1], eased(share), colour)


def _finished(frames: Iterator[Placed], plan: VideoPlan) -> Iterator[Placed]:
    """Add the titles, and then the fades."""
    from vsum.media.cut.drawing.planes import black_like, blended
    from vsum.media.cut.drawing.titles import with_titles

    picture, black = plan.target.picture, None
    for number, tick, frame in frames:
        shot = plan.shots[number]
        time = shot.film_time(tick * float(shot.clip.pick.source.index.time_base))
        frame = with_titles(frame, shot.titles, time, picture)
        if (brightness := shot.brightness(time)) < 1:
            black = black or black_like(frame, picture.colour)
            frame = blended(black, frame, brightness, picture.colour)
        yield number, tick, frame

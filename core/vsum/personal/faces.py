"""Looking for faces in the footage, through whichever plugin has `vsum_find_faces`."""

from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np

from vsum.arrays import Floats, Mask, Pixels
from vsum.cache import Entry, cache_key, file_key
from vsum.engine import Engine
from vsum.errors import UsageError, VsumError
from vsum.media import Painter
from vsum.media.pool import ReaderPool
from vsum.personal.scan import scan
from vsum.segment import Segment
from vsum.source import EDGE, Source

HOOK = "vsum_find_faces"
VERSION = 2
"""Raise this when the choice of frames changes: what they show is cached."""
PORTRAIT = 48
FRAMES_TO_SPARE = 24
"""Short footage gets about this many frames in all, so that a turned head hides nobody."""
SUDDEN, MOST_PARTS = 1.6, 3
BRIEF, FRAMES_IF_BRIEF = 3.0, 3
LATER = 0.45, 0.8
"""Seconds after a sample, for more frames where the samples are too few."""
MOST_FRAMES, SMALLEST, LARGEST = 10, 90, 2160


class Faces(NamedTuple):
    boxes: Floats
    """Left, top, right and bottom, as shares of the picture's width and height."""
    vectors: Floats


class FaceFinder:
    def __init__(self, engine: Engine) -> None:
        if not (plugins := engine.registry.active(HOOK)):
            raise VsumError("no plugin finds faces; vsum plugins says why one failed to load")
        self._engine, self._plugin = engine, plugins[-1]  # another's replaces the built-in one
        self._height = self._option("height", 540, SMALLEST, LARGEST)
        self._frames = self._option("frames", 1, 1, MOST_FRAMES)
        self._searched: dict[object, Floats] = {}

    def find(self, picture: Pixels) -> Faces:
        plugin = self._plugin
        found = list(plugin.call(HOOK, self._engine.monitor, picture=picture) or ())
        if not found:
            return Faces(np.zeros((0, 4)), np.zeros((0, 0), np.float32))
        if any(len(face) != 2 or len(face[0]) != 4 for face in found):
            raise plugin.fault(HOOK, "did not return a box and a vector for each face")
        boxes, vectors = (
            plugin.rows(HOOK, own, len(found), vectors=True) for own in zip(*found, strict=True)
        )
        shares = boxes / np.tile(picture.shape[1::-1], 2)
        return Faces(shares.clip(0, 1), vectors.astype(np.float32))

    def sightings(self, segments: Sequence[Segment]) -> Entry:
        """Return each face's `time`, `box`, `vector`, `portrait`, and the `row` of its segment."""
        frames = max(self._frames, round(FRAMES_TO_SPARE / len(segments)))
        thorough = frames > 1 or len(segments) <= 2 * FRAMES_TO_SPARE
        key = cache_key("faces", VERSION, self._plugin.key, frames, thorough)

        def measure(batch: Sequence[Segment]) -> list[Entry]:
            times = [_times(segment, frames, thorough) for segment in batch]
            wanted = [time for own in times for time in own]
            pictures = iter(self._pictures(readers, batch[0].source, wanted))
            return [self._seen([next(pictures) for _ in own]) for own in times]

        with closing(ReaderPool(self._engine.jobs)) as readers:
            return scan(self._engine, segments, key, "Faces", measure)

    def search_closely(self, segments: Sequence[Segment]) -> list[Floats]:
        """Return the vectors of the faces in every second of each segment, and its last frame."""

        def search(segment: Segment) -> Floats:
            def compute() -> Entry:
                with readers.borrow(segment.source) as reader:
                    times = _every_second(*reader.frame_times(segment.start, segment.end))
                frames = self._pictures(readers, segment.source, times)
                return {"vectors": self._seen(frames)["vector"]}

            place = file_key(segment.source.path), segment.start, segment.end
            if place not in self._searched:
                key = cache_key("faces closely", self._plugin.key, *place)
                self._searched[place] = self._engine.cache.remember(key, compute)["vectors"]
            return self._searched[place]

        with closing(ReaderPool(self._engine.jobs)) as readers:
            return self._engine.map(search, segments)

    def between(self, source: Source, start: float, end: float) -> Entry:
        """Search the frames between two times, closely enough to follow a face through them."""

        def compute() -> Entry:
            times = np.linspace(start, end, min(round((end - start) * 4), MOST_FRAMES) + 1)
            with closing(ReaderPool(1)) as readers:
                return self._seen(self._pictures(readers, source, times[1:-1].tolist()))

        key = cache_key("faces between", self._plugin.key, file_key(source.path), start, end)
        return self._engine.cache.remember(key, compute)

    def at(self, source: Source, time: float) -> Faces:
        """Find the faces at a moment that `sightings` may not have visited."""
        with closing(ReaderPool(1)) as readers:
            return self.find(self._pictures(readers, source, [time])[0][1])

    def _option(self, name: str, default: int, least: int, most: int) -> int:
        if not least <= (value := int(self._plugin.options.get(name, default))) <= most:
            raise UsageError(f"{self._plugin.name}.{name} must be from {least} to {most}")
        return value

    def _pictures(
        self, readers: ReaderPool, source: Source, times: Sequence[float]
    ) -> list[tuple[float, Pixels]]:
        """Return the next frame at each time, with its own time. No GOP is decoded twice."""
        # Any shape gets as many pixels as 16:9 has at the height that was asked for.
        shape = max(source.width, source.height) / min(source.width, source.height)
        painter = Painter(source, round(self._height * (shape * 16 / 9) ** 0.5))
        pictures, gop = [], -1
        with readers.borrow(source) as reader:
            for time in times:
                if gop != reader.gop_near(time):
                    gop = reader.gop_near(time)
                    frames = reader.frames(time, source.duration, self._engine.monitor.check)
                frame = next((one for one in frames if reader.time(one) >= time - EDGE), None)
                if frame is None:  # damaged, or past the last frame
                    pictures.append((time, np.zeros((painter.height, painter.width, 3), np.uint8)))
                else:
                    pictures.append((reader.time(frame), painter.paint(frame)))
        return pictures

    def _seen(self, frames: Sequence[tuple[float, Pixels]]) -> Entry:
        found = [
            (time, box, vector, _portrait(picture, box))
            for time, picture in frames
            for box, vector in zip(*self.find(picture), strict=True)
        ]
        names = "time", "box", "vector", "portrait"
        return {name: np.array([face[n] for face in found]) for n, name in enumerate(names)}


def _times(segment: Segment, frames: int, thorough: bool) -> list[float]:
    """Spread frames over a segment's samples, which are the cheapest to decode.

    Where the encoder saw a sudden change, someone else may have come into view, so each side of it
    gets a frame.
    """
    samples = segment.samples
    rows = np.arange(len(samples))
    if segment.flags == ("cut",) and segment.start and not (thorough or samples["scene_key"][0]):
        rows = rows[1:]  # the first most likely belongs to the segment before
    changed = (samples["scene_key"][1:] > 0) | (samples["spike"][:-1] > SUDDEN)
    parts = [part for part in np.split(rows, np.flatnonzero(changed[rows[:-1]]) + 1) if len(part)]
    parts = parts if len(parts) <= MOST_PARTS else [rows]  # more changes are action, not cuts
    if thorough and (len(rows) > 1 if segment.flags else segment.duration < BRIEF):
        frames = max(frames, FRAMES_IF_BRIEF + bool(segment.flags))  # all there is of that shot
    share = -(-frames // max(len(parts), 1))
    chosen = {part[(2 * n + 1) * len(part) // (2 * share)] for part in parts for n in range(share)}
    times = samples.times[sorted(chosen)].tolist()
    later = [t + step for step in LATER for t in times[::-1] if t + step < segment.end - 0.1]
    return sorted(times + later[: max(frames - len(times), 0)])


def _every_second(times: Floats, keys: Mask) -> list[float]:
    """Choose frames about a second apart, preferring keyframes, which are the cheapest."""
    chosen: list[float] = times[:1].tolist()
    for time, is_key in zip(times.tolist(), keys.tolist(), strict=True):
        if time - chosen[-1] >= (0.7 if is_key else 1.1) or time == times[-1] > chosen[-1]:
            chosen.append(time)
    return chosen


def _portrait(picture: Pixels, box: Floats) -> Pixels:
    from PIL import Image

    left, top, right, bottom = box * np.tile(picture.shape[1::-1], 2)
    x, y, reach = (left + right) / 2, 0.6 * top + 0.4 * bottom, max(0.75 * (right - left), 1)
    head = Image.fromarray(picture).crop((x - reach, y - reach, x + reach, y + reach))
    return np.asarray(head.resize((PORTRAIT, PORTRAIT)))

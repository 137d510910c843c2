"""Choosing and decoding the frames in which to look for faces."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from PIL import Image

import vsum
from vsum.media import Painter
from vsum_plugins.personal.people.finder import FaceFinder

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


class FaceSearch:
    """Each search gives the `time`, `box`, `vector` and `portrait` of every face that it finds."""

    def __init__(self, footage: vsum.Footage) -> None:
        self._footage, self.finder = footage, FaceFinder(footage.calls, footage.monitor)
        self._height = self.finder.option("height", 540, SMALLEST, LARGEST)
        self._frames = self.finder.option("frames", 1, 1, MOST_FRAMES)
        self._key = "faces", VERSION, self.finder.call.key
        self.at = cache(self._at)

    def sparsely(self, segments: Sequence[vsum.Segment]) -> vsum.Columns:
        """Search a frame or a few of each segment. `row` says which segment a face is in."""
        frames = max(self._frames, round(FRAMES_TO_SPARE / len(segments)))
        thorough = frames > 1 or len(segments) <= 2 * FRAMES_TO_SPARE

        def search(batch: Sequence[vsum.Segment]) -> list[vsum.Columns]:
            times = [_few_times(segment, frames, thorough) for segment in batch]
            pictures = iter(self._pictures(batch[0].source, [t for own in times for t in own]))
            return [self._faces([next(pictures) for _ in own]) for own in times]

        return self._footage.scan([*self._key, frames, thorough], segments, "Faces", search)

    def every_second(self, segment: vsum.Segment) -> vsum.Columns:
        """Search frames about a second apart, and the last. Keyframes are cheapest, so go first."""
        if segment.source.is_photo:
            return self.at(segment.source, segment.start)
        with self._footage.reader(segment.source) as reader:
            times, keys = reader.frame_times(segment.start, segment.end)
        chosen: list[float] = times[:1].tolist()
        for time, is_key in zip(times.tolist(), keys.tolist(), strict=True):
            if time - chosen[-1] >= (0.7 if is_key else 1.1) or time == times[-1] > chosen[-1]:
                chosen.append(time)
        return self.at(segment.source, *chosen)

    def between(self, source: vsum.Source, start: float, end: float) -> vsum.Columns:
        """Search the frames between two times, closely enough to follow a face through them."""
        times = np.linspace(start, end, min(round((end - start) * 4), MOST_FRAMES) + 1)
        return self.at(source, *times[1:-1].tolist())

    def _at(self, source: vsum.Source, *times: float) -> vsum.Columns:
        key = [*self._key, source, times]
        return self._footage.remember(key, lambda: self._faces(self._pictures(source, times)))

    def _pictures(
        self, source: vsum.Source, times: Sequence[float]
    ) -> list[tuple[float, vsum.Pixels]]:
        """Return the next frame at each time, with its own time. No GOP is decoded twice."""
        # Any shape gets as many pixels as 16:9 has at the height that was asked for.
        shape = max(source.width, source.height) / min(source.width, source.height)
        painter = Painter(source, round(self._height * (shape * 16 / 9) ** 0.5))
        pictures, gop = [], -1
        with self._footage.reader(source) as reader:
            for time in times:
                if gop != reader.gop_near(time):
                    gop = reader.gop_near(time)
                    frames = reader.frames(time, source.duration, self._footage.monitor.check)
                frame = next((one for one in frames if reader.time(one) >= time - vsum.EDGE), None)
                if frame is None:  # damaged, or past the last frame
                    pictures.append((time, np.zeros((painter.height, painter.width, 3), np.uint8)))
                else:
                    pictures.append((reader.time(frame), painter.paint(frame)))
        return pictures

    def _faces(self, frames: Sequence[tuple[float, vsum.Pixels]]) -> vsum.Columns:
        found = [
            (time, box, vector, _portrait(picture, box))
            for time, picture in frames
            for box, vector in zip(*self.finder.find(picture), strict=True)
        ]
        names = "time", "box", "vector", "portrait"
        return {name: np.array([face[n] for face in found]) for n, name in enumerate(names)}


def _few_times(segment: vsum.Segment, frames: int, thorough: bool) -> list[float]:
    """Spread frames over a segment's samples, which are the cheapest to decode.

    Where the encoder saw a sudden change, someone else may have come into view, so each side of it
    gets a frame.
    """
    if segment.source.is_photo:
        return [segment.start]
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


def _portrait(picture: vsum.Pixels, box: vsum.Floats) -> vsum.Pixels:
    left, top, right, bottom = box * np.tile(picture.shape[1::-1], 2)
    x, y, reach = (left + right) / 2, 0.6 * top + 0.4 * bottom, max(0.75 * (right - left), 1)
    head = Image.fromarray(picture).crop((x - reach, y - reach, x + reach, y + reach))
    return np.asarray(head.resize((PORTRAIT, PORTRAIT)))

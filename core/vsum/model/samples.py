"""Sampled frames: all that the stages ever see of the picture."""

import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from vsum.base.arrays import Array, Floats, Ints, Pixels

PICTURE_SIDE = 320
"""The longer side of a sample's picture, whatever the size of the footage."""


def pack_picture(picture: Pixels) -> bytes:
    """Compress a picture, so that hours of samples fit in memory."""
    from PIL import Image

    packed = io.BytesIO()
    Image.fromarray(picture).save(packed, "JPEG", quality=88)
    return packed.getvalue()


def unpack_pictures(packed: Sequence[bytes]) -> Pixels:
    from PIL import Image

    return np.stack([np.asarray(Image.open(io.BytesIO(one), formats=["JPEG"])) for one in packed])


@dataclass(frozen=True)
class Samples:
    """Frames of one source, in order, with one row of every measure for each.

    A source has a *stop* about every second, on a keyframe where it can be. A survey samples
    every stop of short footage and every second or third of long footage; an inspection samples
    every stop of one segment.

    `samples["name"]` gives a measure. Those from `vsum_describe_frames` and `vsum_describe_sound`
    join these, which come from the decoder:

    - `speed`: how fast the whole picture moves, in picture widths a second
    - `jolt`: how much that velocity changes from one frame to the next, in the same unit
    - `activity`: the change between neighbouring frames that camera movement does not explain,
      as a share of full brightness per second
    - `mismatch`: the share of a frame's detail that has no match in the next, whatever the light;
      0 where the two hardly differ, or one is far brighter
    - `loudness`: the loudest moment up to the next stop, in dB of full scale, without rumble
    - `onset`: the loudness at the sample itself
    - `spike`: the size of the largest packet up to the next stop, over that of the usual large one
    - `scene_key`: 1 on a keyframe that the encoder put in early, as it does at a cut
    - `photo`: 1 for a photo, which has a single sample. Video lacks this measure.
    """

    stops: Ints
    """The number of each sample's stop. Neighbouring numbers have no unseen stop between them."""
    times: Floats
    end: float
    """The end of the time that the last sample stands for."""
    packed: Sequence[bytes]
    measures: Mapping[str, Array]
    damaged: tuple[float, ...] = ()
    """The times of the packets that failed to decode on the way."""
    find_cuts: Callable[[float, float, int | None], list[float]] | None = field(
        default=None, repr=False, compare=False
    )

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, measure: str) -> Array:
        return self.measures[measure]

    @property
    def edges(self) -> Floats:
        """The times and the end: sample `i` stands for `edges[i]` to `edges[i + 1]`."""
        return np.append(self.times, self.end)

    def pictures(self) -> Pixels:
        """Return the pictures, shaped (count, height, width, 3), 320 pixels on the longer side."""
        return unpack_pictures(self.packed)

    def exact_cuts(self, start: float, end: float, limit: int | None = None) -> list[float]:
        """Return when each new shot begins, after `start` and up to `end`, anywhere in the source.
        Decodes every frame of that range, or up to `limit` cuts, unless the answer is cached.
        """
        return self.find_cuts(start, end, limit) if self.find_cuts else []

    def part(self, first: int, last: int) -> Self:
        """Return the samples from `first` up to, but not including, `last`."""
        end = float(self.times[last]) if last < len(self) else self.end
        rows = slice(first, last)
        measures = {name: values[rows] for name, values in self.measures.items()}
        stops, times, packed = self.stops[rows], self.times[rows], self.packed[rows]
        return type(self)(stops, times, end, packed, measures, find_cuts=self.find_cuts)

    def between(self, start: float, end: float) -> Self:
        """Return the samples in a range or, if it holds none, the last one before it."""
        first, last = (int(n) for n in np.searchsorted(self.times, [start - 1e-4, end - 1e-4]))
        return self.part(first, last) if first < last else self.part(max(last - 1, 0), max(last, 1))


def join_samples(parts: Sequence[Samples]) -> Samples:
    """Put samples of one source in order, dropping any that does not come after the one before."""
    times = np.concatenate([part.times for part in parts])
    order = np.argsort(np.concatenate([part.stops for part in parts]), kind="stable")
    latest = np.maximum.accumulate(np.append(-1.0, times[order]))[:-1]
    end = max(part.end for part in parts)
    order = order[(times[order] > latest) & (times[order] < end)]
    packed = [picture for part in parts for picture in part.packed]
    filled = [part for part in parts if len(part)]
    names = filled[0].measures if filled else {}
    return Samples(
        np.concatenate([part.stops for part in parts])[order],
        times[order],
        end,
        [packed[row] for row in order],
        {name: np.concatenate([part[name] for part in filled])[order] for name in names},
        tuple(time for part in parts for time in part.damaged),
        parts[0].find_cuts,
    )


def interleave(samples: Samples, between: Samples) -> Samples:
    """Add samples from between the stops of others, and number all as if they were on stops."""
    times = np.union1d(samples.times, between.times)
    parts = [
        replace(part, stops=samples.stops[0] + np.searchsorted(times, part.times))
        for part in (samples, between)
    ]
    return replace(join_samples(parts), end=samples.end)

"""Comparing what is written with the frames of the picks."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from vsum.base.arrays import Ints
from vsum.base.errors import Cancelled, VsumError
from vsum.base.monitor import Monitor
from vsum.base.times import format_time
from vsum.media.decode.reader import Reader
from vsum.media.probing.probe import fingerprint_of
from vsum.media.sources import probe
from vsum.model.growth import has_only_grown
from vsum.model.identity import is_recording, recording_id
from vsum.model.segment import Segment
from vsum.model.source import EDGE, Source, damage_notice

# In other codecs, an intact packet may hold a hidden picture, or say only that nothing has changed.
A_FRAME_IN_EVERY_PACKET = ("h264", "hevc", "av1", "mpeg2video")
STEADY_SHARE = 0.9  # of the frames nearby that must follow at its rate, for a gap to be a loss
MOST_PLACES = 5  # that a message names
LONGEST_BREAK = 4.5  # frames between missing ones that are named as one place


@contextmanager
def unchanged(picks: Sequence[Segment], monitor: Monitor) -> Iterator[None]:
    """Check the footage before and after. If writing fails, a change is reported as the cause."""

    def check() -> None:
        for source in dict.fromkeys(pick.source for pick in picks):
            _check_unchanged(source, monitor)

    check()
    try:
        yield
    except (OSError, VsumError) as error:
        if not isinstance(error, Cancelled):
            check()
        raise
    check()


def _check_unchanged(source: Source, monitor: Monitor) -> None:
    """Raise if the file is not the one that was probed. One that only grew gets a notice."""
    if fingerprint_of(source.path) == source.fingerprint:
        return
    if not (has_only_grown(source.path, source.index) or _has_same_frames(source)):
        raise VsumError(f"{source.path}: has changed since it was read; run vsum on it again")
    monitor.notice(f"{source.path}: has changed since it was read, but still holds the same frames")


def _has_same_frames(source: Source) -> bool:
    now, positions = probe(source.path), source.index.positions
    return (
        is_recording(now, recording_id(source))
        and len(now.index.sizes) >= len(source.index.sizes)
        and np.array_equal(now.index.positions[: len(positions)], positions)
    )


def unreachable(reader: Reader, start: float, end: float) -> Ints:
    """Return the ticks, at the usual rate, of a range's frames that the reader cannot deliver.

    They come before the first keyframe, or were in a hole, or are past the end.
    """
    source, index, tick = reader.source, reader.index, reader.tick
    step, first, last = 1 / (source.rate * tick), (max(start, 0) - EDGE) / tick, (end - EDGE) / tick
    gaps = [(source.duration / tick - step, last + step)] if end > source.duration + 0.1 else []
    if index.keys[0] and not reader.gop_near(start):
        opening = reader.packet_ticks(0, 0)
        gaps += [(-step, opening[opening >= 0].min())] if opening.max(initial=-1) >= 0 else []
    if index.scanned and (source.damage or index.by_bytes):
        gaps += _holes(reader, step, first, last)
    ticks = np.zeros(0)
    for before, after in gaps:
        skipped = max(math.ceil((first - before) / step), 1)
        filled = np.arange(before + skipped * step, min(after - step / 2, last), step)
        ticks = np.append(ticks, filled)
    return np.sort(np.rint(ticks).astype(np.int64))


def _holes(reader: Reader, step: float, first: float, last: float) -> Iterator[tuple[int, int]]:
    """Yield the ticks around each gap in a range, unless it may be a real pause."""
    index, gop = reader.index, reader.gop_near(first * reader.tick)
    keys = np.append(index.keys, len(index.ticks))
    beyond = min(reader.gop_near(last * reader.tick) + 3, len(keys) - 1)
    shown = np.sort(index.ticks[keys[max(gop - 1, 0)] : keys[beyond]])
    places = np.flatnonzero(np.diff(shown) > 1.5 * step)
    if len(places) > (1 - STEADY_SHARE) * len(shown):
        return
    for before, after in zip(shown[places].tolist(), shown[places + 1].tolist(), strict=True):
        # Probing overlooks a small hole. Its sign is that the next frame cannot be decoded.
        following = reader.frames(after * reader.tick, (after + step) * reader.tick)
        if before < last and after > first and (reader.source.damage or not next(following, None)):
            yield before, after


class Losses:
    """The frames that are not in the summary, and the damage that was met."""

    def __init__(self) -> None:
        self._missing: dict[Source, list[int]] = defaultdict(list)
        self._damage: dict[Source, list[float]] = defaultdict(list)

    @property
    def frames(self) -> int:
        return sum(map(len, self._missing.values()))

    def add(self, source: Source, ticks: Iterable[int]) -> None:
        self._missing[source].extend(ticks)

    def compare(
        self, source: Source, planned: Ints, written: list[int], damage: list[float] | None
    ) -> None:
        """Record a run's losses. `damage` is where decoding failed, or None if it was copied."""
        is_sure = damage != [] or source.codec in A_FRAME_IN_EVERY_PACKET or source.damage
        lost: list[int] = []
        if len(written) < len(planned) and (is_sure or not written):
            lost += (Counter(planned.tolist()) - Counter(written)).elements()
        self.add(source, lost)
        tick = float(source.index.time_base)
        self._damage[source].extend(damage or [one * tick for one in lost])

    def notices(self) -> Iterator[str]:
        """Name the cause for each file in which probing found no damage."""
        for source in (source for source in self._missing if not source.damage):
            first = min(self._missing[source], default=math.inf) * float(source.index.time_base)
            if self._damage[source]:
                yield f"{source.path}: {damage_notice(self._damage[source])}"
            elif first < source.duration - EDGE:
                yield f"{source.path}: the frames before its first keyframe cannot be read"

    def __str__(self) -> str:
        places = [
            f"{source.path.name} at {place}"
            for source, ticks in self._missing.items()
            for place in _places(source, ticks)
        ]
        more = [f"and {len(places) - MOST_PLACES} more"] * (len(places) > MOST_PLACES)
        count = f"{self.frames} frame{'s' * (self.frames != 1)}"
        return f"{count} missing ({', '.join(places[:MOST_PLACES] + more)})"


def _places(source: Source, ticks: list[int]) -> list[str]:
    times, step = np.unique(ticks) * float(source.index.time_base), float(1 / source.rate)
    groups = np.split(times, np.flatnonzero(np.diff(times) > LONGEST_BREAK * step) + 1)
    spans = ((one[0], one[-1] + step) for one in groups if len(one))
    return [f"{format_time(start, 3)}-{format_time(end, 3)}" for start, end in spans]

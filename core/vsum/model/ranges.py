"""Ranges, and reading them as typed: `1:10-1:25`, `FILE@1:10-1:25` or a whole `FILE`."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from vsum.base.errors import UsageError
from vsum.base.times import format_time, parse_time
from vsum.model.flags import SHORT
from vsum.model.segment import Segment
from vsum.model.source import EDGE, Source

SHORTEST = 1.5
"""Seconds. A piece shorter than this is not offered."""


class Range(NamedTuple):
    """Some seconds of one source."""

    source: Source
    start: float
    end: float

    @property
    def duration(self) -> float:
        return self.end - self.start


def find_source(text: str, sources: Sequence[Source]) -> tuple[Source, str]:
    """Split `FILE@REST` into the source and the rest. With one source, `FILE@` may be left out."""
    name, at, rest = text.rpartition("@")
    if not at:
        if len(sources) > 1:
            example = f"{sources[0].path.name}@{text}"
            raise UsageError(f"{text}: with several inputs, name the file, as in {example}")
        return sources[0], rest
    if not (found := _named(name, sources)):
        raise UsageError(f"{text}: {name} is not one of the inputs")
    return found[0], rest


def _named(name: str, sources: Sequence[Source]) -> list[Source]:
    """Return the sources that a path names or, failing that, whose paths end with it."""
    typed = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's raises on ~nobody)
    exact = [one for one in sources if os.path.realpath(one.path) == os.path.realpath(typed)]
    found = exact or [one for one in sources if one.path.parts[-len(typed.parts) :] == typed.parts]
    if len({source.path for source in found}) > 1:
        raise UsageError(f"several inputs are called {name}; give more of the path")
    return found


def parse_range(text: str, sources: Sequence[Source]) -> Range:
    if whole := _named(text, sources):
        return Range(whole[0], 0.0, whole[0].duration)
    if re.search(r"\.[a-z]\w*$", text, re.I):
        raise UsageError(f"{text}: is not one of the inputs")
    source, times = find_source(text, sources)
    ends = re.split("[-\N{EN DASH}]", times)
    if len(ends) != 2 or not all(map(str.strip, ends)):
        raise UsageError(f"{text}: a range is START-END, such as 1:10-1:25, or a whole FILE")
    start, end = map(parse_time, ends)
    if start >= end:
        raise UsageError(f"{text}: the range must end after it starts")
    if start >= source.duration:
        raise UsageError(f"{text}: {source.path.name} ends at {format_time(source.duration)}")
    return Range(source, start, min(end, source.duration))


def nearest_frame(source: Source, time: float, side: int) -> float:
    """Move a time back (-1) or on (1) to where a frame begins, going by the index alone."""
    if time >= source.duration - EDGE:
        return source.duration
    tick = float(source.index.time_base)
    place = int(source.index.ticks.searchsorted(round(time / tick)))  # they are nearly in order
    near = source.index.ticks[max(place - 32, 0) : place + 32] * tick
    ways = side * (near - time)
    found = time + side * float(ways[ways >= -EDGE].min(initial=source.duration))
    return min(max(found, 0.0), source.duration)


def takes(segments: Sequence[Segment]) -> list[list[Segment]]:
    """Group the segments that play straight on from each other."""
    runs: list[list[Segment]] = []
    for segment in segments:
        if runs and segment.touches(runs[-1][-1]):
            runs[-1].append(segment)
        else:
            runs.append([segment])
    return runs


def carve(
    segments: Sequence[Segment], wanted: Range, *, included: bool, pinned: bool
) -> list[Segment]:
    """Make a range one segment of its own, and keep what is left on either side."""
    result: list[Segment] = []
    covered: list[Segment] = []
    place = 0
    for segment in segments:
        start, end = max(segment.start, wanted.start), min(segment.end, wanted.end)
        if segment.source.number != wanted.source.number or end - start <= EDGE:
            result.append(segment)
            continue
        result += leftover(segment, segment.start, start)
        place = place if covered else len(result)
        covered.append(replace(segment, start=start, end=end))
        result += leftover(segment, end, segment.end)
    if covered:
        main = max(covered, key=lambda piece: (not piece.flags, piece.duration))
        whole = replace(main, start=wanted.start, end=wanted.end, inspected=True)
        result.insert(place, replace(whole, included=included, pinned=pinned))
    return result


def leftover(segment: Segment, start: float, end: float) -> list[Segment]:
    """Return a part of a segment, flagged if it is too short to offer; or nothing, if empty."""
    if end - start <= EDGE:
        return []
    piece = replace(segment, start=start, end=end)
    if piece.duration < SHORTEST and not piece.flags and not piece.pinned:
        piece = replace(piece, flags=(SHORT.name,), included=False)
    return [piece]


def in_period(segments: Iterable[Segment]) -> list[Segment]:
    """Return the parts of segments that `--since` and `--until` allow."""
    limited = ((one, *one.source.in_period(one.start, one.end)) for one in segments)
    return [replace(one, start=start, end=end) for one, start, end in limited if end - start > EDGE]

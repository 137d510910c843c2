"""`--keep` and `--drop`: pinning typed ranges, to the frame."""

from collections.abc import Sequence
from math import inf

from vsum.errors import UsageError
from vsum.ranges import Range, carve, parse_range
from vsum.segment import Segment
from vsum.settings import Request
from vsum.source import EDGE, Source
from vsum.times import format_time

LONGEST_FRAME = 0.25
"""Seconds. A frame that lasts longer is held, as in a screen recording, and may be cut short."""


def with_forced_ranges(
    segments: list[Segment], sources: Sequence[Source], request: Request, budget: float
) -> tuple[list[Segment], float]:
    """Return the segments with the ranges pinned, and the budget, which a default may outgrow."""
    keep = _joined([parse_range(text, sources) for text in request.keep])
    typed_drops = [parse_range(text, sources) for text in request.drop]
    _check(keep, typed_drops, None if request.length is None else budget)
    for wanted in typed_drops:
        for source in sources:  # a file may be among the inputs twice
            if source.path.samefile(wanted.source.path):
                exact = _on_frames(wanted._replace(source=source))
                segments = carve(segments, exact, included=False, pinned=True)
    spare = budget - sum(wanted.end - wanted.start for wanted in keep)
    for wanted in keep:
        typed = wanted.end - wanted.start
        exact = _on_frames(wanted, inf if request.length is None else typed + spare)
        if exact.end - exact.start <= EDGE:
            span = f"{format_time(wanted.start, 2)}-{format_time(wanted.end, 2)}"
            raise UsageError(f"{wanted.source.path.name}: no frame begins in --keep {span}")
        spare += typed - (exact.end - exact.start)
        segments = carve(segments, exact, included=True, pinned=True)
    return segments, budget - min(spare, 0)


def _joined(ranges: Sequence[Range]) -> list[Range]:
    """Merge the ranges that overlap."""
    result: list[Range] = []
    for one in sorted(ranges, key=lambda one: (one.source.number, one.start)):
        if result and result[-1].source is one.source and one.start <= result[-1].end:
            result[-1] = result[-1]._replace(end=max(result[-1].end, one.end))
        else:
            result.append(one)
    return result


def _on_frames(wanted: Range, longest: float = inf) -> Range:
    """Move both ends to frame times, so that the range's length is what gets written."""
    from vsum.media import Reader

    source = wanted.source
    with Reader(source) as reader:

        def next_frame(time: float) -> float:
            for reach in (1.0, source.duration):
                if len(times := reader.frame_times(time, time + reach)[0]):
                    return float(times[0])
            return source.duration

        start, end = next_frame(wanted.start), next_frame(wanted.end)
        if end - wanted.end > LONGEST_FRAME:
            end = wanted.end
        if end - start > longest + 1e-6:
            times = reader.frame_times(max(start, start + longest - 10), end)[0]
            end = float(max(times[times <= start + longest + 1e-6], default=start))
    return Range(source, start, end)


def _check(keep: list[Range], drop: list[Range], budget: float | None) -> None:
    kept = sum(wanted.end - wanted.start for wanted in keep)
    if budget is not None and kept > budget + EDGE:
        raise UsageError(f"--keep holds {kept:g} s, which is more than the length of {budget:g} s")
    for one in keep:
        for other in drop:
            if one.source is other.source and one.start < other.end and other.start < one.end:
                at = format_time(max(one.start, other.start))
                raise UsageError(f"{one.source.path.name}: {at} is in both --keep and --drop")

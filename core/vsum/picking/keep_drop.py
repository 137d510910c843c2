"""`--keep` and `--drop`: pinning typed ranges, to the frame."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from vsum.base.errors import UsageError
from vsum.base.times import format_time
from vsum.model.ranges import Range, carve, parse_range
from vsum.model.segment import Segment
from vsum.model.settings import Request
from vsum.model.source import EDGE, Source

LONGEST_FRAME = 0.25
"""Seconds. A frame that lasts longer is held, as in a screen recording, and may be cut short."""


class Pin(NamedTuple):
    range: Range
    included: bool


def typed_pins(
    sources: Sequence[Source], request: Request, budget: float
) -> tuple[list[Pin], float]:
    """Return the pins, and the budget, which grows to hold them unless a length was given."""
    keep = _joined([_kept(text, sources) for text in request.keep])
    drop = [parse_range(text, sources) for text in request.drop]
    _check(keep, drop, None if request.length is None else budget)
    pins = [
        Pin(on_frames(typed._replace(source=source)), False)
        for typed in drop
        for source in sources  # a file may be among the inputs twice
        if source.path.samefile(typed.source.path)
    ]
    spare = budget - sum(typed.duration for typed in keep)
    for typed in keep:
        exact = on_frames(typed, inf if request.length is None else typed.duration + spare)
        if exact.duration <= EDGE:
            span = f"{format_time(typed.start, 2)}-{format_time(typed.end, 2)}"
            raise UsageError(f"{typed.source.path.name}: no frame begins in --keep {span}")
        spare += typed.duration - exact.duration
        pins.append(Pin(exact, True))
    return pins, budget - min(spare, 0)


def with_pins(segments: Sequence[Segment], pins: Sequence[Pin]) -> list[Segment]:
    for pin in pins:
        segments = carve(segments, pin.range, included=pin.included, pinned=True)
    return list(segments)


def _kept(text: str, sources: Sequence[Source]) -> Range:
    source, start, end = parse_range(text, sources)
    if not (limited := Range(source, *source.in_period(start, end))).duration:
        raise UsageError(f"--keep {text}: lies outside --since and --until")
    return limited


def _joined(ranges: Sequence[Range]) -> list[Range]:
    """Merge the ranges that overlap."""
    result: list[Range] = []
    for one in sorted(ranges, key=lambda one: (one.source.number, one.start)):
        if result and result[-1].source is one.source and one.start <= result[-1].end:
            result[-1] = result[-1]._replace(end=max(result[-1].end, one.end))
        else:
            result.append(one)
    return result


def on_frames(wanted: Range, longest: float = inf) -> Range:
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
    kept = sum(typed.duration for typed in keep)
    if budget is not None and kept > budget + EDGE:
        raise UsageError(f"--keep holds {kept:g} s, which is more than the length of {budget:g} s")
    for one in keep:
        for other in drop:
            if one.source is other.source and one.start < other.end and other.start < one.end:
                at = format_time(max(one.start, other.start))
                raise UsageError(f"{one.source.path.name}: {at} is in both --keep and --drop")

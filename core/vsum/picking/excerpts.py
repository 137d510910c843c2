"""Picking part of a segment, where the whole does not fit."""

from collections.abc import Sequence
from dataclasses import replace

from vsum.base.errors import UsageError
from vsum.model.highlights import marked_moment
from vsum.model.ranges import SHORTEST, Range, carve
from vsum.model.segment import Segment
from vsum.model.source import EDGE

POOR_FOOTAGE = 10.0
"""The most seconds proposed when all the footage is flagged."""


def with_part_of(extra: Segment, segments: Sequence[Segment], room: float) -> list[Segment]:
    """Include a segment's start, or the moment marked in it. End on a keyframe if one is near."""
    from vsum.media import Reader

    length = min(room, POOR_FOOTAGE if extra.flags else room)
    start, end, moment = extra.start, extra.end, marked_moment(extra)
    if length < extra.duration:
        begin = start if moment is None else max(min(moment + length / 2, end) - length, start)
        with Reader(extra.source) as reader:
            times, keys = reader.frame_times(begin, min(begin + length + 1, extra.end))
        start = float(times[0]) if begin > start and len(times) else start
        fitting = times <= start + length + 1e-6
        on_key = times[fitting & keys & (times >= start + max(0.6 * length, SHORTEST))]
        end = float(max([*on_key] if moment is None and len(on_key) else [*times[fitting], 0]))
    if end - start <= EDGE:
        if any(segment.included for segment in segments):
            return list(segments)
        if room < min(1 / float(extra.source.rate), SHORTEST):
            raise UsageError(f"the length, {room:g} s, is shorter than one frame of the footage")
        end = start + length  # one frame that is held for longer
    carved = carve(segments, Range(extra.source, start, end), included=True, pinned=False)
    if moment is None:
        return carved
    # The rest owed its score to the mark, and must not win the place back.
    return [
        replace(s, score=s.score / 2)
        if s.evidence is extra.evidence and marked_moment(s) is None
        else s
        for s in carved
    ]

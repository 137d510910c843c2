"""Letting plugins move the ends of picks, after selection. The segments around them give way."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, product

from vsum.analysis.footage import AnalysedFootage
from vsum.model.ranges import SHORTEST, leftover
from vsum.model.segment import Segment, included_seconds
from vsum.model.source import EDGE


def adjusted(footage: AnalysedFootage, segments: Sequence[Segment], budget: float) -> list[Segment]:
    engine, result = footage.engine, list(segments)
    for call in engine.hooks.of("vsum_adjust"):
        if not (picks := [result[row] for row in _free_rows(result)]):
            break
        room = budget - included_seconds(result)
        found = call(engine.monitor, picks=picks, segments=result[:], room=room, footage=footage)
        if found is None:
            continue
        ends = call.rows(found, len(picks), vectors=True).astype(float)
        if ends.shape[1:] != (2,) or any(
            start != end and min(end, pick.end) - max(start, pick.start) <= EDGE
            for pick, (start, end) in zip(picks, ends, strict=True)
        ):
            raise call.fault("did not return a start and an end that keep part of each pick")
        is_out = ends[:, 0] == ends[:, 1]
        if is_out.sum() == sum(segment.included for segment in result):
            continue
        for row in compress(_free_rows(result), is_out):
            result[row] = replace(result[row], included=False)
            room += result[row].duration
        ends = ends[~is_out]
        # Picks shrink first, which makes room for the others to grow.
        for grows, side in product((False, True), (-1, 1)):
            times = ends[:, max(side, 0)].tolist()
            for row, time in reversed([*zip(_free_rows(result), times, strict=True)]):
                growth = side * (time - _end(result[row], side))
                if growth and (growth > 0) == grows and (not grows or growth <= room + EDGE):
                    room -= (_grow if grows else _shrink)(result, row, side, time)
    return result


def _free_rows(segments: Sequence[Segment]) -> list[int]:
    return [row for row, segment in enumerate(segments) if segment.is_free_pick]


def _end(segment: Segment, side: int) -> float:
    """A side is -1 for the start, and 1 for the end."""
    return segment.end if side > 0 else segment.start


def _with_end(segment: Segment, side: int, time: float) -> Segment:
    return replace(segment, end=time) if side > 0 else replace(segment, start=time)


def _gives_way(segments: Sequence[Segment], row: int, pick: Segment) -> bool:
    one = segments[row] if 0 <= row < len(segments) else pick
    return one.source is pick.source and not one.included and not one.pinned


def _shrink(segments: list[Segment], row: int, side: int, time: float) -> float:
    """Return the seconds gained. A sliver joins its neighbour, and a longer piece stands alone."""
    pick = segments[row]
    start, end = sorted((time, _end(pick, side)))
    segments[row] = _with_end(pick, side, time)
    if end - start < SHORTEST and _gives_way(segments, row + side, pick):
        segments[row + side] = _with_end(segments[row + side], -side, time)
    else:
        at = row + (side > 0)
        segments[at:at] = leftover(replace(pick, included=False), start, end)
    return start - end


def _grow(segments: list[Segment], row: int, side: int, time: float) -> float:
    """Return the seconds gained. An end stops at a pick, a pin, what is left out, or the end."""
    before = segments[row].duration
    while _gives_way(segments, row + side, segments[row]):
        if segments[row + side].is_left_out:
            break
        far = _end(segments[row + side], side)
        if side * (far - time) > EDGE:
            segments[row] = _with_end(segments[row], side, time)
            (segments[row + side],) = leftover(segments[row + side], *sorted((time, far)))
            break
        segments[row] = _with_end(segments[row], side, far)
        del segments[row + side]
        row -= side < 0
    return segments[row].duration - before

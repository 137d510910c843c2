"""Telling, before anything is written, how much of a pick would be copied losslessly."""

from contextlib import nullcontext

import numpy as np

from vsum.media.cut.effects import Shot
from vsum.media.cut.plan import Copy, Encode, PlannedPick, Planner
from vsum.media.cut.target import CODECS
from vsum.media.decode.reader import Reader
from vsum.model.segment import Segment
from vsum.model.timeline import Clip

LONGEST_TRIM = 0.25  # seconds


def copied_seconds(segment: Segment, reader: Reader | None = None) -> float:
    """Return how much of a pick is copied losslessly into an MP4 of footage like its own.

    Pass an open `reader` of its source to avoid parsing the file's index again.
    """
    if not (pick := _planned(segment, reader)):
        return 0.0
    lengths = np.diff([*(run.ticks.min() for run in pick.runs), pick.end])
    ticks = int(lengths[[isinstance(run, Copy) for run in pick.runs]].sum())
    return min(float(ticks * segment.source.index.time_base), segment.duration)


def lossless_end(segment: Segment, reader: Reader | None = None) -> float:
    """Return the pick's end, moved back by a few frames if that avoids encoding them."""
    match _planned(segment, reader):
        case PlannedPick(runs=[*_, Copy(), Encode(ticks)]):
            end = float(int(ticks[0]) * segment.source.index.time_base)
            return end if segment.end - end <= LONGEST_TRIM else segment.end
    return segment.end


def _planned(segment: Segment, reader: Reader | None) -> PlannedPick | None:
    with nullcontext(reader) if reader else Reader(segment.source) as opened:
        planner = Planner(opened, copies=segment.source.codec in CODECS["mp4"])
        return planner.plan(Shot(Clip(segment)), lambda: None)

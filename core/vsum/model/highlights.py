"""Moments that were marked on the camera. People press the button just after the moment."""

from vsum.model.segment import Segment

BEFORE, AFTER = 4.0, 1.0
"""Seconds around a mark that belong to it."""
REACTION = 0.75


def marked_moment(segment: Segment) -> float | None:
    """Return the time of the first marked moment in a segment."""
    moments = (max(mark - REACTION, 0) for mark in segment.source.highlights)
    return next((time for time in moments if segment.start <= time < segment.end), None)


def is_near_mark(segment: Segment) -> bool:
    return any(
        segment.end > mark - BEFORE / 2 and segment.start < mark + AFTER / 2
        for mark in segment.source.highlights
    )

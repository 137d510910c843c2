"""Tracks: what plugins find along a source's time, such as speech, words or beats."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from vsum.base.arrays import Floats

SOUND_RATE = 16000
Sound = Callable[[float, float], Floats]
"""Returns a source's sound between two times, as mono at `SOUND_RATE`, with silence beyond it."""


class Span(NamedTuple):
    """One entry of a track. Its times are seconds of the source."""

    start: float
    end: float
    value: float = 1.0
    """A strength, a probability, or one point of a series."""
    text: str = ""


def joined_at(edges: Iterable[float], blocks: Iterable[Sequence[Span]]) -> list[Span]:
    """Put the spans of neighbouring blocks end to end, and rejoin any that an edge divided."""
    spans: list[Span] = []
    for edge, block in zip(edges, blocks, strict=True):
        rest = list(block)
        if (
            spans
            and rest
            and spans[-1].end == edge == rest[0].start
            and spans[-1][2:] == rest[0][2:]
        ):
            spans[-1] = spans[-1]._replace(end=rest.pop(0).end)
        spans += rest
    return spans

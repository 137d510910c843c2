"""What a viewer has said about moments of the footage. It outlasts any one analysis."""

import json
import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from vsum.base.errors import VsumError
from vsum.model.segment import Segment
from vsum.model.source import EDGE

FORMAT = 1


class Opinion(NamedTuple):
    """A moment of a source, of which more or less is wanted. A review saves these."""

    topic: str
    """The name of the plugin that gives it a meaning."""
    fingerprint: str
    """The source's."""
    time: float
    sign: int
    """1 for more, and -1 for less."""
    x: float = 0.5
    """The place in the picture that is meant, as a share of its width."""
    y: float = 0.5

    @classmethod
    def on(cls, segment: Segment, topic: str, sign: int) -> "Opinion":
        """Return an opinion of the middle of a segment."""
        middle = round(segment.start + segment.duration / 2, 3)
        return cls(topic, segment.source.fingerprint, middle, sign)

    def is_in(self, segment: Segment) -> bool:
        is_same_source = segment.source.fingerprint == self.fingerprint
        return is_same_source and segment.start <= self.time + EDGE < segment.end


Opinions = tuple[Opinion, ...]


def joined(opinions: Iterable[Opinion]) -> Opinions:
    """Keep only the last opinion of each place."""
    return tuple({opinion._replace(sign=0): opinion for opinion in opinions}.values())


def to_json(opinions: Opinions) -> str:
    topics: dict[str, Any] = {}
    for opinion in opinions:
        fields = opinion._asdict()
        topics.setdefault(fields.pop("topic"), []).append(fields)
    return json.dumps({"format": FORMAT, **topics}) if topics else ""


def from_json(text: str) -> Opinions:
    """Raises `VsumError` for a newer format, and Python's own errors for damaged text."""
    topics = json.loads(text or "{}")
    if topics.pop("format", FORMAT) > FORMAT:
        raise VsumError("the saved opinions need a newer vsum")
    return tuple(_parsed(topic, fields) for topic, rows in topics.items() for fields in rows)


def _parsed(topic: str, fields: dict[str, Any]) -> Opinion:
    time, x, y = (float(fields[name]) for name in ("time", "x", "y"))
    if fields["sign"] not in (1, -1) or not math.isfinite(time + x + y):
        raise ValueError(fields)
    return Opinion(topic, str(fields["fingerprint"]), time, int(fields["sign"]), x, y)

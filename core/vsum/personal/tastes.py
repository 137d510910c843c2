"""What a viewer has said about some footage, in terms that outlast any one analysis of it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from vsum.errors import VsumError

FORMAT = 1


class Mark(NamedTuple):
    """A moment of a source, and whether more (1) or less (-1) of it is wanted."""

    fingerprint: str
    time: float
    sign: int
    x: float = 0.5
    """For a person, where their face is then, as shares of the picture's width and height."""
    y: float = 0.5


@dataclass(frozen=True)
class Tastes:
    """Holds no picture and no face data: a person is known by a place where they can be seen."""

    likes: tuple[Mark, ...] = ()
    people: tuple[Mark, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.likes or self.people)

    def __or__(self, later: Self) -> Self:
        """Join two. Where both mark the same place, `later` has the last word."""
        return type(self)(_merged(self.likes + later.likes), _merged(self.people + later.people))

    def of_files(self, fingerprints: Mapping[str, str]) -> Self:
        """Keep the marks in some files, each under the fingerprint that it has now."""
        likes, people = (
            tuple(
                mark._replace(fingerprint=fingerprints[mark.fingerprint])
                for mark in marks
                if mark.fingerprint in fingerprints
            )
            for marks in (self.likes, self.people)
        )
        return type(self)(likes, people)

    def to_json(self) -> dict[str, Any]:
        """Return plain values, for `json.dumps`."""
        likes, people = ([mark._asdict() for mark in own] for own in (self.likes, self.people))
        return {"format": FORMAT, "likes": likes, "people": people}

    @classmethod
    def from_json(cls, value: Mapping[str, Any]) -> Self:
        try:
            if value.get("format", FORMAT) > FORMAT:
                raise VsumError("the saved likes and people need a newer vsum")
            return cls(*(tuple(map(_mark, value.get(name, ()))) for name in ("likes", "people")))
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
            raise VsumError("the saved likes and people are damaged") from error


def _merged(marks: tuple[Mark, ...]) -> tuple[Mark, ...]:
    return tuple({mark._replace(sign=0): mark for mark in marks}.values())


def _mark(value: Mapping[str, Any]) -> Mark:
    time, x, y = (float(value[name]) for name in ("time", "x", "y"))
    if value["sign"] not in (1, -1) or not math.isfinite(time + x + y):
        raise ValueError(value)
    return Mark(str(value["fingerprint"]), time, int(value["sign"]), x, y)

"""`--since` and `--until`: a period by the clock, as people type it."""

import re
from contextlib import suppress
from datetime import datetime, time, timedelta
from typing import NamedTuple, Self

from vsum.base.errors import UsageError

_UNITS = {"w": 604800, "d": 86400, "h": 3600, "m": 60, "s": 1}
_UNIT = r"w(?:eeks?)?|d(?:ays?)?|h(?:ours?|rs?)?|m(?:inutes?|ins?)?|s(?:econds?|ecs?)?"
_AMOUNT = re.compile(rf"(\d{{1,6}}(?:\.\d+)?) ?({_UNIT}) ?")
_AGO = re.compile(rf"-?(?:{_AMOUNT.pattern})+(?:ago)?")
_TIME_OF_DAY = re.compile(r"(\d\d?)(?::(\d\d)(?::(\d\d))?|(?= ?[ap]m))(?: ?([ap])m)?")
_DAYS_BACK = {"today": 0, "yesterday": 1}
_DAY = timedelta(days=1)
FIRST_YEAR, LAST_YEAR = 1971, 2200


class Period(NamedTuple):
    """A limit with no zone is by the clock of the place where a file was recorded."""

    since: datetime | None = None
    until: datetime | None = None

    @classmethod
    def read(cls, since: object, until: object, now: datetime) -> Self:
        """`now` is local, and aware."""
        first = None if since is None else _moment("--since", str(since), now)
        last = None if until is None else _moment("--until", str(until), now)
        if first and last and _time_of_day(_plain(str(since))) is not None:
            at = _time_of_day(_plain(str(until)))
            if at is not None:  # 22:00 to 06:00 is the latest night, even while it lasts
                last = datetime.combine(first, at) + _DAY * (at <= first.time())
        if first and last and last.timestamp() <= first.timestamp():
            advice = "a day alone means the midnight that begins it"
            raise UsageError(f"--until {until} is not after --since {since}; {advice}")
        return cls(first, last)

    def __bool__(self) -> bool:
        return bool(self.since or self.until)

    def __str__(self) -> str:
        limits = zip(("since", "until"), self, strict=True)
        return " and ".join(f"{word} {at:%Y-%m-%d %H:%M:%S}" for word, at in limits if at)

    def seconds_after(self, began: datetime) -> tuple[float, float]:
        """Return both limits in seconds since a moment, which has the zone of its place."""
        # This computer's zone also knows when its clocks change.
        zone = None if began.utcoffset() == began.astimezone().utcoffset() else began.tzinfo
        since, until = (
            at.replace(tzinfo=at.tzinfo or zone).timestamp() - began.timestamp() if at else never
            for at, never in zip(self, (-float("inf"), float("inf")), strict=True)
        )
        return since, until


def _moment(option: str, text: str, now: datetime) -> datetime:
    with suppress(ValueError, OverflowError):
        if FIRST_YEAR <= (moment := _parse(_plain(text), now)).year <= LAST_YEAR:
            return moment
    examples = "'2026-06-01 22:00', 22:00, yesterday or 12h"
    raise UsageError(f"{option} {text!r} is not a time of recording; write {examples}")


def _plain(text: str) -> str:
    return " ".join(text.lower().split())


def _parse(text: str, now: datetime) -> datetime:
    if text == "now":
        return now
    if _AGO.fullmatch(text):
        seconds = sum(float(count) * _UNITS[unit[0]] for count, unit in _AMOUNT.findall(text))
        return (now - timedelta(seconds=seconds)).astimezone()
    here = now.replace(tzinfo=None)
    if (at := _time_of_day(text)) is not None:
        return datetime.combine(here, at) - _DAY * (at > here.time())
    day, _, rest = text.replace("/", "-").partition(" ")
    if day in _DAYS_BACK:
        day = (here - _DAY * _DAYS_BACK[day]).date().isoformat()
    if (at := _time_of_day(rest)) is not None:
        rest = at.isoformat()
    return datetime.fromisoformat(f"{day} {rest}".strip().upper())


def _time_of_day(text: str) -> time | None:
    if not (match := _TIME_OF_DAY.fullmatch(text)):
        return None
    hour, minute, second = (int(part or 0) for part in match.groups()[:3])
    if match[4] and 1 <= hour <= 12:
        hour = hour % 12 + 12 * (match[4] == "p")
    return time(hour, minute, second)

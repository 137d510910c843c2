"""Putting files from several devices in the order of recording.

Some tell the time in UTC, some the local time, and a few both. Those few set the zone for the rest.
"""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable
from datetime import date, datetime, time, timedelta, timezone
from pathlib import Path
from typing import NamedTuple

from vsum.base.errors import blaming
from vsum.base.times import WIDEST_ZONE, zone_offset
from vsum.inputs.cameras import chapter_of, date_in_name, name_order
from vsum.model.source import Source

NAMING_DELAY = timedelta(seconds=20)  # between naming a file and dating it
DAY = timedelta(days=1)


class _Clock(NamedTuple):
    """What a file says about its start."""

    moment: datetime | date | None
    """Local, unless it is aware."""
    knows_zone: bool = False


def in_recording_order(sources: list[Source]) -> list[Source]:
    """Order takes by date, then by name. File times count only beside real dates."""
    takes: dict[Path, list[Source]] = defaultdict(list)
    for source in sorted(sources, key=lambda source: chapter_of(source.path)[1]):
        takes[chapter_of(source.path)[0]].append(source)
    firsts = {take: takes[take][0] for take in sorted(takes, key=name_order)}
    clocks = {take: _clock(source) for take, source in firsts.items()}
    timestamp = _converter(list(clocks.values()))
    began: dict[Path, float] = {}
    for take, clock in clocks.items():
        if isinstance(clock.moment, datetime):
            began[take] = timestamp(clock.moment)
        elif clock.moment:  # a day alone: when the file was saved that day, or else at its end
            day, saved = clock.moment, _start_from_file_time(firsts[take])
            first, last = (timestamp(datetime.combine(day, t)) for t in (time.min, time.max))
            began[take] = saved if first <= saved <= last else last
    if began:
        began |= _with_undated_placed(firsts, began)
    ordered = sorted(firsts, key=lambda take: began.get(take, 0))
    return [source for take in ordered for source in takes[take]]


def _clock(source: Source) -> _Clock:
    """Choose between a file's date tag and its name's. If they differ, the later dates a copy."""
    tagged = datetime.fromisoformat(source.recorded) if source.recorded else None
    named = date_in_name(source.path)
    if source.knows_zone or not named:
        return _Clock(tagged, source.knows_zone)
    if not tagged:
        return _Clock(named)
    claimed = tagged.replace(tzinfo=None)
    if not isinstance(named, datetime):
        since_midnight = claimed - datetime.combine(named, time.min)
        margin = WIDEST_ZONE if tagged.tzinfo else timedelta(0)
        return _Clock(tagged if since_midnight <= DAY + margin else named)
    if named.replace(tzinfo=None) - claimed > DAY:
        return _Clock(tagged)
    if tagged.tzinfo and not named.tzinfo:
        # Android dates a file at its end. An offset of 0 is likelier to be a local time in both.
        for start in (claimed, claimed - timedelta(seconds=source.duration)):
            if offset := zone_offset(named - start, NAMING_DELAY):
                return _Clock(named.replace(tzinfo=timezone(offset)), knows_zone=True)
            if offset is not None:
                break
    return _Clock(named)


def _converter(clocks: list[_Clock]) -> Callable[[datetime], float]:
    """Local times take the zone of the nearest file that knows its own, or else this computer's."""
    zoned = sorted(
        (clock.moment.replace(tzinfo=None), clock.moment.utcoffset() or timedelta(0))
        for clock in clocks
        if clock.knows_zone and isinstance(clock.moment, datetime)
    )

    def timestamp(moment: datetime) -> float:
        if zoned and not moment.tzinfo:
            after = bisect_left(zoned, moment, key=lambda one: one[0])
            near = zoned[max(after - 1, 0) : after + 1]
            _, offset = min(near, key=lambda one: abs(one[0] - moment))
            moment = moment.replace(tzinfo=timezone(offset))
        return moment.timestamp()

    return timestamp


def _with_undated_placed(firsts: dict[Path, Source], began: dict[Path, float]) -> dict[Path, float]:
    """Place the takes with no date by their files' times.

    A time after all the real dates may be that of a copy. Then the number in the name counts:
    `IMG_0002` comes between `IMG_0001` and `IMG_0003`.
    """
    series: dict[str, list[Path]] = defaultdict(list)
    for take in firsts:
        series[re.sub(r"\d+", "0", str(take.with_name(take.stem)).casefold())].append(take)
    latest, guessed = max(began.values()), {}
    for takes in series.values():
        following = math.inf
        for take in reversed(takes):
            if take in began:
                following = began[take]
            elif (saved := _start_from_file_time(firsts[take])) <= latest:
                guessed[take] = saved
            else:
                guessed[take] = following = min(saved, following)
    return guessed


def _start_from_file_time(source: Source) -> float:
    """Return when recording began, if the file was last written when it ended."""
    with blaming(source.path, OSError):
        return source.path.stat().st_mtime - source.duration

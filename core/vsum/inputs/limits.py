"""Keeping to `--since` and `--until`: by a file's path, then by its header, then by its frames."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from vsum.base.period import Period
from vsum.inputs.chronology import starts
from vsum.inputs.recorders import Series, read_path
from vsum.model.header import Header
from vsum.model.source import EDGE, Source

OVERLAP = 30.0
"""Seconds that a recorder's file may go on after its next one has begun."""
ANY_ZONE = 26 * 3600.0
"""Seconds by which a name's time may be off, where it is not known to be in this zone."""
ROUNDING = 1.0
"""Seconds that a header's duration may fall short."""

ReadHeaders = Callable[[Sequence[Path]], list[Header]]
"""It leaves out the files that cannot be read."""
_Files = list[tuple[datetime, Path]]


def files_within(
    paths: Sequence[Path], period: Period, read_headers: ReadHeaders
) -> tuple[list[Path], list[Header]]:
    """Return the files that may reach into a period, and the headers of some that do not."""
    cameras: dict[Series, _Files] = defaultdict(list)
    unnamed = list[Path]()
    for path in paths:
        if named := read_path(path):
            cameras[named.series].append((named.moment.astimezone(), path))
        else:
            unnamed.append(path)
    is_exact = not unnamed and _are_in_this_zone(cameras, read_headers)
    kept, unsure = set[Path](), unnamed
    for series, files in cameras.items():
        inside, doubtful = _by_names(sorted(files), period, series.is_recorder, is_exact)
        kept.update(inside)
        unsure += doubtful
    headers = read_headers(unsure)
    outside = {
        header.path: header
        for header, start in zip(headers, starts(headers), strict=True)
        if _is_outside(header, *period.seconds_after(start.began))
    }
    kept.update(path for path in unsure if path not in outside)
    return [path for path in paths if path in kept], list(outside.values())


def limited(source: Source, period: Period) -> list[Source]:
    """Return a source that knows which of its frames are in the period; or none, if none is."""
    assert source.began
    since, until = period.seconds_after(source.began)
    if since <= 0 and until >= source.duration:
        return [source]
    times = source.index.ticks * float(source.index.time_base)
    first, last = (
        float(times[times >= limit - EDGE].min(initial=source.duration))
        for limit in (max(since, 0), until)
    )
    last = last if last < source.duration else math.inf
    return [replace(source, since=first, until=last)] if first < min(last, source.duration) else []


def _are_in_this_zone(cameras: dict[Series, _Files], read_headers: ReadHeaders) -> bool:
    """Whether all are recorders, and a file of each shows that its name can be taken as it is."""
    if not all(series.is_recorder for series in cameras):
        return False
    samples = {files[len(files) // 2][1]: files[len(files) // 2][0] for files in cameras.values()}
    headers = read_headers(list(samples))
    return len(headers) == len(samples) and all(
        start.began.isoformat() == samples[header.path].isoformat()
        for header, start in zip(headers, starts(headers), strict=True)
    )


def _by_names(
    files: _Files, period: Period, is_recorder: bool, is_exact: bool
) -> tuple[list[Path], list[Path]]:
    """Return a camera's files that begin in the period, and those that only a header can place."""
    inside, unsure, slack = list[Path](), list[Path](), 0 if is_exact else ANY_ZONE
    limits = [period.seconds_after(began) for began, _ in files]
    # A camera records one file at a time. Its last one may still be going on.
    next_since = [*(since for since, _ in limits[1:]), -math.inf]
    for (_, path), (since, until), after_next in zip(files, limits, next_since, strict=True):
        is_late = until <= -slack and is_recorder  # another name may give the date of a copy
        if after_next < OVERLAP + slack and not is_late:
            (inside if is_exact and since <= 0 else unsure).append(path)
    return inside, unsure


def _is_outside(header: Header, since: float, until: float) -> bool:
    return until <= 0 or since >= header.duration + ROUNDING

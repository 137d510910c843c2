"""The cut list: a summary as JSON that people may edit."""

import json
import math
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

from vsum.base.errors import UsageError, VsumError, blaming
from vsum.base.monitor import Monitor
from vsum.base.stored import read_document
from vsum.base.times import format_time, parse_time
from vsum.cutlists.timeline_json import read_timeline, timeline_json
from vsum.inputs.chronology import with_dates
from vsum.inputs.recordings import numbered
from vsum.model.cut_list import CutList
from vsum.model.identity import is_recording, recording_id
from vsum.model.segment import Segment, included_seconds
from vsum.model.source import EDGE, Source
from vsum.model.timeline import Timeline

FORMAT = 1
ROUNDED_BY_HAND = 1.0
"""Seconds by which a listed duration may be off."""
_URL = re.compile(r"[a-z][a-z0-9+.,_-]+:", re.I)


def cut_list_text(
    summary: CutList,
    reasons: list[str] | None = None,
    paths: Sequence[PurePath] | None = None,
    words: Sequence[str] = (),
    shows: Sequence[str] = (),
    music: Mapping[Path, PurePath] = {},
) -> str:
    """Return the JSON, with one line for each source and segment, so that it is easy to edit.

    `paths` replace the sources' own, and `music` those of a film's music. `reasons`, `words` and
    `shows` have an entry for each segment.
    """
    sources = [
        {
            "path": str(paths[n] if paths else source.path),
            "duration": round(source.duration, 6),
            "id": recording_id(source),
        }
        for n, source in enumerate(summary.sources)
    ]
    segments = [
        {
            "source": segment.source.number,
            "start": round(segment.start, 6),
            "end": round(segment.end, 6),
            "score": round(segment.score, 4),
            "included": segment.included,
            "flags": segment.flags,
            **(_event_entries(segment) if segment.event else {}),
            **({"reason": reasons[n]} if reasons and reasons[n] else {}),
            **({"shows": shows[n]} if shows and shows[n] else {}),
            **({"words": words[n]} if words and words[n] else {}),
        }
        for n, segment in enumerate(summary.segments)
    ]
    lines = [
        f'"format": {FORMAT}',
        f'"sources": {_rows(sources)}',
        f'"length": {round(summary.length, 6)}',
        f'"segments": {_rows(segments)}',
    ]
    if summary.timeline:
        lines.append(f'"timeline": {_timeline_text(summary.timeline, music)}')
    text = "{\n  " + ",\n  ".join(lines) + "\n}\n"
    # Python leaves these in, and a terminal may obey them.
    text = re.sub("[\x7f-\x9f]", lambda found: f"\\u{ord(found[0]):04x}", text)
    return text.encode(errors="backslashreplace").decode()  # a name that is not UTF-8


def _event_entries(segment: Segment) -> dict[str, Any]:
    clock, best = segment.source.clock(segment.start), segment.best
    return {
        "event": segment.event,
        **({"best": round(best, 3)} if best and segment.start <= best < segment.end else {}),
        **({"clock": clock.isoformat(timespec="seconds")} if clock else {}),
    }


def _rows(rows: list[dict[str, Any]], indent: str = "  ") -> str:
    lines = (f"\n  {indent}{json.dumps(row, ensure_ascii=False)}" for row in rows)
    return f"[{','.join(lines)}\n{indent}]"


def _timeline_text(timeline: Timeline, music: Mapping[Path, PurePath]) -> str:
    lines = (
        f'\n    "{name}": '
        + (_rows(one, "    ") if isinstance(one, list) else json.dumps(one, ensure_ascii=False))
        for name, one in timeline_json(timeline, music).items()
        if one not in (None, (), [])
    )
    return "{" + ",".join(lines) + "\n  }"


def read_cut_list(path: Path, probe: Callable[[Path], Source], monitor: Monitor) -> CutList:
    """Read a list as it stands: ranges may overlap, and come in any order."""
    document = read_document(path, "cut list", FORMAT)
    sources: list[Source] = []
    for number, entry in enumerate(_entries(document, "sources", path)):
        with blaming(f"{path}: sources[{number}]", VsumError):
            sources.append(_source(entry, path.parent, probe, monitor))
    sources = numbered(with_dates(sources))
    segments = []
    for number, entry in enumerate(_entries(document, "segments", path)):
        where = f"{path}: segments[{number}]"
        with blaming(where, VsumError):
            segment = _segment(entry, sources)
        segments += trimmed(segment, where, monitor)
    used = included_seconds(segments)
    length = _number(document.get("length")) or used
    with blaming(f"{path}: timeline", VsumError):
        given = document.get("timeline")
        timeline = None if given is None else read_timeline(given, sources, path.parent)
    length = length if length > 0 else used
    return CutList(tuple(sources), length, tuple(segments), (path,), timeline=timeline)


def checked_segment(source: Source, start: float, end: float, included: bool = True) -> Segment:
    """Refuse a listed range that holds nothing of its source."""
    if start >= source.duration - EDGE and included:
        raise VsumError(f"starts at {start:g}, but {source.path.name} ends at {source.duration:g}")
    if start >= end:
        raise VsumError(f"ends at {end:g}, which is not after its start at {start:g}")
    return Segment(source, start, end, included=included)


def trimmed(segment: Segment, where: str, monitor: Monitor) -> list[Segment]:
    """Return as much of a listed segment as its source holds. `where` names it in a notice."""
    duration = segment.source.duration
    if segment.end > duration + 0.1 and segment.included:
        monitor.notice(f"{where}: stops where the footage does, at {format_time(duration)}")
    if segment.start >= duration - EDGE:
        return []
    return [replace(segment, end=min(segment.end, duration))]


def _entries(document: dict[str, Any], name: str, path: Path) -> list[dict[str, Any]]:
    entries = document.get(name)
    if not isinstance(entries, list) or not entries:
        raise VsumError(f'{path}: "{name}" must be a list with at least one entry')
    for number, entry in enumerate(entries):
        if not isinstance(entry, dict):
            raise VsumError(f"{path}: {name}[{number}]: must be an object in braces")
    return entries


def _source(
    entry: dict[str, Any], folder: Path, probe: Callable[[Path], Source], monitor: Monitor
) -> Source:
    name = entry.get("path")
    if not isinstance(name, str) or not name or "\0" in name:
        raise VsumError('"path" must be the name of a file')
    path = folder / name
    if os.path.lexists(path):
        source = probe(path)
    elif _URL.match(name):
        raise VsumError(f"{name}: an input must be a local file, not a URL or a protocol")
    else:
        source = _moved(path, folder, entry, probe)
        monitor.notice(f"{name} has moved; using {source.path}")
    if not _is_listed(source, entry, ROUNDED_BY_HAND):
        lasts, listed = source.duration, _number(entry.get("duration"))
        differs = listed is not None and abs(listed - lasts) > 0.1
        lengths = f" (it lasts {format_time(lasts)}, not {format_time(listed or 0)})" * differs
        raise VsumError(
            f"{path} is not the recording that the list was made from{lengths}; correct its "
            '"path" or, to use this file anyway, delete its "id" and "duration"'
        )
    for text in source.damage:
        monitor.notice(f"{source.path}: {text}")
    return source


def _is_listed(source: Source, entry: dict[str, Any], tolerance: float) -> bool:
    """Cameras reuse names, so go by the entry's `id` or, without one, by its `duration`."""
    if id := entry.get("id"):
        return is_recording(source, str(id))
    listed = _number(entry.get("duration"))
    return listed is None or abs(source.duration - listed) < tolerance


def _moved(
    path: Path, folder: Path, entry: dict[str, Any], probe: Callable[[Path], Source]
) -> Source:
    """Look for footage that moved along with its list."""
    is_described = entry.get("id") or _number(entry.get("duration")) is not None
    for depth in range(len(path.parts) - 1 if is_described else 0, 0, -1):
        candidate = folder.joinpath(*path.parts[-depth:])
        if os.path.isfile(candidate) and _is_listed(source := probe(candidate), entry, 0.01):  # noqa: PTH113
            return source
    raise VsumError(f'{path}: no such file; if it has moved, correct its "path"')


def _segment(entry: dict[str, Any], sources: list[Source]) -> Segment:
    number, included, flags = entry.get("source"), entry.get("included", True), entry.get("flags")
    if _number(number) not in range(len(sources)):
        raise VsumError(f'"source" must be from 0 to {len(sources) - 1}, not {json.dumps(number)}')
    if included not in (True, False):
        raise VsumError(f'"included" must be true or false, not {json.dumps(included)}')
    source, start, end = sources[int(number or 0)], _time(entry, "start"), _time(entry, "end")
    segment = checked_segment(source, start, end, bool(included))
    names = tuple(map(str, flags)) if isinstance(flags, list) else ()
    event = max(int(_number(entry.get("event")) or 0), 0)
    segment = replace(segment, event=event, best=_number(entry.get("best")))
    return replace(segment, flags=names, score=_number(entry.get("score")) or 0.0)


def _time(entry: dict[str, Any], name: str) -> float:
    value = entry.get(name)
    try:
        seconds = parse_time(value) if isinstance(value, str) else _number(value)
    except UsageError:
        seconds = None
    if seconds is None or seconds < 0:
        raise VsumError(f'"{name}" must be a time in seconds, from 0, not {json.dumps(value)}')
    return seconds


def _number(value: object) -> float | None:
    if isinstance(value, bool) or not isinstance(value, int | float) or abs(value) > 1e12:
        return None
    return None if math.isnan(value) else float(value)

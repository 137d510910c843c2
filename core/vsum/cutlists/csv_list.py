"""A cut list in CSV, as LosslessCut writes it: start, end and a label."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby
from pathlib import Path

from vsum.base.errors import UsageError, VsumError, blaming
from vsum.base.tables import Table, read_table
from vsum.base.times import parse_time
from vsum.cutlists.csv_footage import ListedFootage
from vsum.cutlists.json_list import checked_segment, trimmed
from vsum.engine import Engine
from vsum.model.cut_list import CutList
from vsum.model.file_kinds import USABLE_PHOTO_EXTENSIONS, VIDEO_EXTENSIONS
from vsum.model.segment import Segment
from vsum.model.source import EDGE, Source

COLUMNS = ("start", "end", "label")
_WORDS = {"start": ("start", "begin", "in", "from"), "end": ("end", "stop", "out", "to")}
ALIASES = {
    f"{word}{noun}{unit}": column
    for column, words in _WORDS.items()
    for word in words
    for noun in ("", " time", "time", " point")
    for unit in ("", " s", " sec", " seconds")
} | {"name": "label", "path": "file", "filename": "file", "file name": "file", "source": "file"}
ROUNDED_UP = 0.0009999
"""Seconds: just under the millisecond to which times are rounded up for LosslessCut."""


def read_csv_list(path: Path, footage: Sequence[Path], engine: Engine) -> CutList:
    """Read every row as a pick of `footage` or, given none, of what the list points to."""
    table = read_table(path, COLUMNS[:2], bare=COLUMNS, aliases=ALIASES)
    if not table.rows:
        raise VsumError(f"{path}: has no rows")
    names = [_files_named(cells) for _, cells in table.rows]
    listed, segments = ListedFootage(path, [*chain(*names)], footage, engine), []
    for (line, cells), own in zip(table.rows, names, strict=True):
        where = f"{path}: line {line}"
        with blaming(where, VsumError):
            parts = _segments(table, cells, [*map(listed.source_of, own)])
        if not cells["end"]:
            engine.monitor.notice(f"{where}: has no end, so it runs to the end of the footage")
        segments += [one for part in parts for one in trimmed(part, where, engine.monitor)]
    segments = list(_unrounded(segments))
    length = sum(segment.duration for segment in segments)
    return CutList(tuple(listed.sources), length, tuple(segments), (path,))


def _unrounded(segments: list[Segment]) -> Iterator[Segment]:
    """Move a time that is a frame's, rounded up to the millisecond, back onto that frame."""
    from vsum.media import Reader

    def exact(time: float, reader: Reader) -> float:
        if time != round(time, 3):
            return time
        times = reader.frame_times(time - 4 * EDGE, time)[0]
        return max([float(one) for one in times if one > time - ROUNDED_UP], default=time)

    for source, group in groupby(segments, lambda segment: segment.source):
        with Reader(source) as reader:
            for segment in group:
                start, end = exact(segment.start, reader), exact(segment.end, reader)
                yield replace(segment, start=start, end=end if end > start else segment.end)


def _segments(table: Table, cells: dict[str, str], sources: Sequence[Source]) -> list[Segment]:
    """A row of several files is timed as if they were one."""
    duration = sum(source.duration for source in sources)

    def time(column: str, empty: float) -> float:
        if column not in cells:
            raise VsumError(f"has no {column}; a row is start, end and a label")
        text = table.with_point(cells[column], duration + 1)
        if re.fullmatch(r"\d+(?:\.\d+)?e[-+]?\d\d?", text, re.I):  # 1.2E+01, or JavaScript's 1e-7
            return float(text)
        try:
            return parse_time(text) if text else empty
        except UsageError as error:
            hint = "write seconds, such as 90.5, or 1:30.5"
            raise VsumError(f"the {column}, {cells[column]!r}, is not a time; {hint}") from error

    if not (cells.get("start") or cells.get("end")):
        raise VsumError("has neither a start nor an end")
    start, end, parts = time("start", 0.0), time("end", duration), []
    for source in sources:
        is_last = source is sources[-1] or end <= source.duration + EDGE
        if is_last or start < source.duration - EDGE:
            parts.append(checked_segment(source, start, end if is_last else source.duration))
        if is_last:
            break
        start, end = max(start - source.duration, 0.0), end - source.duration
    return parts


def _files_named(cells: dict[str, str]) -> list[str]:
    label = cells.get("label", "")
    fitting = (names for names in (label.split(" + "), [label]) if all(map(_is_footage, names)))
    return [cells["file"]] if cells.get("file") else next(fitting, [""])


def _is_footage(name: str) -> bool:
    return Path(name).suffix.lower() in VIDEO_EXTENSIONS | USABLE_PHOTO_EXTENSIONS

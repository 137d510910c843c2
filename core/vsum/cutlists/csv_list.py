"""A cut list in CSV, as LosslessCut writes it: start, end and a label."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path, PureWindowsPath

from vsum.base.errors import UsageError, VsumError
from vsum.base.tables import Table, read_table
from vsum.base.times import parse_time
from vsum.cutlists.json_list import checked_segment, trimmed
from vsum.engine import Engine
from vsum.model.cut_list import CutList
from vsum.model.file_kinds import VIDEO_EXTENSIONS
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
    names = labels = [_file_named(cells) for _, cells in table.rows]
    named = list(dict.fromkeys(filter(None, names)))
    if footage:
        sources = engine.open(footage)
    elif named:
        found = {name: _located(name, path, engine) for name in named}
        sources = engine.open(list(dict.fromkeys(found.values())))
        names = [name and str(found[name]) for name in names]
    else:
        sources = engine.open([_beside(path, engine)])
    matches = {name: _sources_named(name, sources, path) for name in set(names)}
    _refuse_same_file(
        {label: matches[name] for label, name in zip(labels, names, strict=True)}, path
    )
    segments = []
    for (line, cells), name in zip(table.rows, names, strict=True):
        where = f"{path}: line {line}"
        fitting = sources if len(sources) == 1 and len(named) < 2 else matches[name]
        if len(fitting) != 1:
            wrong = f"{name} is not just one of the inputs" if name else "its label names no file"
            raise VsumError(f"{where}: {wrong}; with several files, label each row with its own")
        try:
            segment = _segment(table, cells, fitting[0])
        except VsumError as error:
            raise VsumError(f"{where}: {error}") from error
        if not cells["end"]:
            engine.monitor.notice(f"{where}: has no end, so it runs to the end of the footage")
        segments += trimmed(segment, where, engine.monitor)
    segments = list(_unrounded(segments))
    length = sum(segment.duration for segment in segments)
    return CutList(tuple(sources), length, tuple(segments), (path,))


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


def _refuse_same_file(matches: dict[str, list[Source]], path: Path) -> None:
    """Refuse two labels that lead to one file: cameras reuse names, so they may mean two."""
    places: dict[int, tuple[str, str]] = {}
    for label, found in matches.items():
        place = os.path.realpath(path.parent / label)
        other = places.setdefault(found[0].number, (label, place)) if len(found) == 1 else None
        if other and other[1] != place:
            raise VsumError(f"{path}: {other[0]} and {label} cannot both be {found[0].path}")


def _segment(table: Table, cells: dict[str, str], source: Source) -> Segment:
    def time(column: str, empty: float) -> float:
        if column not in cells:
            raise VsumError(f"has no {column}; a row is start, end and a label")
        text = table.with_point(cells[column], source.duration + 1)
        if re.fullmatch(r"\d+(?:\.\d+)?e[-+]?\d\d?", text, re.I):  # 1.2E+01, or JavaScript's 1e-7
            return float(text)
        try:
            return parse_time(text) if text else empty
        except UsageError as error:
            hint = "write seconds, such as 90.5, or 1:30.5"
            raise VsumError(f"the {column}, {cells[column]!r}, is not a time; {hint}") from error

    if not (cells.get("start") or cells.get("end")):
        raise VsumError("has neither a start nor an end")
    return checked_segment(source, time("start", 0.0), time("end", source.duration))


def _file_named(cells: dict[str, str]) -> str:
    label = cells.get("label", "")
    return cells.get("file") or (label if _is_video(Path(label)) else "")


def _is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_EXTENSIONS


def _located(name: str, path: Path, engine: Engine) -> Path:
    """Find what a label names: where it says or, if it has moved, beside the list."""
    # Unlike `Path.is_file`, this does not fail on a label that is longer than any name.
    if os.path.isfile(named := path.absolute().parent / name):  # noqa: PTH113
        return named
    if os.path.isfile(moved := path.absolute().with_name(PureWindowsPath(name).name)):  # noqa: PTH113
        engine.monitor.notice(f"{name} has moved; using {moved}")
        return moved
    raise VsumError(f"{path}: {name}: no such file; name the footage: vsum VIDEO {path.name}")


def _beside(path: Path, engine: Engine) -> Path:
    """Find the one video that the list is named after, as in `ski.csv` or `ski.mp4-llc-edl.csv`."""
    stem = re.sub("-(?:llc-edl|proj|summary)$", "", path.stem)
    folder = path.absolute().parent
    fitting = [one for one in folder.iterdir() if stem in (one.stem, one.name) and _is_video(one)]
    if len(fitting) != 1:
        raise UsageError(f"{path}: does not say which footage it cuts; run vsum VIDEO {path.name}")
    engine.monitor.notice(f"{path}: using {fitting[0].name}")
    return fitting[0]


def _sources_named(name: str, sources: Sequence[Source], path: Path) -> list[Source]:
    """Return the sources that a label names or, failing that, whose paths end most like it."""
    if not name:
        return []
    named = path.absolute().parent / name
    if exact := [source for source in sources if source.path == named]:
        return exact[:1]
    parts = PureWindowsPath(name).parts
    for depth in range(len(parts), 0, -1):
        if alike := [source for source in sources if source.path.parts[-depth:] == parts[-depth:]]:
            return alike
    return []

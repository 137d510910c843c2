"""Labels in a CSV file: start, end and score and, where several people rated, person."""

import math
from itertools import pairwise
from pathlib import Path

from vsum.base.errors import VsumError, blaming
from vsum.base.tables import Table, read_table
from vsum.base.times import format_time, parse_time
from vsum.evaluation.labels import Labels, Rating

COLUMNS = ("start", "end", "score")
SLACK = 1.0
"""Seconds by which a rounded end may pass the end of the video."""


def read_sheet(path: Path, duration: float) -> Labels:
    """Read the labels of a video that lasts `duration` seconds."""
    table = read_table(path, COLUMNS, bare=COLUMNS)
    people: dict[str, list[tuple[Rating, int]]] = {}
    for line, cells in table.rows:
        with blaming(f"{path}: line {line}", VsumError):
            rating = _rating(table, cells, duration)
        people.setdefault(cells.get("person", "").casefold(), []).append((rating, line))
    if not people:
        raise VsumError(f"{path}: has no rows of start, end and score")
    for own in people.values():
        for (one, line), (other, other_line) in pairwise(sorted(own)):
            if other.start < one.end - 0.001 and other != one:
                hint = "if two people rated it, add a column named person"
                raise VsumError(f"{path}: line {other_line} overlaps line {line}; {hint}")
    return Labels.of([[rating for rating, _ in own] for own in people.values()])


def _rating(table: Table, cells: dict[str, str], duration: float) -> Rating:
    for name in COLUMNS:
        if not cells.get(name):
            raise VsumError(f"has no {name}")
    start, end = (parse_time(table.with_point(cells[n], duration + SLACK)) for n in COLUMNS[:2])
    try:
        score = float(table.with_point(cells["score"]).replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        score = math.nan
    if not abs(score) < 1e12:
        raise VsumError(f"the score {cells['score']!r} is not a number")
    if start >= end:
        raise VsumError(f"ends at {cells['end']}, which is not after its start at {cells['start']}")
    if start >= duration or end > duration + SLACK:
        raise VsumError(f"ends at {cells['end']}, but the video ends at {format_time(duration)}")
    return Rating(start, min(end, duration), score)

"""CSV files as people and spreadsheets save them: any delimiter, a title, a decimal comma."""

import csv
import io
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path

from vsum.base.errors import VsumError
from vsum.base.stored import read_bytes

LARGEST = 16 * 2**20
DELIMITERS = ";\t|,"
"""The comma is last, since it may also be a decimal mark."""

Row = tuple[int, dict[str, str]]
"""A line number, and the cells by column."""
_Lines = list[tuple[int, list[str]]]
_TIME_LIKE = re.compile(r"[-\N{MINUS SIGN}]?[.,]?\d[\w\s:.'+-]*(?:,\d[\w\s.]*)?|")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([,. '\u2019\u00a0\u202f])\d{3}(?:\1\d{3})*([.,]\d+)?")


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    delimiter: str

    def with_point(self, cell: str, largest: float = math.inf) -> str:
        """Respell a number with a decimal point. `largest` may rule out that 1,234 is 1234."""
        grouped = _GROUPED.fullmatch(cell)
        if not grouped or (grouped[2] or "").startswith(grouped[1]):
            return cell.replace(",", ".")
        plain, decimal = cell.replace(grouped[1], "").replace(",", "."), cell.replace(",", ".")
        if grouped[2] or grouped[1] not in ",." or cell.count(grouped[1]) > 1:
            return plain
        if grouped[1] != self._decimal_mark() and abs(float(plain)) <= largest:
            raise VsumError(f"{cell} is ambiguous; write {plain} or {decimal}0")
        return decimal

    def _decimal_mark(self) -> str:
        """Go by the numbers that can be read only one way and, failing those, by the delimiter."""
        clear = re.compile(r"(?:[\d:]*:\d+|0|\d{4,})([.,])\d+|[\d.,]*\d([.,])(?:\d\d?|\d{4,})")
        found = (clear.fullmatch(cell) for _, cells in self.rows[:1000] for cell in cells.values())
        marks = {match[1] or match[2] for match in found if match}
        if len(marks) == 1:
            return marks.pop()
        has_comma = any(re.search(r"\d,\d", "|".join(cells.values())) for _, cells in self.rows)
        return "," if self.delimiter == ";" and has_comma else "."


def read_table(
    path: Path, needed: Sequence[str], *, bare: Sequence[str] = (), aliases: Mapping[str, str] = {}
) -> Table:
    """Read the rows under the header that has the `needed` columns.

    A file with no header has the columns `bare`, of which the first two are times. `aliases` maps
    other headings, in lower case, to columns.
    """
    tables = _tables(path)
    for delimiter, lines in tables.items():
        for at, (_, cells) in enumerate(lines):
            names = [aliases.get(name := _heading(cell), name) for cell in cells]
            if set(needed) <= set(names):
                body = [line for line in lines[at + 1 :] if line[1] != cells]
                return Table(_named(path, names, body, [*needed, *bare]), delimiter)
    delimiter = max(tables, key=lambda one: sum(_begins_with_times(row) for _, row in tables[one]))
    # A title has one cell. Anything else above the times is a header that we do not know.
    lines = list(dropwhile(lambda line: _is_title(line[1]), tables[delimiter]))
    if bare and lines and len(first := lines[0][1]) > 1 and any(map(_is_time, first[:2])):
        return Table(_named(path, bare, lines, ()), delimiter)
    if not any(tables.values()):
        raise VsumError(f"{path}: has no rows")
    without = f"rows of {', '.join(bare)}, or " if bare else ""
    raise VsumError(f"{path}: needs {without}a header that names the columns {', '.join(needed)}")


def _tables(path: Path) -> dict[str, _Lines]:
    data = read_bytes(path, "table", LARGEST)
    if b"\0" in data:
        raise VsumError(f"{path}: not UTF-8 text; save it as CSV UTF-8")
    text = data.decode("utf-8-sig", "surrogateescape")  # a file's name may be any bytes
    try:
        return {delimiter: list(_lines(text, delimiter)) for delimiter in DELIMITERS}
    except csv.Error as error:
        raise VsumError(f"{path}: not a CSV file: {error}") from error


def _lines(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    line = 1
    for row in reader:
        cells = [cell.strip() for cell in row]
        if any(cells) and not cells[0].startswith("# "):
            yield line, cells
        line = reader.line_num + 1


def _heading(cell: str) -> str:
    return " ".join(re.sub(r"[\W_]", " ", cell.casefold()).split())


def _is_time(cell: str) -> bool:
    return bool(cell and _TIME_LIKE.fullmatch(cell))


def _begins_with_times(cells: list[str]) -> bool:
    return len(cells) > 1 and all(map(_TIME_LIKE.fullmatch, cells[:2]))


def _is_title(cells: list[str]) -> bool:
    """A row of times with another separator, or none, is no title."""
    return not any(cells[1:]) and not re.match(r"[\W_]*\d[\d:.,hms ]*(?:[^\w\s]|\t|$)", cells[0])


def _named(path: Path, names: Sequence[str], lines: _Lines, single: Sequence[str]) -> list[Row]:
    for name in single:
        if names.count(name) > 1:
            raise VsumError(f"{path}: has two columns for {name}")
    for line, cells in lines:
        if any(cells[len(names) :]):
            hint = "put quotes around a cell that holds the separator"
            raise VsumError(f"{path}: line {line}: has more than {len(names)} columns; {hint}")
        # A quote that is never closed swallows the rows below it.
        if any(re.search(r"[\r\n]\s*[\d:.,]+\s*[,;\t|]\s*\d", cell) for cell in cells):
            raise VsumError(f"{path}: line {line}: a quote is not closed")
    return [(line, dict(zip(names, cells, strict=False))) for line, cells in lines]

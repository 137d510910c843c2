"""CSV files as people and spreadsheets save them: any delimiter, a title, a decimal comma."""

import csv
import io
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile
from pathlib import Path

from vsum.base.errors import VsumError
from vsum.base.stored import read_bytes

LARGEST = 16 * 2**20
DELIMITERS = ";\t|,"
"""The comma is last, since it may also be a decimal mark."""

Row = tuple[int, dict[str, str]]
"""A line number, and the cells by column."""
_Line = tuple[int, list[str]]
_TIME_LIKE = re.compile(r"[-\N{MINUS SIGN}]?[.,]?\d[\w\s:.'+-]*(?:,\d[\w\s.]*)?|")
_PLAINLY_DECIMAL = re.compile(r"(?:[\d:]*:\d+|0|\d{4,})([.,])\d+|[\d.,]*\d([.,])(?:\d\d?|\d{4,})")
# A number with a separator between its thousands, and perhaps decimals.
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([,. '\u2019\u00a0\u202f])\d{3}(?:\1\d{3})*([.,]\d+)?")


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    delimiter: str

    def with_point(self, cell: str, largest: float = math.inf) -> str:
        """Respell a number with a decimal point. `largest` may rule out that 1,234 is 1234."""
        grouped, decimal = _GROUPED.fullmatch(cell), cell.replace(",", ".")
        if not grouped or (grouped[2] or "").startswith(grouped[1]):
            return decimal
        plain, separator = cell.replace(grouped[1], "").replace(",", "."), grouped[1]
        if grouped[2] or separator not in ",." or cell.count(separator) > 1:
            return plain
        if separator != self._decimal_mark and abs(float(plain)) <= largest:
            raise VsumError(f"{cell} is ambiguous; write {plain} or {decimal}0")
        return decimal

    @cached_property
    def _decimal_mark(self) -> str:
        """Go by the numbers that can be read only one way and, failing those, by the delimiter."""
        cells = [cell for _, row in self.rows for cell in row.values()]
        marks = {found[1] or found[2] for found in map(_PLAINLY_DECIMAL.fullmatch, cells) if found}
        is_european = self.delimiter == ";" and re.search(r"\d,\d", "|".join(cells))
        return marks.pop() if len(marks) == 1 else "," if is_european else "."


def read_table(
    path: Path, needed: Sequence[str], *, bare: Sequence[str] = (), aliases: Mapping[str, str] = {}
) -> Table:
    """Read the rows under the header that has the `needed` columns.

    A file with no header has the columns `bare`, of which the first two are times. `aliases` maps
    other headings, in lower case, to columns.
    """
    data = read_bytes(path, "table", LARGEST)
    if b"\0" in data:
        raise VsumError(f"{path}: not UTF-8 text; save it as CSV UTF-8")
    text = data.decode("utf-8-sig", "surrogateescape")  # a file's name may be any bytes
    tables = {delimiter: list(_lines(path, text, delimiter)) for delimiter in DELIMITERS}
    for delimiter, lines in tables.items():
        for at, (_, cells) in enumerate(lines):
            headings = (" ".join(re.findall(r"[^\W_]+", cell.casefold())) for cell in cells)
            names = [aliases.get(heading, heading) for heading in headings]
            if set(needed) <= set(names):
                if twice := [name for name in (*needed, *bare) if names.count(name) > 1]:
                    raise VsumError(f"{path}: has two columns for {twice[0]}")
                body = [line for line in lines[at + 1 :] if line[1] != cells]
                return Table(_named(path, names, body), delimiter)
    delimiter = max(tables, key=lambda one: sum(_begins_with_times(row) for _, row in tables[one]))
    # A title has one cell. Anything else above the times is a header with unknown names.
    lines = list(dropwhile(lambda line: _is_title(line[1]), tables[delimiter]))
    first = lines[0][1] if lines else []
    if bare and len(first) > 1 and any(map(_TIME_LIKE.fullmatch, filter(None, first[:2]))):
        return Table(_named(path, bare, lines), delimiter)
    if not any(tables.values()):
        raise VsumError(f"{path}: has no rows")
    without = f"rows of {', '.join(bare)}, or " if bare else ""
    raise VsumError(f"{path}: needs {without}a header that names the columns {', '.join(needed)}")


def _lines(path: Path, text: str, delimiter: str) -> Iterator[_Line]:
    """Leave out empty rows and comments."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]) and not cells[0].startswith("# "):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise VsumError(f"{path}: not a CSV file: {error}") from error


def _begins_with_times(cells: list[str]) -> bool:
    return len(cells) > 1 and all(map(_TIME_LIKE.fullmatch, cells[:2]))


def _is_title(cells: list[str]) -> bool:
    """Whether it is one cell of text. One that starts with a time is a row that failed to split."""
    return not any(cells[1:]) and not re.match(r"[\W_]*\d[\d:.,hms ]*(?:[^\w\s]|\t|$)", cells[0])


def _named(path: Path, names: Sequence[str], lines: list[_Line]) -> list[Row]:
    for line, cells in lines:
        if any(cells[len(names) :]):
            hint = "put quotes around a cell that holds the separator"
            raise VsumError(f"{path}: line {line}: has more than {len(names)} columns; {hint}")
        # A quote that is never closed swallows the rows below it.
        if any(re.search(r"[\r\n]\s*[\d:.,]+\s*[,;\t|]\s*\d", cell) for cell in cells):
            raise VsumError(f"{path}: line {line}: a quote is not closed")
    return [(line, dict(zip(names, cells, strict=False))) for line, cells in lines]

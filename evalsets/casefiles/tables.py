"""Rows from a table: finding its header, and reading CSV and TSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from archlab.errors import InputError

from .columns import Columns
from .source import MOST_BYTES, Row, RowError

# How far down a header is looked for.
TOP_ROWS = 50
SEPARATORS = ",;\t|"
# A table of one column has none, so a comma in a question is only a comma.
NO_SEPARATOR = "\x1f"
SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)

Line = tuple[str, list[str]]


class Header(NamedTuple):
    """`known` counts the columns that hold a field."""

    known: int
    position: int
    names: tuple[str, ...]


class Unreadable(str):
    """Stands for a cell whose text is lost, and says why. It matters only in a column we read."""


def find_header(top: list[list[str]], columns: Columns) -> Header | None:
    """The row with a question column and the most other names that we know."""
    headers = [
        Header(len({columns.field(name) for name in row} - {None}), position, tuple(row))
        for position, row in enumerate(top)
        if columns.hold_a_question(row)
    ]
    likely = (h for h in headers if h.known > 1 or not _continues_a_table(top, h.position))
    return max(likely, key=lambda header: header.known, default=None)


def _continues_a_table(top: list[list[str]], position: int) -> bool:
    """A lone "question" under a row as full as its own is a value, such as a ticket's type."""
    return position > 0 and len(_filled(top[position - 1])) >= len(_filled(top[position])) > 1


def _filled(cells: Iterable[str]) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip()]


def no_header(top: list[list[str]], columns: Columns) -> InputError:
    names = max(map(_filled, top), key=len, default=[])
    return columns.no_question(names) if names else InputError("It is empty. Add some cases.")


def table_rows(lines: Iterable[Line], header: Header, columns: Columns) -> Iterator[Row]:
    """The rows under the header, but for empty ones and repeats of the header."""
    below = islice(lines, header.position, None)
    read = _positions_read(next(below)[0], header, columns)
    for where, cells in below:
        if "".join(cells).strip() and tuple(cells) != header.names:
            _check_cells(where, cells, header, read)
            yield Row(where, header.names, cells + [""] * (len(header.names) - len(cells)), True)


def _positions_read(where: str, header: Header, columns: Columns) -> list[int]:
    try:
        return [position for _, position in columns.layout(header.names)]
    except InputError as error:
        raise RowError(where, error) from None


def _check_cells(where: str, cells: list[str], header: Header, read: list[int]) -> None:
    # Even an empty extra cell counts: it is what a stray separator pushes off the end.
    if len(cells) > len(header.names):
        counts = f"It has {len(cells)} cells, but the header has {len(header.names)}."
        raise RowError(where, f'{counts} Put "quotes" around a cell that holds the separator.')
    for position in read:
        if position < len(cells) and isinstance(cells[position], Unreadable):
            raise RowError(where, f"The cell under {header.names[position]!r} {cells[position]}")


def csv_rows(text: str, columns: Columns) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MOST_BYTES))
    declared = SEPARATOR_LINE.match(text)
    text = text[declared.end() - 1 :] if declared else text
    tops = {mark: _top(text, mark) for mark in (declared[1] if declared else SEPARATORS)}
    headers = {mark: found for mark, top in tops.items() if (found := find_header(top, columns))}
    if not headers:
        raise no_header([row for top in tops.values() for row in top[:5]], columns)
    mark = max(headers, key=lambda mark: (headers[mark].known, len(headers[mark].names)))
    separator = mark if len(headers[mark].names) > 1 else NO_SEPARATOR
    return table_rows(_lines(text, separator), headers[mark], columns)


def _top(text: str, separator: str) -> list[list[str]]:
    start = io.StringIO(text[:1_000_000])
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows += islice(csv.reader(start, delimiter=separator, skipinitialspace=True), TOP_ROWS)
    return rows


def _lines(text: str, separator: str) -> Iterator[Line]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    row, where = 1, "row 1"
    try:
        for cells in reader:
            yield where, cells
            row, line = row + 1, reader.line_num + 1
            where = f"row {row}" if row == line else f"row {row} (line {line})"
    except csv.Error:
        fix = 'Put quotes around the whole cell, and write each quote inside it as "".'
        raise RowError(where, f"A quote is not closed where its cell ends. {fix}") from None

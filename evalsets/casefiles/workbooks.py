"""Rows from an Excel workbook, with each cell as near as may be to the text that was typed."""

import datetime
import re
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, closing
from decimal import ROUND_HALF_UP, Decimal
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from archlab.errors import InputError, describe

from .columns import Columns, fold
from .source import Row, check_size
from .tables import TOP_ROWS, Header, Unreadable, find_header, no_header, table_rows

EXCEL_ROWS = 1_048_576
EXCEL_DIGITS = 15
NO_RESULT = Unreadable("is a formula with no stored result. Open the file in Excel and save it.")
# Colours, locales, padding and quoting, around what a number format shows.
DECORATION = re.compile(r'\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|["\\]')
PLAIN_FORMAT = re.compile(r"([^#0?@]*)([#0,]*[#0])(?:\.(0*)(#*))?([^#0?]*)")


def workbook_rows(path: Path, columns: Columns) -> list[Row]:
    try:
        with ZipFile(path) as archive:
            check_size(sum(member.file_size for member in archive.infolist()))
            sheets = (name for name in archive.namelist() if name.startswith("xl/worksheets/"))
            has_merges = any(b"mergeCell " in archive.read(name) for name in sheets)
        with warnings.catch_warnings(action="ignore"), ExitStack() as opened:
            return _read(path, columns, opened, has_merges)
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error type of its own for a damaged file
        fix = "Save it from Excel as .xlsx, without a password."
        raise InputError(f"Cannot read it as a workbook ({describe(error)}). {fix}") from error


def _read(path: Path, columns: Columns, opened: ExitStack, has_merges: bool) -> list[Row]:
    @cache
    def book(results: bool) -> Any:
        # The quick, read-only mode does not see which cells are merged.
        workbook = load_workbook(
            path, read_only=not has_merges, data_only=results, keep_links=False
        )
        return opened.enter_context(closing(workbook))

    title, header = _case_sheet(book(False), columns)
    width = len(header.names)
    table = [[_text(cell) for cell in row] for row in _cells(book(False)[title], width)]
    # A formula and its stored result cannot be had in one pass.
    if any(text is NO_RESULT for row in table for text in row):
        for row, results in zip(table, _cells(book(True)[title], width), strict=True):
            row[:] = map(_result, row, results)
    for merged in book(False)[title].merged_cells.ranges if has_merges else ():
        if merged.min_row > header.position + 1 and merged.min_col <= width:
            for row in table[merged.min_row : merged.max_row]:
                row[merged.min_col - 1] = table[merged.min_row - 1][merged.min_col - 1]
    lines = ((f"sheet {title!r}, row {number}", row) for number, row in enumerate(table, 1))
    return list(table_rows(lines, header, columns))


def _case_sheet(book: Any, columns: Columns) -> tuple[str, Header]:
    """The visible sheet with a question column; of several, the one named `cases`."""
    tops = {sheet.title: _top(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"}
    found = [(title, h) for title, top in tops.items() if (h := find_header(top, columns))]
    found = [(title, h) for title, h in found if fold(title) == "cases"] or found
    if not found:
        raise no_header([row for top in tops.values() for row in top], columns)
    if len(found) > 1:
        titles = " and ".join(repr(title) for title, _ in found)
        raise InputError(f"The sheets {titles} have questions. Name the one to read `cases`.")
    return found[0]


def _top(sheet: Any) -> list[list[str]]:
    return [[_text(cell) for cell in row] for row in islice(_cells(sheet, None), TOP_ROWS)]


def _cells(sheet: Any, width: int | None) -> Iterator[Any]:
    if sheet.parent.read_only:
        sheet.reset_dimensions()  # Many writers state a wrong size, which would cut it short.
    return islice(sheet.iter_rows(max_col=width), EXCEL_ROWS)


def _result(text: str, cell: Any) -> str:
    stored = cell.value is not None or cell.data_type == "str"
    return _text(cell) if text is NO_RESULT and stored else text


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "f":
        return NO_RESULT
    if cell.data_type == "e":
        return Unreadable(f"shows the error {value}. Correct it, or empty it.")
    if isinstance(value, str):
        return unescape(value)
    if isinstance(value, bool):
        return str(value).upper()
    return _number(value, cell.number_format) if isinstance(value, int | float) else _moment(value)


def _moment(value: datetime.date | datetime.time | datetime.timedelta) -> str:
    """In ISO form: a workbook keeps neither how a date was typed nor the reader's locale."""
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value).removesuffix(" 00:00:00").removesuffix(":00")


def _number(value: float, number_format: str) -> str:
    if abs(value) >= 10**EXCEL_DIGITS:
        return Unreadable("has more digits than Excel keeps. Format it as text and type it again.")
    number = Decimal(f"{value:.{EXCEL_DIGITS}g}")
    shown = DECORATION.sub(r"\1", number_format.split(";")[0])
    if "%" in shown:  # Excel itself picks 0.00% for a typed 12.5%, so those zeros mean nothing.
        return f"{(number * 100).normalize():f}%"
    if not (parts := PLAIN_FORMAT.fullmatch(shown)):
        return f"{number:f}"
    before, whole, places, optional_places, after = parts.groups("")
    digits = _digits(abs(number), whole, len(places), len(places + optional_places))
    return f"{'-' if number < 0 else ''}{before.lstrip()}{digits}{after.rstrip()}"


def _digits(number: Decimal, whole: str, fewest_places: int, most_places: int) -> str:
    rounded = number.scaleb(most_places).to_integral_value(ROUND_HALF_UP).scaleb(-most_places)
    integer, _, fraction = format(rounded, ",f" if "," in whole else "f").partition(".")
    fraction = fraction.rstrip("0").ljust(fewest_places, "0")
    return f"{integer.zfill(whole.count('0'))}.{fraction}".removesuffix(".")

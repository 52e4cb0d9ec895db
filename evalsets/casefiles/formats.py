"""A case file of any format as rows."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from archlab.errors import InputError, unknown

from ..documents import read_data
from .columns import Columns
from .objects import json_rows, yaml_rows
from .source import MOST_CASES, Row, check_count, check_size
from .tables import csv_rows

TEXT_READERS = {
    ".jsonl": json_rows,
    ".ndjson": json_rows,
    ".json": json_rows,
    ".csv": csv_rows,
    ".tsv": csv_rows,
    ".txt": csv_rows,
}
YAML = (".yaml", ".yml")
WORKBOOKS = (".xlsx", ".xlsm")


def read_rows(path: Path, columns: Columns) -> list[Row]:
    """All rows at once, so that a file past a limit is refused before any case is built."""
    check_size(path.stat().st_size if path.is_file() else 0)
    rows = list(islice(_rows(path, columns), MOST_CASES + 1))
    check_count(len(rows))
    if not rows:
        raise InputError("It holds no cases. Add at least one question.")
    return rows


def _rows(path: Path, columns: Columns) -> Iterable[Row]:
    suffix = path.suffix.lower()
    if suffix in TEXT_READERS:
        return TEXT_READERS[suffix](read_data(path), columns)
    if suffix in YAML:
        return yaml_rows(path, columns)
    if suffix in WORKBOOKS:
        from .workbooks import workbook_rows

        return workbook_rows(path, columns)
    raise unknown("kind of case file", suffix, [*TEXT_READERS, *YAML, *WORKBOOKS])

"""Rows from JSON, JSON Lines and YAML."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from archlab.errors import InputError
from archlab.records import Json

from ..documents import read_data, read_yaml
from ..yaml_loader import TAG, StrictLoader
from .columns import Columns, fold
from .source import Row, RowError, TypedNumber, check_count

# Where a file that is one object keeps its cases.
WRAPPERS = {"cases", "testcases", "tests", "goldens", "examples", "samples", "data", "questions"}
FLOAT_LOSES_TEXT = re.compile(
    r"(\d\.(\d*0|\d{14,}|0{4}\d+)?|(?<!\w)\.\d+|\d[eE][-+]?\d+) *([,\]}#]|$)", re.M
)
GAP = re.compile(r"(?:\s+|(?://|#).*|,(?=\s*\n))*+")


def without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    record = dict(pairs)
    if len(record) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"{key!r} is there twice")
    return record


# NaN is how pandas writes an empty cell.
DECODER = json.JSONDecoder(
    object_pairs_hook=without_repeats,
    parse_float=TypedNumber,
    parse_constant=lambda name: None if name == "NaN" else name,
)


class _AsTyped(StrictLoader):
    """Keeps the text of each number that has a fraction."""


_AsTyped.add_constructor(TAG + "float", lambda _, node: _typed(node.value))


def _typed(text: str) -> object:
    try:
        return TypedNumber(text)
    except ValueError:
        return text


def json_rows(text: str, columns: Columns) -> Iterator[Row]:
    """One value or many, however they are spread over lines."""
    check_count(text.count("\n{"))
    line, start, end = 1, 0, 0
    while (gap := GAP.match(text, end)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        value, end = _decode(text, start, line)
        yield from _rows(value, f"line {line}", columns)


def yaml_rows(path: Path, columns: Columns) -> Iterator[Row]:
    document = read_yaml(path)
    # Only a file that read_yaml has found sound and bounded gets this far.
    if FLOAT_LOSES_TEXT.search(text := read_data(path)):
        document = yaml.load(text, _AsTyped)
    return iter(()) if document is None else _rows(document, "case 1", columns)


def _decode(text: str, start: int, line: int) -> tuple[Any, int]:
    try:
        return DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        problem = f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
    except (ValueError, RecursionError) as error:
        problem = str(error)
    fix = "Check its keys, quotes, commas and brackets."
    raise RowError(f"line {line}", f"The JSON that starts here is not valid: {problem}. {fix}")


def _rows(value: Any, where: str, columns: Columns) -> Iterator[Row]:
    cases = _unwrapped(value, columns) if isinstance(value, dict) else value
    if not isinstance(cases, list) or is_chat(cases):
        yield _row(cases, where, columns)
        return
    check_count(len(cases))
    for number, case in enumerate(cases, 1):
        yield _row(case, f"case {number}", columns)


def _unwrapped(record: Json, columns: Columns) -> Any:
    if "question" in record or "turns" in record:
        return record
    lists = [k for k, v in record.items() if isinstance(v, list) and fold(str(k)) in WRAPPERS]
    others = [str(key) for key in record if key not in lists]
    return record[lists[0]] if len(lists) == 1 and not columns.hold_a_question(others) else record


def _row(value: Any, where: str, columns: Columns) -> Row:
    try:
        return record_row(value, where, columns)
    except InputError as error:
        raise RowError(where, error) from None


def record_row(value: Any, where: str, columns: Columns) -> Row:
    """A case or a turn, given as an object, a bare question or a list of chat messages."""
    if isinstance(value, str) or is_chat(value):
        return Row(where, (columns.chosen.get("question", "question"),), [value])
    if not isinstance(value, dict):
        raise InputError(f"Expected an object with a `question`, not {str(value)[:40]!r}.")
    if isinstance(value.get("vars"), dict):  # promptfoo
        value = value["vars"] | value
    if columns.chosen:
        value = value | _nested(value, columns)
    return Row(where, tuple(map(str, value)), list(value.values()))


def _nested(record: Json, columns: Columns) -> Json:
    """The values that the user has mapped by a path, such as `inputs.question`."""
    found = {}
    for path in columns.chosen.values():
        value: Any = record
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        if value is not None:
            found[path] = value
    return found


def is_chat(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, dict) and "role" in first and "content" in first

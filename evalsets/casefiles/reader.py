"""Reading a case file, and tying its names to the assistant's tools and domains."""

import gc
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from archlab.errors import InputError
from archlab.records import digest

from ..assistant import Assistant
from ..cases import Case
from ..matching import plain
from ..validation import validate
from .columns import Columns
from .formats import read_rows
from .labels import Labels
from .rows import case_fields
from .source import Row, RowError


def read_cases(
    path: Path, assistant: Assistant, columns: Mapping[str, str] | None = None
) -> list[Case]:
    """The cases in a file of any format. `columns` maps our field names to the file's own."""
    try:
        fields = Columns(columns)
        with _collector_paused():
            cases = list(_cases(read_rows(path, fields), fields, Labels(assistant)))
        fields.check_all_seen()
    except InputError as error:
        raise InputError(_in_file(path, error)) from None
    return cases


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Looking for cycles among cases, which have none, takes over half the time of a large file."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _in_file(path: Path, error: InputError) -> str:
    message = " ".join(str(error).splitlines())
    if isinstance(error, RowError):
        return f"{path}, {message}"
    return message if str(path) in message else f"{path}: {message}"


def _cases(rows: list[Row], columns: Columns, labels: Labels) -> Iterator[Case]:
    places: dict[str, str] = {}
    repeats: Counter[str] = Counter()
    for row in rows:
        case = _case(row, columns, labels, repeats)
        if case.id in places:
            used = f"The id {case.id!r} is also that of {places[case.id]}."
            raise RowError(row.where, f"{used} Give each case an id of its own.")
        places[case.id] = row.where
        yield case


def _case(row: Row, columns: Columns, labels: Labels, repeats: Counter[str]) -> Case:
    try:
        fields = case_fields(row, columns)
        for turn in fields["turns"]:
            labels.resolve(turn)
        if "id" not in fields:
            fields["id"] = _stable_id([turn["question"] for turn in fields["turns"]], repeats)
        return validate(Case, fields, "")
    except InputError as error:
        raise RowError(row.where, error) from None


def _stable_id(questions: list[str], repeats: Counter[str]) -> str:
    """From the questions alone, so that it outlasts new labels, new rows and a new order."""
    stem = f"q-{digest(ascii([plain(question) for question in questions]))[:8]}"
    repeats[stem] += 1
    return stem if repeats[stem] == 1 else f"{stem}-{repeats[stem]}"

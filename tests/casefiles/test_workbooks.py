import datetime
import io
import re
from zipfile import ZipFile

import openpyxl
import pytest

from archlab.errors import InputError
from archlab.evalsets import (
    load_evalset,
)
from casefiles.samples import read, workbook


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        ("007", None, "007"),
        (7, "000", "007"),
        (1.5, "0.00", "1.50"),
        (0.1 + 0.2, None, "0.3"),
        (1200, None, "1200"),
        (0.125, "0.00%", "12.5%"),
        (-1200.5, '"$"#,##0.00_);[Red]("$"#,##0.00)', "-$1,200.50"),
        (5, "#,##0.00\\ [$€-407]", "5.00 €"),
        (True, None, "TRUE"),
        (datetime.date(2024, 3, 5), None, "2024-03-05"),
        (datetime.time(14, 0), None, "14:00"),
    ],
)
def test_workbook_cells(value, number_format, text):
    rows = [["question", "answer", "notes"], ["Q", value, "=1+1"]]
    content = workbook(number_format, notes=[["About"]], data=rows)
    assert read(content, "cases.XLSX")[0].turns[0].answer == text


def test_a_formula_gives_its_stored_result():
    unsaved = ZipFile(io.BytesIO(workbook(cases=[["question", "answer"], ["Q", "=1+1"]])))
    with ZipFile(data := io.BytesIO(), "w") as saved:
        for name in unsaved.namelist():
            saved.writestr(name, re.sub(rb"</f><v(></v| ?/)>", b"</f><v>2</v>", unsaved.read(name)))
    assert read(data.getvalue(), "cases.xlsx")[0].turns[0].answer == "2"


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ({"a": [["question", "answer"], ["Q", "=1+1"]]}, "'a', row 2: .* no stored result"),
        ({"a": [["question", "answer"], ["Q", "#REF!"]]}, "row 2: .* error #REF!"),
        ({"a": [["question"], ["Q"]], "b": [["input"], ["Q"]]}, "Name the one to read"),
    ],
)
def test_workbook_refusals(sheets, message):
    with pytest.raises(InputError, match=message):
        read(workbook(**sheets), "cases.xlsx")


def test_a_cell_merged_over_several_rows_holds_for_each(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["Cases"],
        ["question", "expected_tools"],
        ["One?", "get_ticket"],
        ["Two?"],
        ["Three?"],
    ):
        book.active.append(row)
    book.active.merge_cells("A1:B1")
    book.active.merge_cells("B3:B4")
    book.save(tmp_path / "merged.xlsx")
    cases = load_evalset("support", tmp_path / "merged.xlsx").cases
    assert [case.turns[0].calls and case.turns[0].calls[0].tool for case in cases] == [
        "get_ticket",
        "get_ticket",
        None,
    ]

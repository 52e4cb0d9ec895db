"""A small assistant, and case files of each format for it."""

import csv
import io
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import openpyxl

from archlab.evalsets import (
    Assistant,
    Domain,
    Tool,
    read_cases,
)


def tool(label, *parameters):
    properties = {name: {"type": "string"} for name in parameters}
    return Tool(label.replace(".", "_").replace(" ", "_"), label, "", {"properties": properties})


def assistant(**domains):
    listed = (Domain(name.lower(), name, "", "", "", "", t) for name, t in domains.items())
    return Assistant("shop", "", (), tuple(listed))


SHOP = assistant(
    Orders=(tool("track", "code"), tool("Get order"), tool("Orders.find", "order")),
    Books=(tool("Books.find", "title"),),
)


def read(content, name="cases.csv", columns=None, using=SHOP):
    with TemporaryDirectory() as folder:
        path = Path(folder) / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_cases(path, using, columns)


def turn(**record):
    return read(json.dumps({"question": "Q"} | record), "cases.jsonl")[0].turns[-1]


def table(*rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def workbook(number_format=None, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        if number_format:
            sheet["B2"].number_format = number_format
    book.save(data := io.BytesIO())
    return data.getvalue()


def wordings(turn):
    return [fact.any_of for fact in turn.facts]

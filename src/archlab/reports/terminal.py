"""Printing to a terminal of 100 columns."""

from collections.abc import Iterable, Mapping
from itertools import zip_longest
from textwrap import fill

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from .contents import comparison_tables
from .formats import plain
from .notes import headline, notes, provenance
from .run import Run
from .table import Table

WIDTH = 100
STYLES = {"FAIL": "bold red", "pass": "green"}


def console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, width=WIDTH, markup=False, emoji=False, highlight=False)


def print_run(run: Run, mix: Mapping[str, float] | None = None) -> None:
    out = console()
    out.print(plain(headline(run)), style="bold")
    out.print(_wrapped(provenance(run)))
    for table in comparison_tables(run, mix).values():
        print_table(table)
    print_lines(notes(run), "Notes")
    print_lines(run.verdict.sentences, "Verdict")


def print_table(table: Table) -> None:
    if not table.rows:
        return
    out = console()
    out.print(f"\n{plain(table.title)}", style="bold")
    out.print(_grid(table))
    if table.footnote:
        out.print(_wrapped(table.footnote), style="dim")


def print_trace(lines: Iterable[tuple[str, str]]) -> None:
    out = console()
    for style, line in lines:
        text = f"\n{_wrapped(line)}" if style == "bold" else _wrapped(line, "  ", "      ")
        out.print(text, style=style, soft_wrap=True)


def print_lines(lines: Iterable[str], title: str) -> None:
    if items := [_wrapped(line, "- ", "  ") for line in lines]:
        console().print(f"\n{title}", style="bold")
        console().print("\n".join(items), soft_wrap=True)


def _grid(table: Table) -> RichTable:
    gap = 1 if table.prose or _width_with_gaps(table) <= WIDTH else 0
    grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, gap))
    for index, column in enumerate(map(plain, table.columns)):
        if index == 0 or table.prose:
            grid.add_column(Text(column), overflow="fold")
        else:
            # Two lines keep the columns as narrow as their figures.
            heading = Text(column.replace(" ", "\n", 1))
            grid.add_column(heading, justify="right", overflow="fold", no_wrap=True)
    indent = " " if any(len(row) == 1 for row in table.rows) else ""
    for label, *cells in table.rows:
        first = Text(indent + plain(label)) if cells else Text(plain(label), "bold")
        grid.add_row(first, *(Text(plain(cell), STYLES.get(cell, "")) for cell in cells))
    return grid


def _width_with_gaps(table: Table) -> int:
    headings = [max(column.split(" ", 1), key=len) for column in table.columns]
    return sum(
        max(map(len, cells)) + 2 for cells in zip_longest(headings, *table.rows, fillvalue="")
    )


def _wrapped(line: str, first: str = "", later: str = "") -> str:
    return fill(
        plain(line), WIDTH, initial_indent=first, subsequent_indent=later, break_on_hyphens=False
    )

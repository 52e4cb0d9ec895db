"""Printing to a terminal of 100 columns."""

from collections.abc import Iterable, Mapping
from itertools import zip_longest
from textwrap import fill

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from .export import comparison_tables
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
    for table in comparison_tables(run, mix):
        print_table(table)
    print_lines(notes(run), "Notes")
    print_lines(run.verdict.sentences, "Verdict")


def print_table(table: Table) -> None:
    if not table.rows:
        return
    headings = [max(column.split(" ", 1), key=len) for column in table.columns]
    columns = zip_longest(headings, *table.rows, fillvalue="")
    roomy = table.prose or sum(max(map(len, cells)) + 2 for cells in columns) <= WIDTH
    grid = RichTable(
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        padding=(0, 0, 0, roomy),
    )
    for index, column in enumerate(table.columns):
        figures = index > 0 and not table.prose
        # One word a line keeps the columns as narrow as their figures.
        heading = plain(column).replace(" ", "\n", figures)
        grid.add_column(
            Text(heading), justify="right" if figures else "left", overflow="fold", no_wrap=figures
        )
    grouped = any(len(row) == 1 for row in table.rows)
    for row in table.rows:
        if len(row) == 1:
            grid.add_row(Text(plain(row[0]), "bold"))
        else:
            grid.add_row(
                Text(" " * grouped + plain(row[0])),
                *(Text(plain(c), STYLES.get(c, "")) for c in row[1:]),
            )
    out = console()
    out.print(f"\n{plain(table.title)}", style="bold")
    out.print(grid)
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


def _wrapped(line: str, first: str = "", later: str = "") -> str:
    return fill(
        plain(line), WIDTH, initial_indent=first, subsequent_indent=later, break_on_hyphens=False
    )

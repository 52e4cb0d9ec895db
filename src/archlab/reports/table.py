"""A table of text, which the terminal, Markdown and the HTML report each show in their way."""

from collections.abc import Sequence
from dataclasses import dataclass

from .formats import markdown


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[str]
    # A row with one cell is a heading.
    rows: list[list[str]]
    footnote: str = ""
    # Its cells are words that wrap, not figures that line up.
    prose: bool = False

    def as_markdown(self) -> str:
        def line(cells: Sequence[str]) -> str:
            return "| " + " | ".join([*cells, *[""] * (len(self.columns) - len(cells))]) + " |"

        rows = [
            [f"**{markdown(row[0])}**"] if len(row) == 1 else [*map(markdown, row)]
            for row in self.rows
        ]
        rule = [":--", *[":--" if self.prose else "--:"] * (len(self.columns) - 1)]
        lines = [
            f"### {markdown(self.title)}",
            "",
            *map(line, [[*map(markdown, self.columns)], rule, *rows]),
        ]
        return "\n".join([*lines, "", markdown(self.footnote)]).strip() + "\n"

"""A run as Markdown and as CSV files."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from . import evidence
from .contents import comparison_tables
from .formats import markdown
from .notes import headline, notes, provenance
from .run import FRAMES, Run

TEXT_COLUMNS = ["question", "answer", "text", "arguments", "result", "faults", "fact", "reason"]
# Spreadsheets run a cell that starts like this.
FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@]")


def as_markdown(run: Run, mix: Mapping[str, float] | None = None, with_text: bool = True) -> str:
    parts = [f"## {markdown(headline(run))}", markdown(str(run.verdict)), markdown(provenance(run))]
    tables = [*comparison_tables(run, mix, with_text).values(), evidence.agents(run)]
    parts += (table.as_markdown() for table in tables)
    parts.append("\n".join(f"- {markdown(note)}" for note in notes(run, with_text)))
    return "\n\n".join(part.strip() for part in parts if part) + "\n"


def as_csv_files(run: Run, with_text: bool = True) -> Iterator[tuple[str, bytes]]:
    for name in FRAMES:
        frame = getattr(run, name).drop(columns=[] if with_text else TEXT_COLUMNS, errors="ignore")
        if not with_text and "case" in frame:
            frame["case"] = frame["case"].map(run.numbered)
        safe = frame.astype(object).map(_as_text).rename(columns=_as_text)
        # The byte-order mark tells Excel that the file is UTF-8.
        yield f"{name}.csv", safe.to_csv(index=False).encode("utf-8-sig")


def _as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell

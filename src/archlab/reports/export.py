"""A run's tables, gathered for the terminal and written as Markdown and CSV."""

from collections.abc import Iterator, Mapping
from typing import Any

from . import evidence, tables
from .formats import markdown
from .notes import headline, notes, provenance
from .run import FRAMES, Run
from .study import study_tables
from .table import Table

TEXT_COLUMNS = ["question", "answer", "text", "arguments", "result", "faults", "fact", "reason"]
# Spreadsheets run a cell that starts with one of these.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def comparison_tables(
    run: Run, mix: Mapping[str, float] | None = None, with_text: bool = True
) -> list[Table]:
    every = [
        tables.overall(run),
        *([] if run.plan.paired else [tables.by_shape(run)]),
        *([evidence.mix(run, mix)] if mix else []),
        tables.coordination(run),
        evidence.teams(run),
        *(study_tables(run, with_text) if run.plan.paired else []),
        evidence.reliability(run),
        evidence.findings(run, with_text),
        evidence.against_baseline(run),
    ]
    return [table for table in every if table.rows]


def as_markdown(run: Run, mix: Mapping[str, float] | None = None, with_text: bool = True) -> str:
    parts = [f"## {markdown(headline(run))}", markdown(str(run.verdict)), markdown(provenance(run))]
    parts += (
        table.as_markdown()
        for table in [*comparison_tables(run, mix, with_text), evidence.agents(run)]
    )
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
    is_formula = isinstance(cell, str) and (
        cell.startswith(FORMULA_STARTS) or cell.lstrip().startswith(FORMULA_STARTS)
    )
    return f"'{cell}" if is_formula else cell

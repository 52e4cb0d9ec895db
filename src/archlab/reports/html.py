"""The report as one HTML file."""

from collections.abc import Mapping
from html import escape
from pathlib import Path

from .export import as_markdown
from .run import Run


def as_html(run: Run, mix: Mapping[str, float] | None = None, with_text: bool = True) -> str:
    return (
        f"<!doctype html><meta charset=utf-8><pre>{escape(as_markdown(run, mix, with_text))}</pre>"
    )


def write_report(run: Run, path: Path) -> None:
    path.write_text(as_html(run), encoding="utf-8")

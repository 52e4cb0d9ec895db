"""The report as one HTML file that works offline."""

from collections.abc import Mapping
from pathlib import Path

from .run import Run


def as_html(run: Run, mix: Mapping[str, float] | None = None, with_text: bool = True) -> str:
    """Without text, nothing that was said in a conversation is in it, and cases are numbered."""
    # Imported here, so that commands which write no report do not load Jinja.
    from .page.render import render

    return render(run, mix, with_text)


def write_report(run: Run, path: Path) -> None:
    path.write_bytes(as_html(run).encode())

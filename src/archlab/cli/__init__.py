"""The `archlab` command. Commands import what they need when they run, so that help is quick."""

import gc
import signal
import sys
from typing import Annotated

import typer

from archlab.errors import InputError

from . import authoring, reading, running

app = typer.Typer(
    help="Find out, with evidence, whether to split an assistant into several agents, and how.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    *(running.compare, running.resume, running.sweep, running.study),
    *(reading.gate, reading.report, reading.show, reading.diff),
    *(authoring.init, authoring.check, authoring.label, authoring.casework),
):
    app.command()(command)
app.command("import")(authoring.import_)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"archlab {version('archlab')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    _tune_process()
    try:
        app(prog_name="archlab")
    except InputError as error:
        from archlab.reports.formats import plain

        print(f"Error: {plain(str(error))}", file=sys.stderr)
        sys.exit(2)


def _tune_process() -> None:
    """Settings for a process of our own, which the Python API must not impose on a user's."""
    gc.set_threshold(50_000, 20, 100)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # A terminal that cannot show a character must not cost the user the table.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]

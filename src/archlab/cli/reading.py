"""The commands that read stored runs."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Exit, Option

from . import options


def gate(
    run: options.RunPath,
    arch: Annotated[str, Option(metavar="A,B", help="The arms to hold to the line.")] = "all",
    max_coordination: Annotated[
        float, Option(metavar="SHARE", help="The line for an arm's median ratio.")
    ] = 0.30,
    ratio: Annotated[
        Literal["coordination", "transcript"], Option(help="The ratio to hold.")
    ] = "coordination",
    junit: Annotated[Path | None, Option(metavar="FILE", help="Also write JUnit XML.")] = None,
) -> None:
    """Exit 1 if an arm is over the line, and 2 if the run cannot tell."""
    from archlab import api
    from archlab.reports import gate as forms
    from archlab.reports.formats import plain
    from archlab.reports.notes import headline, provenance

    from .output import add_to_github_summary, write_file

    loaded = api.load(run)
    result = api.gate(loaded, arch, max_coordination, ratio)
    caption = f"{headline(loaded)}. {provenance(loaded)}"
    print(f"{plain(caption)}\n{result}")
    add_to_github_summary(forms.as_markdown(result.checks, caption))
    if junit:
        write_file(junit, forms.as_junit(result.checks, caption))
    raise Exit(result.exit_code)


def report(
    run: options.RunPath, cases: options.Cases = None, as_json: options.AsJson = False
) -> None:
    """Score a run again from its records."""
    from archlab import api

    from .output import show_run

    show_run(api.load(run, cases), as_json)

"""The commands that read stored runs."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, BadParameter, Exit, Option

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
    min_pass_rate: Annotated[
        float | None, Option(metavar="SHARE", help="The lowest pass rate.")
    ] = None,
    max_capped: Annotated[
        float | None, Option(metavar="SHARE", help="The highest share of capped attempts.")
    ] = None,
    max_cost: Annotated[
        float | None, Option(metavar="USD", help="The highest cost per case.")
    ] = None,
    against: Annotated[
        Path | None, Option(metavar="RUN", help="Fail on a regression from this run.")
    ] = None,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Also write JUnit XML.")] = None,
) -> None:
    """Hold a run's arms to the coordination line, for CI.

    Exits 1 if an arm fails a check, and 2 if the run cannot tell. A SHARE is from 0 to 1.
    """
    from archlab import api
    from archlab.reports.formats import plain
    from archlab.reports.gate import as_junit, as_markdown
    from archlab.reports.notes import headline, provenance

    from .output import add_to_github_summary, write_file

    loaded = api.load(run)
    result = api.gate(
        loaded,
        arch,
        max_coordination,
        ratio,
        min_pass_rate=min_pass_rate,
        max_capped=max_capped,
        max_cost=max_cost,
        against=against,
    )
    caption = f"{headline(loaded)}. {provenance(loaded)}"
    print(f"{plain(caption)}\n{result}")
    add_to_github_summary(as_markdown(result.checks, caption))
    if junit:
        write_file(junit, as_junit(result.checks, caption))
    raise Exit(result.exit_code)


def report(
    run: options.RunPath,
    cases: Annotated[
        Path | None, Option(metavar="FILE", help="Score against these corrected labels.")
    ] = None,
    baseline: Annotated[
        str | None, Option(metavar="ARM", help="The arm to compare with. [default: the run's own]")
    ] = None,
    mix: Annotated[
        str | None,
        Option(metavar="TAG=N,TAG=N", help="Also show the figures for your own mix of requests."),
    ] = None,
    judge: options.Judge = None,
    judge_base_url: Annotated[
        str | None,
        Option("--judge-base-url", "--base-url", metavar="URL", help="The judge's address."),
    ] = None,
    budget: options.BudgetAsBefore = None,
    regrade: Annotated[bool, Option("--regrade", help="Run the eval set's scorer again.")] = False,
    html: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write the report here. [default: RUN/report.html]"),
    ] = None,
    markdown: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the tables as Markdown.")
    ] = None,
    csv: Annotated[
        Path | None, Option(metavar="DIR", help="Also write every table of records as CSV.")
    ] = None,
    no_text: Annotated[
        bool, Option("--no-text", help="Leave all conversation text out of those files.")
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    """Score a run again from its records, and write its report."""
    from archlab import api
    from archlab.reports.export import as_csv_files, as_markdown
    from archlab.reports.html import as_html

    from .output import show_run, watching, write_file

    weights, loaded = _weights(mix), api.load(run, cases, baseline)
    if judge or regrade or (cases and loaded.folder.labels.has_scorer):
        with watching(as_json) as watcher:
            api.regrade(
                run,
                cases=cases,
                judge=judge,
                judge_base_url=judge_base_url,
                budget=budget,
                watcher=watcher,
            )
        loaded = api.load(run, cases, baseline)
    write_file(html or run / "report.html", as_html(loaded, weights, not no_text).encode())
    if markdown:
        write_file(markdown, as_markdown(loaded, weights, not no_text).encode())
    if csv:
        for name, content in as_csv_files(loaded, not no_text):
            write_file(csv / name, content)
    show_run(loaded, as_json, weights)


def show(
    run: options.RunPath,
    case: Annotated[str, Argument(metavar="CASE", help="The case's id.")],
    arch: Annotated[str, Option(metavar="A,B", help="The arms to show.")] = "all",
    full: Annotated[bool, Option("--full", help="Do not shorten long texts.")] = False,
) -> None:
    """Print what each arm did on one case."""
    from archlab import api
    from archlab.reports.notes import provenance
    from archlab.reports.terminal import print_trace
    from archlab.reports.trace import case_lines

    loaded = api.load(run)
    lines = list(case_lines(loaded, case, loaded.arms_named(api.split_names(arch)), full))
    print_trace(
        [("dim", provenance(loaded)), *(lines or [("", "No attempt at this case has finished.")])]
    )


def diff(
    before: Annotated[Path, Argument(metavar="BEFORE", help="The earlier run.")],
    after: Annotated[Path, Argument(metavar="AFTER", help="The later run.")],
    as_json: options.AsJson = False,
) -> None:
    """Compare two runs, and list the cases that changed."""
    from archlab import api

    from .output import show_tables

    show_tables(api.diff(before, after), as_json)


def _weights(mix: str | None) -> dict[str, float]:
    try:
        pairs = (part.rsplit("=", 1) for part in (mix or "").split(",") if part.strip())
        return {tag.strip(): float(weight.strip().rstrip("%")) for tag, weight in pairs}
    except ValueError:
        raise BadParameter("Write it as one-shot=70,multi-domain=30.", param_hint="--mix") from None

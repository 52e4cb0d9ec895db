"""What `archlab check` found, for the terminal."""

from archlab.evalsets import CheckReport

from .formats import counted, number, plain
from .table import Table
from .terminal import console, print_lines, print_table


def print_checkup(report: CheckReport) -> None:
    sizes = (
        counted(len(report.domains), "domain"),
        counted(report.tools, "tool"),
        counted(report.cases, "case"),
    )
    console().print(plain(f"{report.name}: {', '.join(sizes)}"), style="bold")
    rows = [
        [d.domain, *map(number, (d.tools, d.instruction_tokens, d.tool_tokens, d.tokens))]
        for d in report.domains
    ]
    columns = ["domain", "tools", "instruction tokens", "schema tokens", "in all"]
    footnote = f"Estimated from length. Shared by all domains: {report.shared_tokens:,} tokens."
    print_table(Table("Context of each domain", columns, rows, footnote))
    lines = [f"{found.level}: {found.place}: {found.message}" for found in report.findings]
    print_lines(lines or ["Nothing to mend."], "Findings")

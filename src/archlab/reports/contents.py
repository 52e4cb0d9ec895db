"""The tables of a comparison, in the order in which every kind of report has them."""

from collections.abc import Mapping

from . import evidence, tables
from .differences import against_baseline
from .run import Run
from .study import study_tables
from .table import Table


def comparison_tables(
    run: Run, mix: Mapping[str, float] | None = None, with_text: bool = True
) -> dict[str, Table]:
    """By name, without those that have no rows."""
    every = {
        "overall": tables.overall(run),
        "shapes": None if run.plan.paired else tables.by_shape(run),
        "mix": evidence.mix(run, mix) if mix else None,
        "coordination": tables.coordination(run),
        "teams": evidence.teams(run),
        **(study_tables(run, with_text) if run.plan.paired else {}),
        "reliability": evidence.reliability(run),
        "findings": evidence.findings(run, with_text),
        "differences": against_baseline(run),
    }
    return {name: table for name, table in every.items() if table and table.rows}

"""The table of paired differences."""

from collections.abc import Callable, Mapping

from archlab.metrics import TESTED, Comparison, Difference

from .formats import UNKNOWN, points, times
from .run import Run
from .table import Table

OF_A_FLOOR = ("cost", "cached_cost", "tokens", "p95")
NAMES = {
    "pass_rate": "pass rate, points",
    "tool_selection_errors": "tool errors a case",
    "cached_cost": "cost if cached",
}
AS_DIFFERENCE: dict[str, Callable[[float], str]] = {
    "pass_rate": points,
    "tool_selection_errors": "{:+z.2f}".format,
}


def against_baseline(run: Run) -> Table:
    usable = run.comparisons if run.verdict.compared else {}
    return differences(f"Against {run.baseline}", usable, run.plan.modelled)


def differences(title: str, comparisons: Mapping[str, Comparison], modelled: bool) -> Table:
    return _of_floors(title, comparisons) if modelled else _tested(title, comparisons)


def _of_floors(title: str, comparisons: Mapping[str, Comparison]) -> Table:
    def ratio(gap: Difference | None) -> str:
        return UNKNOWN if gap is None or gap.ratio is None else _as_ratio(gap.ratio)

    rows = [
        [arm, str(compared.cases), *(ratio(compared.figures.get(name)) for name in OF_A_FLOOR)]
        for arm, compared in comparisons.items()
    ]
    columns = ["arm", "cases", *(NAMES.get(name, name) for name in OF_A_FLOOR)]
    footnote = "On the cases that both can serve. Modelled, so there are no intervals."
    return Table(title, columns, rows, footnote)


def _tested(title: str, comparisons: Mapping[str, Comparison]) -> Table:
    rows = []
    for arm, compared in comparisons.items():
        shown = [n for n, gap in compared.figures.items() if n in TESTED or gap.p is not None]
        rows += [[arm], *(_tested_row(name, compared) for name in shown)]
    columns = ["figure", "cases", "change", "95% interval", "p", "finding"]
    method = "Sign-flip tests on per-case means."
    return Table(
        title, columns, rows, f"{method} p is Holm-adjusted over all rows; the intervals are not."
    )


def _tested_row(name: str, compared: Comparison) -> list[str]:
    gap = compared.figures[name]
    # Quality is compared by its difference, and the rest by their ratio.
    change, bounds = (
        (gap.difference, gap.interval) if name in AS_DIFFERENCE else (gap.ratio, gap.ratio_interval)
    )
    written = AS_DIFFERENCE.get(name, _as_ratio)
    return [
        NAMES.get(name, name),
        str(gap.cases),
        UNKNOWN if change is None else written(change),
        " to ".join(map(written, bounds)) if bounds else UNKNOWN,
        _p(gap),
        _finding(name, compared),
    ]


def _finding(name: str, compared: Comparison) -> str:
    if (gap := compared.figures[name]).p is None:
        return "descriptive"
    if not gap.found:
        return "no difference found"
    return "better" if compared.found(name, better=True) else "worse"


def _as_ratio(ratio: float) -> str:
    return f"{times(ratio)}x"


def _p(gap: Difference) -> str:
    if gap.p_adjusted is None:
        return "-"
    return "<0.001" if gap.p_adjusted < 0.001 else f"{gap.p_adjusted:.3f}"

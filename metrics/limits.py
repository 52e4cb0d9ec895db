"""The gate's other checks: pass rate, capped attempts, cost, and no regression."""

from collections.abc import Iterator

from .comparison import Comparison
from .gate import Check
from .numbers import too_many
from .summary import ArmSummary

# How much worse a figure may get before it is a regression. Servers' speed drifts by the hour.
TOLERANCE = {"pass_rate": 0, "tool_selection_errors": 0, "cost": 0.05, "tokens": 0.05, "p95": 0.25}
CASES_NAMED = 10


def pass_rate_check(arm: str, summary: ArmSummary, lowest: float, modelled: bool) -> Check:
    name, rate = "can_serve" if modelled else "pass_rate", summary.pass_rate
    if rate is None or too_many(summary.attempts - summary.scored, summary.attempts):
        return Check(
            arm, name, None, f"only {summary.scored} of {summary.attempts} attempts are scored"
        )
    return Check(arm, name, round(rate, 9) >= lowest, f"{rate:.3f}, with {lowest:g} as the least")


def capped_check(arm: str, summary: ArmSummary, highest: float) -> Check:
    if too_many(summary.invalid, summary.attempts):
        return Check(arm, "capped", None, _spoiled(summary))
    capped = summary.statuses.get("capped", 0) / (summary.attempts - summary.invalid)
    return Check(
        arm, "capped", round(capped, 9) <= highest, f"{capped:.3f}, with {highest:g} as the most"
    )


def cost_check(arm: str, summary: ArmSummary, highest_usd: float) -> Check:
    cost = summary.cost_per_case_usd
    if too_many(summary.invalid, summary.attempts):
        return Check(arm, "cost", None, _spoiled(summary))
    if cost is None or summary.cost_usd is None:
        return Check(arm, "cost", None, "the cost of some attempts is unknown")
    return Check(
        arm, "cost", cost <= highest_usd, f"${cost:.6f} a case, with ${highest_usd:g} as the most"
    )


def regression_check(arm: str, compared: Comparison, cases: int, modelled: bool) -> Check:
    """A live run regresses only by a difference that the tests find. A floor has no noise."""
    if modelled and compared.lost:
        return Check(arm, "regression", False, "it can no longer serve some cases", _lost(compared))
    if not compared.figures or (not modelled and too_many(cases - compared.cases, cases)):
        return Check(
            arm, "regression", None, f"only {compared.cases} of {cases} cases can be compared"
        )
    if worse := list(_regressions(compared, modelled)):
        return Check(arm, "regression", False, "; ".join(worse), _lost(compared))
    passes = compared.figures.get("pass_rate")
    if passes and passes.interval is None:
        return Check(
            arm,
            "regression",
            None,
            f"{passes.cases} scored cases are too few to show one",
            _lost(compared),
        )
    doubt = ""
    if passes and passes.interval and passes.interval[0] < 0:
        doubt = (
            f", though the pass rate may have dropped by up to {-passes.interval[0] * 100:.0f} "
            "points"
        )
    return Check(
        arm, "regression", True, f"none found on {compared.cases} cases{doubt}", _lost(compared)
    )


def _regressions(compared: Comparison, modelled: bool) -> Iterator[str]:
    for figure, tolerance in TOLERANCE.items():
        if gap := compared.figures.get(figure):
            worse = gap.difference > 0 if modelled else compared.found(figure, better=False)
            if worse and abs(gap.difference) > tolerance * gap.baseline:
                yield f"{figure} went from {gap.baseline:.4g} to {gap.arm:.4g}"


def _lost(compared: Comparison) -> tuple[str, ...]:
    more = ", ..." * (len(compared.lost) > CASES_NAMED)
    return (f"worse on: {', '.join(compared.lost[:CASES_NAMED])}{more}",) if compared.lost else ()


def _spoiled(summary: ArmSummary) -> str:
    return f"the server failed or spoiled {summary.invalid} of {summary.attempts} attempts"

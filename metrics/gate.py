"""The gate's checks: coordination, pass rate, capped attempts, cost, and no regression."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from .comparison import Comparison
from .coordination import Buckets
from .numbers import percentile, too_many
from .scores import AttemptScore
from .summary import ArmSummary

Ratio = Literal["coordination", "transcript"]
WORST_CASES_NAMED = 3
# How much worse a figure may get before it is a regression. Servers' speed drifts by the hour.
TOLERANCE = {"pass_rate": 0, "tool_selection_errors": 0, "cost": 0.05, "tokens": 0.05, "p95": 0.25}
LOST_CASES_NAMED = 10


@dataclass(frozen=True)
class Check:
    """`passed` is None when the run cannot tell."""

    arm: str
    name: str
    passed: bool | None
    message: str
    details: tuple[str, ...] = ()


def coordination_check(
    arm: str, scores: Sequence[AttemptScore], line: float, ratio: Ratio
) -> Check:
    name = f"{ratio}_ratio"
    rated = [
        (getattr(s, name), s) for s in scores if not s.invalid and getattr(s, name) is not None
    ]
    median = percentile((value for value, _ in rated), 50)
    if median is None or too_many(len(scores) - len(rated), len(scores)):
        return Check(
            arm, name, None, f"no ratio for {len(scores) - len(rated)} of {len(scores)} attempts"
        )
    # Rounding keeps the error of floating point from failing a median that is on the line.
    if round(median, 9) <= line:
        return Check(arm, name, True, f"median {median:.3f} is within {line:.2f}")
    buckets = Buckets.added(score.buckets for _, score in rated)
    worst_by_case = {score.case: value for value, score in sorted(rated, key=lambda pair: pair[0])}
    worst = sorted(worst_by_case.items(), key=lambda pair: (-pair[1], pair[0]))[:WORST_CASES_NAMED]
    details = (
        "output tokens: " + ", ".join(f"{b} {_count(n)}" for b, n in buckets._asdict().items()),
        "worst cases: " + ", ".join(f"{case} ({value:.2f})" for case, value in worst),
    )
    return Check(arm, name, False, f"median {median:.3f} is over {line:.2f}", details)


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
    outcome = partial(Check, arm, "regression", details=_lost(compared))
    if modelled and compared.lost:
        return outcome(False, "it can no longer serve some cases")
    if not compared.figures or (not modelled and too_many(cases - compared.cases, cases)):
        return outcome(None, f"only {compared.cases} of {cases} cases can be compared", details=())
    if worse := list(_regressions(compared, modelled)):
        return outcome(False, "; ".join(worse))
    passes = compared.figures.get("pass_rate")
    if passes and passes.interval is None:
        return outcome(None, f"{passes.cases} scored cases are too few to show one")
    found = f"none found on {compared.cases} cases"
    if passes and passes.interval and (drop := -passes.interval[0] * 100) > 0:
        found += f", though the pass rate may have dropped by up to {drop:.0f} points"
    return outcome(True, found)


def _regressions(compared: Comparison, modelled: bool) -> Iterator[str]:
    for figure, tolerance in TOLERANCE.items():
        if gap := compared.figures.get(figure):
            worse = gap.difference > 0 if modelled else compared.found(figure, better=False)
            if worse and abs(gap.difference) > tolerance * gap.baseline:
                yield f"{figure} went from {gap.baseline:.4g} to {gap.arm:.4g}"


def _lost(compared: Comparison) -> tuple[str, ...]:
    more = ", ..." if len(compared.lost) > LOST_CASES_NAMED else ""
    return (
        (f"worse on: {', '.join(compared.lost[:LOST_CASES_NAMED])}{more}",) if compared.lost else ()
    )


def _spoiled(summary: ArmSummary) -> str:
    return f"the server failed or spoiled {summary.invalid} of {summary.attempts} attempts"


def _count(tokens: int | None) -> str:
    return "unknown" if tokens is None else f"{tokens:,}"

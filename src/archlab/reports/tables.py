"""The main tables of a comparison."""

from archlab.metrics import (
    DEFAULT_LINE,
    ArmSummary,
    AttemptScore,
    cheapest,
    coordination_check,
    summarize,
)

from .formats import number, percent, seconds, usd
from .run import Run
from .table import Table

GATE = {True: "pass", False: "FAIL", None: "?"}
CHEAPEST, CANNOT_SERVE = "*", "†"


def overall(run: Run) -> Table:
    return Table("Per case", _columns(run), _rows(run, run.scores, run.arms), _footnote(run))


def by_shape(run: Run) -> Table:
    rows = []
    for shape, scores in run.shapes.items():
        summaries = {arm: summarize(some, run.plan.modelled) for arm, some in scores.items()}
        cases = sum(shape in case.tags for case in run.cases.values())
        rows += [[f"{shape} ({cases})"], *_rows(run, scores, summaries)]
    return Table("By request shape", _columns(run), rows)


def coordination(run: Run) -> Table:
    columns = [
        "arm",
        "routing",
        "work",
        "answer",
        "relay",
        "worst ratio",
        f"over {DEFAULT_LINE:.2f}",
        "routing's share of cost",
    ]
    rows = [
        [
            arm,
            *map(number, s.buckets.values()),
            number(s.coordination_ratio_worst, 2),
            percent(s.share_over_line),
            percent(s.routing_cost_share),
        ]
        for arm, s in run.arms.items()
    ]
    return Table("Where the output tokens went", columns, rows)


def _columns(run: Run) -> list[str]:
    costs, passed = (
        (["cost", "if cached"], "can serve")
        if run.plan.modelled
        else (["cost", "uncached"], "pass")
    )
    return [
        "arm",
        "calls",
        "tokens",
        *costs,
        "p50",
        "p95",
        passed,
        "tool errors",
        "coord. ratio",
        "transc. ratio",
        "gate",
    ]


def _rows(
    run: Run, scores: dict[str, list[AttemptScore]], summaries: dict[str, ArmSummary]
) -> list[list[str]]:
    modelled = run.plan.modelled
    lowest = cheapest(summaries, modelled) if run.finished else []
    rows = []
    for arm, s in summaries.items():
        mark = (
            CANNOT_SERVE
            if modelled and s.pass_rate not in (None, 1)
            else CHEAPEST * (arm in lowest)
        )
        errors = (
            "n/m" if modelled and not run.plan.slips.planted else number(s.tool_selection_errors)
        )
        gate = coordination_check(arm, scores[arm], DEFAULT_LINE, "coordination").passed
        rows.append(
            [
                arm,
                number(s.calls_per_case, 1),
                number(s.tokens_per_case),
                mark + usd(s.cost_per_case_usd),
                usd(s.cached_cost_per_case_usd if modelled else s.uncached_cost_per_case_usd),
                seconds(s.p50_latency_s),
                seconds(s.p95_latency_s),
                percent(s.pass_rate),
                errors,
                number(s.coordination_ratio, 2),
                number(s.transcript_ratio, 2),
                GATE[gate if run.finished else None],
            ]
        )
    return rows


def _footnote(run: Run) -> str:
    parts = [
        f"{CHEAPEST} cheapest",
        "? unknown",
        "p50 and p95 are per turn",
        f"gate: median coordination ratio at most {DEFAULT_LINE:.2f}",
    ]
    if run.plan.modelled:
        parts[1:1] = [
            f"{CANNOT_SERVE} not ranked, as it cannot serve every case",
            "n/m not measured",
        ]
    return "; ".join(parts) + "."

"""The main tables of a comparison."""

from archlab.metrics import (
    DEFAULT_LINE,
    ArmSummary,
    AttemptScore,
    Buckets,
    cheapest,
    coordination_check,
    summarize,
)

from .formats import UNKNOWN, number, percent, seconds, usd
from .run import Run
from .table import Table

GATE = {True: "pass", False: "FAIL", None: "?"}
CHEAPEST, CANNOT_SERVE, NOT_MEASURED = "*", "†", "n/m"
MARKS = {
    CHEAPEST: "cheapest",
    CANNOT_SERVE: "not ranked, as it cannot serve every case",
    NOT_MEASURED: "not measured",
    UNKNOWN: "unknown",
}


def overall(run: Run) -> Table:
    rows = _rows(run, run.scores, run.arms)
    return Table("Per case", _columns(run), rows, _footnote(rows))


def by_shape(run: Run) -> Table:
    rows = []
    for shape, scores in run.shapes.items():
        summaries = {arm: summarize(some, run.plan.modelled) for arm, some in scores.items()}
        cases = sum(shape in case.tags for case in run.cases.values())
        rows += [[f"{shape} ({cases})"], *_rows(run, scores, summaries)]
    return Table("By request shape", _columns(run), rows, "; ".join(_key_to_marks(rows)))


def coordination(run: Run) -> Table:
    over = f"over {DEFAULT_LINE:.2f}"
    columns = ["arm", *Buckets._fields, "worst ratio", over, "routing's share of cost"]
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
    other_cost, passed = ("if cached", "can serve") if run.plan.modelled else ("uncached", "pass")
    spending, ratios = ["calls", "tokens", "cost", other_cost], ["coord. ratio", "transc. ratio"]
    return ["arm", *spending, "p50", "p95", passed, "tool errors", *ratios, "gate"]


def _rows(
    run: Run, scores: dict[str, list[AttemptScore]], summaries: dict[str, ArmSummary]
) -> list[list[str]]:
    lowest = cheapest(summaries, run.plan.modelled) if run.finished else []
    return [
        [arm, *_figures(run, summary, arm in lowest), _gate(run, arm, scores[arm])]
        for arm, summary in summaries.items()
    ]


def _figures(run: Run, s: ArmSummary, is_cheapest: bool) -> list[str]:
    modelled = run.plan.modelled
    unranked = modelled and s.pass_rate not in (None, 1)
    mark = CANNOT_SERVE if unranked else CHEAPEST if is_cheapest else ""
    errors_measured = not modelled or run.plan.slips.planted
    return [
        number(s.calls_per_case, 1),
        number(s.tokens_per_case),
        mark + usd(s.cost_per_case_usd),
        usd(s.cached_cost_per_case_usd if modelled else s.uncached_cost_per_case_usd),
        seconds(s.p50_latency_s),
        seconds(s.p95_latency_s),
        percent(s.pass_rate),
        number(s.tool_selection_errors) if errors_measured else NOT_MEASURED,
        number(s.coordination_ratio, 2),
        number(s.transcript_ratio, 2),
    ]


def _gate(run: Run, arm: str, scores: list[AttemptScore]) -> str:
    passed = coordination_check(arm, scores, DEFAULT_LINE, "coordination").passed
    return GATE[passed if run.finished else None]


def _key_to_marks(rows: list[list[str]]) -> list[str]:
    figures = [cell for row in rows for cell in row[1:]]
    return [f"{mark} {words}" for mark, words in MARKS.items() if any(mark in f for f in figures)]


def _footnote(rows: list[list[str]]) -> str:
    gate = f"gate: median coordination ratio at most {DEFAULT_LINE:.2f}"
    scopes = "tool errors are totals; p50 and p95 are per turn"
    return "; ".join([*_key_to_marks(rows), scopes, gate]) + "."

"""The tables behind a verdict: paired differences, reliability, findings and agents."""

from collections import Counter
from collections.abc import Callable, Mapping

from archlab.metrics import TESTED, Comparison, Difference, calls_beyond_floor

from .formats import UNKNOWN, number, percent, points, seconds, times, usd
from .run import Run
from .table import Table

NAMES = {
    "pass_rate": "pass rate, points",
    "tool_selection_errors": "tool errors a case",
    "cached_cost": "cost if cached",
}
AS_DIFFERENCE: dict[str, Callable[[float], str]] = {
    "pass_rate": points,
    "tool_selection_errors": "{:+z.2f}".format,
}
MOST_CASES_NAMED, MOST_DETAILS, MOST_AGENTS = 3, 2, 8


def differences(title: str, comparisons: Mapping[str, Comparison], modelled: bool) -> Table:
    if modelled:
        figures = ("cost", "cached_cost", "tokens", "p95")
        rows = [
            [
                arm,
                str(c.cases),
                *(f"{times(c.figures[f].ratio)}x" if f in c.figures else UNKNOWN for f in figures),
            ]
            for arm, c in comparisons.items()
        ]
        columns = ["arm", "cases", *(NAMES.get(figure, figure) for figure in figures)]
        return Table(
            title,
            columns,
            rows,
            "On the cases that both can serve. Modelled, so there are no intervals.",
        )
    rows = []
    for arm, compared in comparisons.items():
        rows.append([arm])
        rows += (
            _tested_row(name, compared)
            for name, gap in compared.figures.items()
            if name in TESTED or gap.p is not None
        )
    footnote = (
        "Sign-flip tests on per-case means. p is Holm-adjusted over all rows; the intervals are "
        "not."
    )
    return Table(
        title, ["figure", "cases", "change", "95% interval", "p", "finding"], rows, footnote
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


def against_baseline(run: Run) -> Table:
    usable = run.comparisons if run.verdict.compared else {}
    return differences(f"Against {run.baseline}", usable, run.plan.modelled)


def reliability(run: Run) -> Table:
    floor = run.folder.labels.floor
    ks = sorted({k for summary in run.arms.values() for k in summary.pass_k} - {"1"}, key=int)
    rows = [
        [
            arm,
            usd(s.cost_per_resolved_usd),
            *(percent(s.pass_k.get(k)) for k in ks),
            *(str(s.statuses.get(status, 0)) for status in ("capped", "failed")),
            number(calls_beyond_floor(run.scores[arm], floor.get(arm, {})), 1),
        ]
        for arm, s in run.arms.items()
        if not run.plan.modelled
    ]
    columns = [
        "arm",
        "cost per resolved case",
        *(f"pass^{k}" for k in ks),
        "capped",
        "failed",
        "calls beyond the floor",
    ]
    sampled = len({case for cases in floor.values() for case in cases})
    footnote = (
        f"Calls beyond the floor are per case, on the {sampled} that were also run on the ideal "
        "model."
    )
    return Table("Reliability", columns, rows, footnote)


def findings(run: Run, with_text: bool = True) -> Table:
    """Case ids are left out with the text, since users name cases after their content."""
    rows = []
    for arm, scores in run.scores.items():
        found = [
            (finding, score.case)
            for score in scores
            if not score.invalid
            for finding in score.findings
        ]
        for kind, count in Counter(finding.kind for finding, _ in found).most_common():
            details = Counter(finding.detail for finding, _ in found if finding.kind == kind)
            cases = list(dict.fromkeys(case for finding, case in found if finding.kind == kind))
            commonest = "; ".join(
                f"{detail} ({n})" for detail, n in details.most_common(MOST_DETAILS)
            )
            rows.append(
                [arm, kind, str(count), commonest, ", ".join(cases[:MOST_CASES_NAMED]) * with_text]
            )
    footnote = "`archlab show RUN CASE` prints a case's traces."
    return Table(
        "Why", ["arm", "finding", "times", "most often", "see"], rows, footnote, prose=True
    )


def agents(run: Run) -> Table:
    rows = []
    for arm in run.plan.arms:
        own = [(agent, sums) for (name, agent), sums in run.tally.agents.items() if name == arm]
        busiest = sorted(own, key=lambda item: (-(item[1][1] or 0), item[0]))[:MOST_AGENTS]
        rows += [[arm], *([agent, *map(number, sums)] for agent, sums in busiest)]
    return Table("Tokens by agent", ["agent", "calls", "input", "output"], rows)


def teams(run: Run) -> Table:
    rows = [
        [
            arm,
            ", ".join(f"{size} ({n})" for size, n in s.team_sizes.items()),
            number(s.team_depth),
            ", ".join(f"{name} {n:,}" for name, n in s.hosted_actions.items()) or "none",
        ]
        for arm, s in run.arms.items()
        if s.team_sizes and arm not in run.unsplit
    ]
    footnote = (
        "The provider hides each agent's usage, so a hosted team's calls and ratios are unknown. "
        "A subagent counts only if it was spawned and did work."
    )
    return Table(
        "Hosted teams",
        ["arm", "subagents (turns)", "deepest", "hosted actions"],
        rows,
        footnote,
        prose=True,
    )


def mix(run: Run, weights: Mapping[str, float]) -> Table:
    rows = [
        [
            arm,
            number(m.calls_per_case, 1),
            number(m.tokens_per_case),
            usd(m.cost_per_case_usd),
            seconds(m.p95_latency_s),
            percent(m.pass_rate),
            number(m.coordination_ratio, 2),
        ]
        for arm, m in run.mixed(weights).items()
    ]
    shares = ", ".join(
        f"{tag} {weight / sum(weights.values()):.0%}" for tag, weight in weights.items()
    )
    passed = "can serve" if run.plan.modelled else "pass"
    columns = ["arm", "calls", "tokens", "cost", "p95", passed, "coord. ratio"]
    return Table(
        f"With your mix: {shares}",
        columns,
        rows,
        "Reweighted from this run. The verdict is for the cases as they ran.",
    )

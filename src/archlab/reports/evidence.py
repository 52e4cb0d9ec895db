"""The tables behind a verdict: reliability, findings, agents, teams and the user's mix."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import astuple

from archlab.metrics import calls_beyond_floor

from .formats import number, percent, seconds, usd
from .run import Run
from .table import Table

MOST_CASES_NAMED, MOST_DETAILS, MOST_AGENTS = 3, 2, 8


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
            named = ", ".join(cases[:MOST_CASES_NAMED]) if with_text else ""
            rows.append([arm, kind, str(count), commonest, named])
    footnote = "`archlab show RUN CASE` prints a case's traces."
    return Table(
        "Why", ["arm", "finding", "times", "most often", "see"], rows, footnote, prose=True
    )


def agents(run: Run) -> Table:
    rows = []
    for arm in run.plan.arms:
        own = run.tally.agents.get(arm, {})
        busiest = sorted(own, key=lambda agent: (-(own[agent].input_tokens or 0), agent))
        rows.append([arm])
        rows += ([agent, *map(number, astuple(own[agent]))] for agent in busiest[:MOST_AGENTS])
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

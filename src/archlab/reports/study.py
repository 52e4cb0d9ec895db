"""The paired study's own tables, beside those of every run."""

from __future__ import annotations

from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from archlab.metrics import BENEFIT_RATIO, ArmMeans, CaseScreen, arm_means, screen
from archlab.records import Json

from .formats import number, percent, seconds, times, usd
from .table import Table

if TYPE_CHECKING:
    from .run import Run


def study_json(run: Run) -> Json:
    means = {arm: asdict(arm_means(scores)) for arm, scores in run.scores.items()}
    return {
        "rehearsal": run.plan.modelled,
        "means": means,
        "cases": [asdict(c) for c in _screens(run)],
    }


def study_tables(run: Run, with_text: bool) -> dict[str, Table]:
    rehearsal = " (rehearsal)" if run.plan.modelled else ""
    means = {arm: arm_means(scores) for arm, scores in run.scores.items()}
    screens = [s if with_text else replace(s, case=run.numbered[s.case]) for s in _screens(run)]
    return {"means": _means_table(means, rehearsal), "screen": _screen_table(screens, rehearsal)}


def _screens(run: Run) -> list[CaseScreen]:
    alone, team = run.scores.values()
    return [
        screen(
            case,
            [s for s in alone if s.case == case],
            [s for s in team if s.case == case],
            run.plan.repeats,
        )
        for case in run.cases
    ]


def _means_table(means: dict[str, ArmMeans], rehearsal: str) -> Table:
    arms = means.values()
    grades = dict.fromkeys(name for arm in arms for name in arm.grade_scores)
    rows = [
        ["completed", *(f"{arm.completed}/{arm.attempts}" for arm in arms)],
        ["can serve" if rehearsal else "task passes", *(percent(arm.pass_rate) for arm in arms)],
        *(
            [name.replace("_", " "), *(number(arm.grade_scores.get(name), 3) for arm in arms)]
            for name in grades
        ),
        ["time", *(seconds(arm.time_s) for arm in arms)],
        ["cost per 1,000", *(usd(arm.cost_per_1000_usd) for arm in arms)],
        ["attempts of unknown cost", *(str(arm.unknown_cost) for arm in arms)],
    ]
    footnote = (
        "Passes are over all attempts, cost over those with usage, and the rest over completed "
        "ones."
    )
    return Table(
        f"Means, with cases weighted equally{rehearsal}", ["figure", *means], rows, footnote
    )


def _screen_table(screens: list[CaseScreen], rehearsal: str) -> Table:
    columns = [
        "case",
        "complete pairs",
        "with subagents",
        "passes alone",
        "passes team",
        "quality no worse",
        "time ratio",
        "cost ratio",
        "benefit",
    ]
    rows = [
        [
            s.case,
            f"{s.complete_pairs}/{s.pairs}",
            f"{s.with_subagents}/{s.pairs}",
            *map(str, s.passes),
            _yes(s.quality_no_worse),
            times(s.time_ratio),
            times(s.cost_ratio),
            _yes(s.benefit),
        ]
        for s in screens
    ]
    footnote = (
        "Ratios are medians of team over alone. A benefit needs every pair complete, subagent "
        f"work in each, quality no worse, and a ratio of at most {BENEFIT_RATIO}. It is a screen, "
        "not a test."
    )
    return Table(f"Benefit screen{rehearsal}", columns, rows, footnote)


def _yes(holds: bool) -> str:
    return "yes" if holds else "no"

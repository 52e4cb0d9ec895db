"""The floor of a live run's calls and cost, from the ideal model on a sample of its cases."""

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

from archlab.evalsets import Case, EvalSet, draw
from archlab.metrics import AttemptScore, Scorer, total
from archlab.records import AttemptId, Content, Plan, Record, Trace

from .arms import open_bench
from .attempt import run_attempt
from .pool import Pool
from .schedule import schedule

MOST_CASES, MOST_TURNS = 12, 24
TOOL_TIMEOUT_S = 5


async def score_in_memory(
    plan: Plan, evalset: EvalSet, cases: Sequence[Case], cwd: Path
) -> list[AttemptScore]:
    """Run a plan on the ideal model and keep nothing on disk. No writing tool runs."""
    plan = plan.model_copy(update={"modelled": True, "repeats": 1, "run_writes": False})
    scorer = Scorer(plan, evalset.assistant, {case.id: case for case in cases}, {})
    scores = []
    async with open_bench(plan, evalset, cwd) as bench:

        async def run(attempt: AttemptId) -> float:
            trace = Trace(attempt)

            def keep(item: Record | Content) -> None:
                if not isinstance(item, Content):
                    trace.add(item)

            await run_attempt(bench, attempt, scorer.cases[attempt.case], keep)
            scores.append(scorer.attempt(trace))
            return 0.0

        pool = Pool(run, bench.gateway, 1 if evalset.reset else 8, paced=False)
        await pool.run_all(schedule(plan, cases))
    return scores


async def describe_floor(plan: Plan, evalset: EvalSet, cases: Sequence[Case], cwd: Path) -> str:
    drawn = draw(cases, MOST_CASES, plan.seed)
    turns_before = accumulate((len(case.turns) for case in drawn), initial=0)
    sample = [case for case, turns in zip(drawn, turns_before, strict=False) if turns < MOST_TURNS]
    limits = plan.limits.model_copy(
        update={"tool_timeout_s": min(TOOL_TIMEOUT_S, plan.limits.tool_timeout_s)}
    )
    scores = await score_in_memory(plan.model_copy(update={"limits": limits}), evalset, sample, cwd)
    scale = len(cases) * plan.repeats / len(sample)
    calls, cost = total(s.calls for s in scores), total(s.cost_usd for s in scores)
    attempts = f"{len(cases) * plan.repeats * len(plan.arms):,} attempts."
    if calls is None:
        return f"{attempts} Their floor of calls and cost is unknown: cases lack expected calls."
    money = (
        "an unknown cost"
        if cost is None
        else f"${cost * scale:,.2f}"
        if cost * scale >= 0.1
        else f"${cost * scale:.4f}"
    )
    return (
        f"{attempts} Floor, modelled on {len(sample)} of {len(cases):,} cases: about "
        f"{calls * scale:,.0f} model calls and {money}. Reasoning and mistakes add to it."
    )

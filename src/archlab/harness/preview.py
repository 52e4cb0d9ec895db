"""The floor of a live run's calls and cost, from the ideal model on a sample of its cases."""

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

from archlab.evalsets import Case, EvalSet, draw
from archlab.gateway import Gateway
from archlab.metrics import AttemptScore, Scorer, detectable_gain, mean
from archlab.records import AttemptId, Content, Frame, Plan, Record, Trace

from .arms import open_bench
from .attempt import run_attempt
from .experiment import Experiment
from .pool import Pool
from .schedule import schedule

MOST_CASES, MOST_TURNS = 12, 24
TOOL_TIMEOUT_S = 5


async def score_in_memory(
    plan: Plan, evalset: EvalSet, cases: Sequence[Case], cwd: Path
) -> list[AttemptScore]:
    """Run a plan on the ideal model and keep nothing on disk. No writing tool runs."""
    plan = plan.model_copy(
        update={"modelled": True, "tracing": False, "repeats": 1, "run_writes": False}
    )
    scorer = Scorer(plan, evalset.assistant, {case.id: case for case in cases}, {})
    scores = []
    gateway = Gateway(plan.limits)
    async with open_bench(plan, evalset, cwd, gateway) as bench:

        async def run(attempt: AttemptId) -> float:
            trace = Trace(attempt)

            def keep(item: Record | Content | Frame) -> None:
                if not isinstance(item, Content | Frame):
                    trace.add(item)

            await run_attempt(bench, attempt, scorer.cases[attempt.case], keep)
            scores.append(scorer.attempt(trace))
            return 0.0

        pool = Pool(run, gateway, 1 if evalset.reset else 8, paced=False)
        await pool.run_all(schedule(plan, cases))
    return scores


async def sample_floor(experiment: Experiment) -> list[AttemptScore]:
    plan = experiment.plan
    drawn = draw(experiment.cases, MOST_CASES, plan.seed)
    turns_before = accumulate((len(case.turns) for case in drawn), initial=0)
    sample = [case for case, turns in zip(drawn, turns_before, strict=False) if turns < MOST_TURNS]
    timeout_s = min(TOOL_TIMEOUT_S, plan.limits.tool_timeout_s)
    brisk = plan.model_copy(
        update={"limits": plan.limits.model_copy(update={"tool_timeout_s": timeout_s})}
    )
    return await score_in_memory(brisk, experiment.evalset, sample, experiment.cwd)


def describe_floor(experiment: Experiment, floor: Sequence[AttemptScore]) -> str:
    plan, cases = experiment.plan, len(experiment.cases)
    attempts = cases * plan.repeats * len(plan.arms)
    calls, cost = mean(score.calls for score in floor), mean(score.cost_usd for score in floor)
    if calls is None:
        return (
            f"{attempts:,} attempts. Their floor of calls and cost is unknown without expected "
            "calls."
        )
    money = (
        "an unknown cost"
        if cost is None
        else f"${cost * attempts:,.{2 if cost * attempts >= 0.1 else 4}f}"
    )
    return (
        f"{attempts:,} attempts. Floor, modelled on {len(floor) // len(plan.arms)} of {cases:,} "
        "cases: about "
        f"{calls * attempts:,.0f} model calls and {money}. Reasoning and mistakes add to it."
    )


def describe_power(experiment: Experiment) -> str:
    cases = len(experiment.cases)
    gain = detectable_gain(cases, len(experiment.plan.arms) - 1)
    if gain is None:
        return f"Too few cases ({cases}) to detect any difference in pass rate."
    return (
        f"{cases:,} cases can detect a difference in pass rate of about {gain * 100:.0f} points "
        "or more."
    )


def calls_by_arm_and_case(floor: Sequence[AttemptScore]) -> dict[str, dict[str, int]]:
    calls: dict[str, dict[str, int]] = {}
    for score in floor:
        if score.passed and score.calls is not None:
            calls.setdefault(score.arm, {})[score.case] = score.calls
    return calls

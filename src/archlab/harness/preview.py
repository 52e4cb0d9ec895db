"""The floor of a live run's calls and cost, from the ideal model on a sample of its cases."""

from collections.abc import Sequence
from itertools import accumulate

from archlab.evalsets import draw
from archlab.metrics import AttemptScore, detectable_gain, mean

from .experiment import Experiment
from .floor import score_in_memory

MOST_CASES, MOST_TURNS = 12, 24
TOOL_TIMEOUT_S = 5


async def sample_floor(experiment: Experiment) -> list[AttemptScore]:
    plan = experiment.plan
    drawn = draw(experiment.cases, MOST_CASES, plan.seed)
    turns_before = accumulate((len(case.turns) for case in drawn), initial=0)
    sample = [case for case, turns in zip(drawn, turns_before, strict=False) if turns < MOST_TURNS]
    timeout_s = min(TOOL_TIMEOUT_S, plan.limits.tool_timeout_s)
    limits = plan.limits.model_copy(update={"tool_timeout_s": timeout_s})
    brisk = plan.model_copy(update={"limits": limits})
    return await score_in_memory(brisk, experiment.evalset, sample, experiment.cwd)


def describe_floor(experiment: Experiment, floor: Sequence[AttemptScore]) -> str:
    plan, cases = experiment.plan, len(experiment.cases)
    attempts = cases * plan.repeats * len(plan.arms)
    calls, cost = mean(score.calls for score in floor), mean(score.cost_usd for score in floor)
    if calls is None:
        return f"{attempts:,} attempts. Their floor is unknown without expected calls."
    sampled = f"{len(floor) // len(plan.arms)} of {cases:,} cases"
    money = "an unknown cost" if cost is None else _usd(cost * attempts)
    return (
        f"{attempts:,} attempts. Floor, modelled on {sampled}: about {calls * attempts:,.0f} "
        f"model calls and {money}. Reasoning and mistakes add to it."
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


def _usd(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.1 else f"${amount:.4f}"

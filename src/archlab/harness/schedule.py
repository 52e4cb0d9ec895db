"""The order of attempts."""

import random
from collections.abc import Iterator, Sequence

from archlab.evalsets import Case
from archlab.records import AttemptId, Plan, digest


def schedule(plan: Plan, cases: Sequence[Case]) -> Iterator[list[AttemptId]]:
    """One case across all arms at a time, so that a server's drift or warm cache favours none."""
    shuffler, arms = random.Random(plan.seed), list(plan.arms)
    for repeat in range(plan.repeats):
        for case in shuffler.sample(cases, len(cases)):
            yield [AttemptId(arm, case.id, repeat) for arm in arms]
            arms.append(arms.pop(0))


def schedule_hash(plan: Plan, cases: Sequence[Case]) -> str:
    running = ""
    for group in schedule(plan, cases):
        running = digest([running, group])
    return running

"""Running a plan on the ideal model with nothing kept on disk, for previews and sweeps."""

from collections.abc import Sequence
from pathlib import Path

from archlab.evalsets import Case, EvalSet
from archlab.gateway import Gateway
from archlab.metrics import AttemptScore, Scorer
from archlab.records import AttemptId, Content, Frame, Plan, Record, Trace

from .arms import open_bench
from .attempt import run_attempt
from .pool import Pool
from .schedule import schedule

CONCURRENCY = 8


async def score_in_memory(
    plan: Plan, evalset: EvalSet, cases: Sequence[Case], cwd: Path
) -> list[AttemptScore]:
    """No writing tool runs, whatever the plan says."""
    harmless = {"modelled": True, "tracing": False, "repeats": 1, "run_writes": False}
    plan = plan.model_copy(update=harmless)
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

        pool = Pool(run, gateway, 1 if evalset.reset else CONCURRENCY, paced=False)
        await pool.run_all(schedule(plan, cases))
    return scores

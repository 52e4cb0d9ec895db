"""Doing whatever a run still lacks: its attempts, then their grades."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from archlab.gateway import Budget, Gateway, Models
from archlab.metrics import Spend
from archlab.records import AttemptId, digest
from archlab.store import RunFolder, RunWriter, Start

from .arms import open_bench
from .attempt import run_attempt
from .experiment import Experiment
from .grading import Grader, function_grader, judge_grader
from .pool import Pool
from .schedule import schedule


class Watcher:
    """Hears how a run is going. This one keeps it to itself."""

    def say(self, line: str) -> None:
        pass

    def progress(self, done: int, total: int) -> None:
        pass


class Execution:
    def __init__(
        self, experiment: Experiment, start: Start, writer: RunWriter, watcher: Watcher
    ) -> None:
        self._experiment, self._start, self._writer, self._watcher = (
            experiment,
            start,
            writer,
            watcher,
        )
        self._folder = RunFolder(writer.path)
        self._cases = {case.id: case for case in experiment.cases}
        self._past = _Past.of(self._folder, experiment.plan.live)
        self._budget = Budget(start.budget_usd, self._past.spent_usd)

    async def finish(self) -> None:
        await self._attempts()
        await self.grade()

    async def grade(self) -> None:
        experiment, start = self._experiment, self._start
        gateway = Gateway(experiment.plan.limits, self._budget if start.judge_price else None)
        if experiment.replayed and not self._folder.grades():
            for grade in experiment.replayed.grades().values():
                self._writer.add(grade)
        if scorer := experiment.evalset.scorer:
            await self._grade(function_grader(scorer, digest(experiment.evalset.files)), gateway)
        if start.judge:
            async with Models(experiment.plan, experiment.evalset) as models:
                model = models.live(start.judge, start.judge_price)
                await self._grade(judge_grader(gateway, model, self._writer.add_for_judge), gateway)

    async def _attempts(self) -> None:
        experiment, plan = self._experiment, self._experiment.plan
        done, total = len(self._past.finished), len(self._cases) * plan.repeats * len(plan.arms)
        if done == total:
            return
        budget = self._budget if any(plan.prices.values()) else None
        async with open_bench(
            plan, experiment.evalset, experiment.cwd, budget, experiment.replay()
        ) as bench:

            async def run(attempt: AttemptId) -> float:
                nonlocal done
                spent_usd = await run_attempt(
                    bench, attempt, self._cases[attempt.case], self._writer.add
                )
                self._watcher.progress(done := done + 1, total)
                return spent_usd

            self._watcher.progress(done, total)
            # Attempts that reset shared state would trample on each other.
            concurrency = 1 if experiment.evalset.reset else self._start.concurrency
            await Pool(run, bench.gateway, concurrency, plan.live, plan.paired).run_all(
                self._outstanding()
            )

    async def _grade(self, grader: Grader, gateway: Gateway) -> None:
        pool = Pool(
            partial(grader.grade, self._writer.add), gateway, self._start.concurrency, paced=False
        )
        await pool.run_all(grader.backlog(self._folder, self._cases))

    def _outstanding(self) -> Iterator[list[AttemptId]]:
        past = self._past
        for group in schedule(self._experiment.plan, self._experiment.cases):
            if keys := [attempt.key for attempt in group if attempt.key not in past.finished]:
                yield [AttemptId(*key, past.tries.get(key, 0)) for key in keys]


@dataclass(frozen=True)
class _Past:
    """What earlier starts of the run have done and spent."""

    finished: set[tuple[str, str, int]]
    tries: dict[tuple[str, str, int], int]
    spent_usd: float

    @classmethod
    def of(cls, folder: RunFolder, paid: bool) -> "_Past":
        finished, tries = set(), dict[tuple[str, str, int], int]()
        spent_usd = sum(Spend.of(trace).against_budget_usd for trace in folder.judge_traces())
        for trace in folder.traces():
            spent_usd += Spend.of(trace).against_budget_usd * paid
            if trace.end and trace.end.status != "provider_error":
                finished.add(trace.id.key)
            else:
                tries[trace.id.key] = max(tries.get(trace.id.key, 0), trace.id.try_number + 1)
        return cls(finished, tries, spent_usd)

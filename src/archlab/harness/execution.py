"""Doing whatever a run still lacks: its attempts, then their grades."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from functools import partial

from archlab.gateway import Budget, Gateway, Models
from archlab.metrics import Spend
from archlab.records import AttemptId, Limits, digest
from archlab.store import RunFolder, RunWriter, Start

from .arms import open_bench
from .attempt import RunAttempt, run_attempt
from .experiment import Experiment
from .grading import Grader, function_grader
from .judge import judge_grader
from .pool import Pool
from .schedule import schedule
from .watcher import Watcher

# A replay ends an attempt where the stored run did, whatever order its branches ask in.
REPLAY_LIMITS = Limits(calls_per_turn=10**9, seconds_per_turn=10**9)


class Execution:
    def __init__(
        self,
        experiment: Experiment,
        start: Start,
        writer: RunWriter,
        watcher: Watcher,
        cluster: str | int | None = None,
    ) -> None:
        """`cluster` is a Dask scheduler's address, or a number of local workers."""
        self._experiment, self._start, self._cluster = experiment, start, cluster
        self._writer, self._watcher = writer, watcher
        self._folder = RunFolder(writer.path)
        self._cases = {case.id: case for case in experiment.cases}
        self._budget = Budget(start.budget_usd)
        self._finished: set[tuple[str, str, int]] = set()
        self._tries: dict[tuple[str, str, int], int] = {}
        self._take_stock()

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
        done, total = len(self._finished), len(self._cases) * plan.repeats * len(plan.arms)
        if done == total:
            return
        budget = self._budget if plan.live and any(plan.prices.values()) else None
        gateway = Gateway(REPLAY_LIMITS if experiment.replayed else plan.limits, budget)
        async with self._runner(gateway) as run_one:

            async def run(attempt: AttemptId) -> float:
                nonlocal done
                spent_usd = await run_one(attempt, self._cases[attempt.case], self._writer.add)
                self._watcher.progress(done := done + 1, total)
                return spent_usd

            self._watcher.progress(done, total)
            # Attempts that reset shared state would trample on each other.
            concurrency = 1 if experiment.evalset.reset else self._start.concurrency
            paced = plan.live and not self._cluster
            await Pool(run, gateway, concurrency, paced, plan.paired).run_all(self._outstanding())

    @asynccontextmanager
    async def _runner(self, gateway: Gateway) -> AsyncIterator[RunAttempt]:
        experiment = self._experiment
        if self._cluster:
            from .cluster.coordinator import on_cluster

            async with on_cluster(self._cluster, experiment, gateway) as run_attempt_there:
                yield run_attempt_there
        else:
            replay = experiment.replay()
            async with open_bench(
                experiment.plan, experiment.evalset, experiment.cwd, gateway, replay
            ) as bench:
                yield partial(run_attempt, bench)

    async def _grade(self, grader: Grader, gateway: Gateway) -> None:
        pool = Pool(
            partial(grader.grade, self._writer.add), gateway, self._start.concurrency, paced=False
        )
        await pool.run_all(grader.backlog(self._folder, self._cases))

    def _outstanding(self) -> Iterator[list[AttemptId]]:
        for group in schedule(self._experiment.plan, self._experiment.cases):
            if keys := [attempt.key for attempt in group if attempt.key not in self._finished]:
                yield [AttemptId(*key, self._tries.get(key, 0)) for key in keys]

    def _take_stock(self) -> None:
        """Learn what earlier starts of the run have done and spent."""
        for trace in self._folder.judge_traces():
            self._budget.charge_past(trace, Spend.of(trace).against_budget_usd)
        for trace in self._folder.traces():
            key = trace.id.key
            if self._experiment.plan.live:
                self._budget.charge_past(trace, Spend.of(trace).against_budget_usd)
            if trace.end and trace.end.status != "provider_error":
                self._finished.add(key)
            else:
                self._tries[key] = max(self._tries.get(key, 0), trace.id.try_number + 1)

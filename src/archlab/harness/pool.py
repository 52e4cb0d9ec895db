"""Keeping attempts in flight: no more than the user, the budget and a true clock allow."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Generic, TypeVar

from archlab.errors import RunStopped
from archlab.gateway import Gateway

from .pacing import quiet_pass

Job = TypeVar("Job")
# How long calls that are already paid for may take to come in, once the run has to stop.
GRACE_S = 2.0


class Pool(Generic[Job]):
    def __init__(
        self,
        run: Callable[[Job], Awaitable[float]],
        gateway: Gateway,
        concurrency: int,
        paced: bool,
        in_turn: bool = False,
    ) -> None:
        """`run` does a job and returns what it spent. `in_turn` runs a group's jobs one by one."""
        self._in_turn = in_turn
        self._run, self._gateway, self._concurrency, self._paced = run, gateway, concurrency, paced
        self._running: set[asyncio.Task[None]] = set()
        self._changed = asyncio.Event()
        self._finished, self._spent_usd = 0, 0.0

    async def run_all(self, groups: Iterable[Sequence[Job]]) -> None:
        """Raises whatever stopped the run."""
        try:
            for group in groups:
                await self._admit(len(group))
                for jobs in [group] if self._in_turn else [[job] for job in group]:
                    await self._until(lambda: len(self._running) < self._concurrency)
                    if self._paced:
                        await quiet_pass()
                    self._running.add(asyncio.create_task(self._do(jobs)))
            await self._until(lambda: not self._running)
        except BaseException as error:
            await self._wind_down(error)
            raise

    async def _do(self, jobs: Sequence[Job]) -> None:
        try:
            for job in jobs:
                spent_usd = await self._run(job)
                self._finished, self._spent_usd = self._finished + 1, self._spent_usd + spent_usd
        except Exception as error:
            self._gateway.stop(error)
        finally:
            self._running.discard(asyncio.current_task())
            self._changed.set()

    async def _admit(self, size: int) -> None:
        """Start a case only if the budget is likely to see all its arms through."""
        if not (budget := self._gateway.budget):
            return

        def likely_usd() -> float:
            return (len(self._running) + size) * self._spent_usd / max(self._finished, 1)

        # Until one attempt has shown what it costs, the first case runs alone.
        await self._until(
            lambda: (
                not self._running or (self._finished > 0 and 2 * likely_usd() <= budget.left_usd)
            )
        )
        if likely_usd() > budget.left_usd:
            raise budget.exhausted()

    async def _until(self, condition: Callable[[], bool]) -> None:
        while not self._gateway.stopped and not condition():
            self._changed.clear()
            await self._changed.wait()
        if self._gateway.stopped:
            raise self._gateway.stopped

    async def _wind_down(self, cause: BaseException) -> None:
        self._gateway.stop(cause if isinstance(cause, Exception) else RunStopped("Interrupted."))
        if self._running:
            await asyncio.wait(self._running, timeout=GRACE_S)
        for task in self._running:
            task.cancel()
        await self._gateway.abandon_calls()

"""The coordinator's line to one worker.

Attempts are not Dask tasks: Dask would silently run a lost one again, and pay for it again.
"""

import asyncio
from contextlib import suppress
from typing import Any
from uuid import uuid4

from distributed import Client

from archlab.errors import BudgetReached, RunStopped
from archlab.gateway import Gateway, Sink
from archlab.gateway.budget import Reservation
from archlab.records import AttemptId

from . import worker
from .messages import Finished, Granted, Job, Learn, Release, Reserve, Stop


class WorkerLost(Exception):
    """The attempt has to be tried again elsewhere."""


class Link:
    def __init__(self, client: Client, address: str, gateway: Gateway) -> None:
        self._client = client
        self._address = address
        self._token = uuid4().hex
        self._gateway = gateway
        self.running: dict[AttemptId, asyncio.Future[float]] = {}
        self.lost = False
        self._sink: Sink | None = None
        self._outbox: asyncio.Queue[Any] = asyncio.Queue()
        self._reservations: list[Reservation] = []
        self._task: asyncio.Task[None] | None = None

    async def call(self, function: Any, *arguments: Any) -> Any:
        results = await self._client.run(function, self._token, *arguments, workers=[self._address])
        return results[self._address]

    def start(self) -> None:
        self._task = asyncio.create_task(self._talk())

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
        with suppress(Exception):
            await asyncio.wait_for(self.call(worker.close_session), 5)

    async def run(self, job: Job, sink: Sink) -> float:
        self._sink = sink
        self.running[job.attempt] = asyncio.get_running_loop().create_future()
        self._outbox.put_nowait(job)
        return await self.running[job.attempt]

    async def _talk(self) -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._send())
                while True:
                    mail = await asyncio.wait_for(self.call(worker.collect), worker.LEASE_S)
                    for message in mail:
                        self._handle(message, tasks)
                    if self._gateway.stopped:
                        self._outbox.put_nowait(Stop())
        except Exception:  # Dask reports a dead worker in many ways
            self._give_up()

    async def _send(self) -> None:
        while True:
            batch = [await self._outbox.get()]
            batch += [self._outbox.get_nowait() for _ in range(self._outbox.qsize())]
            await self.call(worker.deliver, batch)

    def _handle(self, message: Any, tasks: asyncio.TaskGroup) -> None:
        budget = self._gateway.budget
        match message:
            case Finished():
                self._finish(message.attempt, message.outcome)
            case Reserve():
                tasks.create_task(self._reserve(message))
            case Release() if budget:
                self._reservations.remove(message.reservation)
                budget.release(message.reservation, message.spent_usd)
            case Learn() if budget:
                budget.learn(message.usage, message.cost_usd)
            case _ if self._sink:
                try:
                    self._sink(message)
                except RunStopped as stop:
                    self._gateway.stop(stop)

    async def _reserve(self, request: Reserve) -> None:
        assert self._gateway.budget
        outcome: Reservation | Exception
        try:
            outcome = await self._gateway.budget.reserve(*request.arguments)
            self._reservations.append(outcome)
        except BudgetReached as reached:
            outcome = reached
        self._outbox.put_nowait(Granted(request.number, outcome))

    def _finish(self, attempt: AttemptId, outcome: float | Exception) -> None:
        if isinstance(outcome, BudgetReached) and self._gateway.budget:
            outcome = self._gateway.budget.exhausted()
        if (waiting := self.running.pop(attempt)).cancelled():
            return
        if isinstance(outcome, Exception):
            waiting.set_exception(outcome)
        else:
            waiting.set_result(outcome)

    def _give_up(self) -> None:
        self.lost = True
        for reservation in self._reservations:
            assert self._gateway.budget
            self._gateway.budget.release(reservation, reservation.held_usd)
        for attempt in list(self.running):
            self._finish(attempt, WorkerLost())

"""The worker's side: one session for each run, which the coordinator calls through Dask."""

import asyncio
import gc
import sys
from contextlib import suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from archlab.errors import InputError, RunStopped, describe
from archlab.gateway import Budget, Gateway
from archlab.gateway.budget import Reservation
from archlab.records import Usage

from ..arms import Bench, open_bench
from ..attempt import run_attempt
from ..pacing import quiet_pass
from .bundle import Bundle
from .messages import Finished, Granted, Job, Learn, Release, Reserve, Stop

POLL_S = 0.25
# A session whose coordinator has been silent for this long ends, so that it spends no more.
LEASE_S = 30
SESSIONS: dict[str, "Session"] = {}


async def open_session(token: str, bundle: Bundle, budgeted: bool) -> str | None:
    """Returns what is wrong, if the run cannot start here."""
    SESSIONS[token] = session = Session(token, bundle, budgeted)
    return await session.opened


async def deliver(token: str, messages: list[Any]) -> None:
    session = SESSIONS[token]
    for message in messages:
        session.handle(message)


async def collect(token: str) -> list[Any]:
    return await SESSIONS[token].collect()


async def close_session(token: str) -> None:
    if session := SESSIONS.get(token):
        session.task.cancel()
        await asyncio.wait([session.task])


class Session:
    def __init__(self, token: str, bundle: Bundle, budgeted: bool) -> None:
        self._loop = asyncio.get_running_loop()
        self._outbox: list[Any] = []
        self._has_mail = asyncio.Event()
        self._jobs: asyncio.Queue[Job] = asyncio.Queue()
        self._budget = RemoteBudget(self)
        self._gateway = Gateway(bundle.plan.limits, self._budget if budgeted else None)
        self._lease: asyncio.TimerHandle | None = None
        self.opened: asyncio.Future[str | None] = self._loop.create_future()
        self.task = asyncio.create_task(self._serve(bundle))
        self.task.add_done_callback(lambda _: SESSIONS.pop(token))

    def post(self, message: Any) -> None:
        self._outbox.append(message)
        self._has_mail.set()

    def handle(self, message: Any) -> None:
        match message:
            case Job():
                self._jobs.put_nowait(message)
            case Granted():
                self._budget.answers.pop(message.number).set_result(message.outcome)
            case Stop():
                self._gateway.stop(RunStopped("Stopped by the coordinator."))

    async def collect(self) -> list[Any]:
        if self._lease:
            self._lease.cancel()
        self._lease = self._loop.call_later(LEASE_S, self.task.cancel)
        with suppress(TimeoutError):
            await asyncio.wait_for(self._has_mail.wait(), POLL_S)
        self._has_mail.clear()
        mail, self._outbox = self._outbox, []
        return mail

    async def _serve(self, bundle: Bundle) -> None:
        search_path = list(sys.path)
        try:
            with TemporaryDirectory(prefix="archlab-") as root:
                evalset = bundle.unpack(Path(root))
                async with open_bench(bundle.plan, evalset, Path(root), self._gateway) as bench:
                    # A worker is a process of its own, so the collector may skip the frameworks.
                    gc.freeze()
                    self.opened.set_result(None)
                    await self._run_jobs(bench)
        except Exception as error:
            if not self.opened.done():
                self.opened.set_result(
                    str(error) if isinstance(error, InputError) else describe(error)
                )
        finally:
            sys.path[:] = search_path

    async def _run_jobs(self, bench: Bench) -> None:
        try:
            async with asyncio.TaskGroup() as attempts:
                while True:
                    job = await self._jobs.get()
                    if bench.plan.live:
                        await quiet_pass()
                    attempts.create_task(self._run(bench, job))
        finally:
            await self._gateway.abandon_calls()

    async def _run(self, bench: Bench, job: Job) -> None:
        outcome: float | Exception
        try:
            outcome = await run_attempt(bench, job.attempt, job.case, self.post)
        except (InputError, RunStopped) as error:
            outcome = error
        except Exception as error:
            outcome = RunStopped(f"A worker failed with {describe(error)}.")
        self.post(Finished(job.attempt, outcome))


class RemoteBudget(Budget):
    """Asks the coordinator, so that one budget holds for the whole cluster."""

    def __init__(self, session: Session) -> None:
        super().__init__(0)
        self._session, self._numbers = session, count()
        self.answers: dict[int, asyncio.Future[Reservation | Exception]] = {}

    async def reserve(self, *arguments: Any) -> Reservation:
        number = next(self._numbers)
        self.answers[number] = asyncio.get_running_loop().create_future()
        self._session.post(Reserve(number, arguments))
        if isinstance(outcome := await asyncio.shield(self.answers[number]), Exception):
            raise outcome
        return outcome

    def release(self, reservation: Reservation, spent_usd: float) -> None:
        self._session.post(Release(reservation, spent_usd))

    def learn(self, usage: Usage, cost_usd: float) -> None:
        self._session.post(Learn(usage, cost_usd))

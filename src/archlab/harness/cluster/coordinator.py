"""Placing attempts on workers, and placing them again when a worker dies."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace

from distributed import Client, LocalCluster

from archlab.errors import InputError, RunStopped, describe
from archlab.evalsets import Case
from archlab.gateway import Gateway, Sink
from archlab.records import AttemptId

from ..attempt import RunAttempt
from ..experiment import Experiment
from . import worker
from .bundle import Bundle
from .link import Link, WorkerLost
from .messages import Job

CONNECT_S, WAIT_FOR_A_WORKER_S, LOOK_FOR_WORKERS_S = 5, 30, 1
MOST_WORKERS_LOST_BY_ONE_ATTEMPT = 3
LOOPBACK_ONLY = {
    "host": "127.0.0.1",
    "dashboard_address": "127.0.0.1:0",
    "worker_dashboard_address": "127.0.0.1:0",
}


@asynccontextmanager
async def on_cluster(
    cluster: str | int, experiment: Experiment, gateway: Gateway
) -> AsyncIterator[RunAttempt]:
    bundle = Bundle.of(experiment)
    async with AsyncExitStack() as stack:
        address = cluster
        if isinstance(cluster, int):
            local = LocalCluster(
                n_workers=cluster,
                threads_per_worker=1,
                asynchronous=True,
                silence_logs=logging.CRITICAL,
                scheduler_kwargs={"dashboard": False},
                **LOOPBACK_ONLY,
            )
            address = (await stack.enter_async_context(local)).scheduler_address
        try:
            client = await stack.enter_async_context(
                Client(address, asynchronous=True, timeout=CONNECT_S, set_as_default=False)
            )
        except (OSError, ValueError) as error:
            raise RunStopped(
                f"Cannot reach the scheduler ({describe(error)}). Check --scheduler."
            ) from None
        coordinator = Coordinator(client, bundle, gateway)
        stack.push_async_callback(coordinator.close)
        await coordinator.find_workers()
        scout = asyncio.create_task(coordinator.keep_finding_workers())
        stack.callback(scout.cancel)
        yield coordinator.run


class Coordinator:
    def __init__(self, client: Client, bundle: Bundle, gateway: Gateway) -> None:
        self._client, self._bundle, self._gateway = client, bundle, gateway
        self._links: dict[str, Link] = {}

    async def run(self, attempt: AttemptId, case: Case, sink: Sink) -> float:
        for _ in range(MOST_WORKERS_LOST_BY_ONE_ATTEMPT):
            try:
                return await (await self._least_busy()).run(Job(attempt, case), sink)
            except WorkerLost:
                attempt = replace(attempt, try_number=attempt.try_number + 1)
        raise RunStopped(
            f"Workers keep dying on {attempt.arm}, case {attempt.case!r}. Check their logs."
        )

    async def find_workers(self) -> None:
        addresses = await self._client.nthreads()
        await asyncio.gather(
            *(self._join(address) for address in addresses if address not in self._links)
        )

    async def keep_finding_workers(self) -> None:
        try:
            while True:
                await asyncio.sleep(LOOK_FOR_WORKERS_S)
                await self.find_workers()
        except InputError as error:
            self._gateway.stop(error)
        except OSError:
            self._gateway.stop(RunStopped("The scheduler is gone."))

    async def close(self) -> None:
        await asyncio.gather(*(link.close() for link in self._links.values()))

    async def _join(self, address: str) -> None:
        link = Link(self._client, address, self._gateway)
        try:
            problem = await link.call(worker.open_session, self._bundle, bool(self._gateway.budget))
        except (OSError, KeyError):  # it died meanwhile
            return
        except Exception as error:
            problem = f"{describe(error)}. Install archlab there."
        if problem:
            raise InputError(f"The worker at {address} cannot take part: {problem}")
        link.start()
        self._links[address] = link

    async def _least_busy(self) -> Link:
        for _ in range(WAIT_FOR_A_WORKER_S * 10):
            if self._gateway.stopped:
                raise self._gateway.stopped
            if alive := [link for link in self._links.values() if not link.lost]:
                return min(alive, key=lambda link: len(link.running))
            await asyncio.sleep(0.1)
        raise RunStopped(f"The cluster has had no worker for {WAIT_FOR_A_WORKER_S} s.")

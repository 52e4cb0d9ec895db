"""Running async work from plain code, also where an event loop is running, as in Jupyter."""

import asyncio
import sys
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event, Thread
from typing import Any, TypeVar

from archlab.errors import RunStopped

Result = TypeVar("Result")
# Users' sync graph nodes wait for their model calls on these threads.
MOST_THREADS = 1024


def run_to_end(work: Coroutine[Any, Any, Result]) -> Result:
    """On Ctrl-C, let the work wind down, then raise `RunStopped`."""
    loop, ended = _new_loop(), Event()
    loop.set_default_executor(ThreadPoolExecutor(MOST_THREADS))
    task = loop.create_task(work)

    def serve() -> None:
        with suppress(BaseException):  # the task keeps its outcome for the caller
            loop.run_until_complete(task)
        loop.run_until_complete(_cancel_leftovers())
        loop.close()
        ended.set()

    try:
        Thread(target=serve, daemon=True).start()
        # On Windows a wait without a timeout cannot be interrupted.
        while not ended.wait(1):
            pass
    except KeyboardInterrupt:
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(task.cancel)
        with suppress(KeyboardInterrupt):
            ended.wait()
        raise RunStopped("Interrupted.") from None
    return task.result()


async def _cancel_leftovers() -> None:
    if leftovers := asyncio.all_tasks() - {asyncio.current_task()}:
        for task in leftovers:
            task.cancel()
        await asyncio.wait(leftovers, timeout=1)


def _new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.new_event_loop()
    import uvloop

    return uvloop.new_event_loop()

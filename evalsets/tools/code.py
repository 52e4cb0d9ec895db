"""Running a user's code, whatever kind of tool it is."""

import inspect
import math
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from archlab.records import Json


class ToolFailed(Exception):
    """A tool reported an error in some other way than by raising one."""


@dataclass(frozen=True)
class ToolCode:
    """`run(arguments, context)` gives the result and the seconds that the tool itself took."""

    name: str
    description: str
    parameters: Json
    run: Callable[[Json, Json], Awaitable[tuple[Any, float]]]
    # The type that the tool wants a case's context in, if it names one.
    context_type: Any = None


async def call_user_code(call: Callable[[], Any]) -> tuple[Any, float]:
    """The result of a sync or async call, and the seconds that it took."""
    try:
        result, seconds = (call(), 0.0) if inspect.iscoroutinefunction(call) else await _aside(call)
        if not inspect.isawaitable(result):
            return result, seconds
        began = time.perf_counter()
        return await result, seconds + time.perf_counter() - began
    except SystemExit as error:
        raise ToolFailed(f"It called sys.exit({error.code!r}).") from error


async def _aside(call: Callable[[], Any]) -> tuple[Any, float]:
    """Run on a thread of its own, so that slow code stalls nobody and hung code can be left."""
    from anyio import CapacityLimiter, to_thread

    def timed() -> tuple[Any, float]:
        began = time.perf_counter()
        return call(), time.perf_counter() - began

    unlimited = CapacityLimiter(math.inf)
    return await to_thread.run_sync(timed, abandon_on_cancel=True, limiter=unlimited)

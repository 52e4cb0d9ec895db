"""A user's plain function as a tool."""

import inspect
import math
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from pydantic import TypeAdapter

from archlab.records import Json


@dataclass(frozen=True)
class ToolCode:
    """`run(arguments, context)` gives the result and the seconds that the tool itself took."""

    name: str
    description: str
    parameters: Json
    run: Callable[[Json, Json], Awaitable[tuple[Any, float]]]


def function_tool(function: Callable[..., Any]) -> ToolCode:
    caller: TypeAdapter[Any] = TypeAdapter(function)
    parameters = caller.json_schema()
    for schema in parameters.get("properties", {}).values():
        schema.pop("title", None)

    async def run(arguments: Json, context: Json) -> tuple[Any, float]:
        return await call_user_code(partial(caller.validate_python, arguments))

    return ToolCode(function.__name__, inspect.getdoc(function) or "", parameters, run)


async def call_user_code(call: Callable[[], Any]) -> tuple[Any, float]:
    """Run on a thread of its own, so that slow code stalls nobody and hung code can be left."""
    from anyio import CapacityLimiter, to_thread

    def timed() -> tuple[Any, float]:
        began = time.perf_counter()
        return call(), time.perf_counter() - began

    unlimited = CapacityLimiter(math.inf)
    result, seconds = await to_thread.run_sync(timed, abandon_on_cancel=True, limiter=unlimited)
    if inspect.isawaitable(result):
        began = time.perf_counter()
        return await result, seconds + time.perf_counter() - began
    return result, seconds

"""The one tool layer: every framework gets the same results and the same error texts."""

import asyncio
import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from pydantic_core import to_json

from archlab.errors import InputError, RunStopped, describe
from archlab.evalsets import Tool, ToolCode
from archlab.records import Json, Outcome, Plan, ToolRun

from .attempt import AttemptState, current

NOTHING_FOUND = "Nothing was found."
NOT_RECORDED = "The call went through, but its result is not on record."
WRITTEN = "Done."


class Result(NamedTuple):
    text: str
    outcome: Outcome
    seconds: float = 0.0


Recorded = Callable[[AttemptState, str, Json], Result]


class ToolLayer:
    def __init__(
        self, code: Mapping[str, ToolCode], plan: Plan, recorded: Recorded | None = None
    ) -> None:
        """With `recorded`, as in a replay, no tool runs at all."""
        self._code, self._plan, self._recorded = code, plan, recorded

    async def call(self, tool: Tool, arguments: Json, call_id: str) -> str:
        attempt = current()
        try:
            return await self._call(attempt, tool, arguments, call_id)
        except (InputError, RunStopped) as error:
            raise attempt.stop(error) from None

    async def _call(self, attempt: AttemptState, tool: Tool, arguments: Json, call_id: str) -> str:
        start_s = attempt.timeline.tool_start(call_id)
        text, outcome, seconds = await self._result(attempt, tool, arguments, call_id)
        if tool.latency_s is not None:
            seconds = tool.latency_s
        elif self._plan.modelled:
            # Dropping the noise keeps a modelled run repeatable.
            seconds = math.floor(seconds * 10) / 10
        result = attempt.keep(text)
        where = attempt.id, attempt.turn_index, call_id
        attempt.sink(ToolRun(*where, tool.name, arguments, result, outcome, start_s, seconds))
        attempt.timeline.add_tool_run(call_id, start_s + seconds)
        return text

    async def _result(
        self, attempt: AttemptState, tool: Tool, arguments: Json, call_id: str
    ) -> Result:
        if self._recorded:
            return self._recorded(attempt, tool.name, arguments)
        may_run = tool.name in self._code and (self._plan.run_writes or not tool.writes)
        if not may_run or call_id in attempt.assumed:
            return _declared(attempt, tool, arguments)
        timeout_s = self._plan.limits.tool_timeout_s
        began = attempt.loop.time()
        try:
            async with asyncio.timeout(timeout_s) as timeout:
                value, seconds = await self._code[tool.name].run(arguments, attempt.case.context)
            return Result(_as_text(value), "ran", seconds)
        except (Exception, SystemExit) as error:
            if timeout.expired():
                return Result(
                    f"Error: {tool.name} timed out after {timeout_s:g} s.", "error", timeout_s
                )
            seconds = attempt.loop.time() - began
            return Result(f"Error: {tool.name} failed. {describe(error)}", "error", seconds)


def _declared(attempt: AttemptState, tool: Tool, arguments: Json) -> Result:
    """The result of the expected call that fits best; among equals, one not yet given."""
    expected = attempt.turn.calls or ()
    candidates = [index for index, call in enumerate(expected) if call.tool == tool.name]
    if not candidates:
        fine = attempt.turn.calls is None or tool.name in attempt.turn.allowed
        return Result(WRITTEN if tool.writes and fine else NOTHING_FOUND, "declared")
    best = min(
        candidates, key=lambda i: (expected[i].misfits(arguments), i in attempt.declared_used)
    )
    attempt.declared_used.add(best)
    if (text := expected[best].result_text) is not None:
        return Result(_as_text(text), "declared")
    return Result(WRITTEN, "declared") if tool.writes else Result(NOT_RECORDED, "assumed")


def _as_text(value: Any) -> str:
    if not isinstance(value, str):
        return to_json(value, fallback=str, bytes_mode="base64").decode()
    # Some servers refuse an empty result, and no JSON can hold half a surrogate pair.
    return value.encode(errors="replace").decode() or "(empty)"

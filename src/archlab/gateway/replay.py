"""The backend that answers from a stored run. It never makes a live call."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from difflib import unified_diff
from functools import cached_property
from typing import Any

import orjson

from archlab.errors import InputError
from archlab.records import AttemptId, Call, Json, Message, Reply, Request, ToolRun, Trace, digest

from .attempt import AttemptState, current
from .tools import Result

# How long a branch that ends its attempt waits for the other branches' recorded calls.
PATIENCE_S = 5


@dataclass
class _Script:
    """What is still to come of one stored attempt."""

    trace: Trace
    histories: dict[int, list[str]]
    calls: list[Call]
    tool_runs: list[ToolRun]
    played_out: asyncio.Event = field(default_factory=asyncio.Event)

    @cached_property
    def made_by(self) -> dict[str, int]:
        """For the id of each tool call, the number of the model call that made it."""
        return {made.id: call.seq for call in self.trace.calls for made in call.tool_calls}


class Replay:
    def __init__(
        self, stored: Callable[[AttemptId], Trace | None], contents: Mapping[str, Any]
    ) -> None:
        self._stored, self._contents = stored, contents
        self._scripts: dict[AttemptId, _Script] = {}

    async def send(self, request: Request) -> Reply:
        """Match by content, so that call ids and the order of parallel requests do not matter."""
        script = self._script(request.attempt)
        history = [digest(message) for message in request.messages]
        asked = request.turn, digest(request.system), request.tools_hash, history
        alike = [
            call
            for call in script.calls
            if (call.turn, call.prompt, call.tools, script.histories[call.seq]) == asked
        ]
        if alike:
            # Parallel branches can ask the same and be told different things. Each keeps its own.
            behind = script.made_by.get(request.last_call_id or "")
            call = next((call for call in alike if call.follows == behind), alike[0])
            script.calls.remove(call)
            return await self._play(script, call)
        end = script.trace.end
        if end and end.answers[-1] is None and await self._played_out(script):
            raise current().end(end.status, end.reason or "")
        raise self._mismatch(script, request, history)

    def tool_result(self, attempt: AttemptState, tool: str, arguments: Json) -> Result:
        runs = self._script(attempt.id).tool_runs
        for run in runs:
            if (run.turn, run.tool, run.arguments) == (attempt.turn_index, tool, arguments):
                runs.remove(run)
                return Result(self._contents[run.result], run.outcome, run.seconds)
        # The stored attempt ended before this tool did, and no recorded request holds its result.
        return Result("Error: no result was recorded.", "error")

    async def _play(self, script: _Script, call: Call) -> Reply:
        if not script.calls:
            script.played_out.set()
        await (self._played_out(script) if call.fault else asyncio.sleep(0))
        attempt = current()
        for miss in (miss for miss in script.trace.misses if miss.seq == call.seq):
            attempt.sink(replace(miss, attempt=attempt.id))
        tool_calls = [replace(tool_call, rejected=None) for tool_call in call.tool_calls]
        reply = Reply(call.text, tool_calls, call.usage, call.seconds, call.fault == "cut_off")
        reply.start_s, reply.cacheable_tokens = call.start_s, call.cacheable_tokens
        return reply

    async def _played_out(self, script: _Script) -> bool:
        if script.calls:
            with suppress(TimeoutError):
                await asyncio.wait_for(script.played_out.wait(), PATIENCE_S)
        return not script.calls

    def _script(self, attempt: AttemptId) -> _Script:
        if attempt not in self._scripts:
            if (trace := self._stored(attempt)) is None:
                raise InputError(
                    f"The stored run has no attempt of {attempt.arm} on case {attempt.case!r} "
                    f"(repeat {attempt.repeat}). Replay only its own arms and cases."
                )
            calls = sorted(trace.calls, key=lambda call: call.seq)
            self._scripts[attempt] = _Script(trace, trace.histories(), calls, [*trace.tool_runs])
        return self._scripts[attempt]

    def _mismatch(self, script: _Script, request: Request, history: list[str]) -> InputError:
        def likeness(call: Call) -> int:
            same = (call.prompt == digest(request.system)) + (call.tools == request.tools_hash)
            return same + 2 * (script.histories[call.seq] == history)

        recorded: list[str] = []
        if call := max(script.calls, key=likeness, default=None):
            messages = [Message(*self._contents[key]) for key in script.histories[call.seq]]
            recorded = _lines(self._contents[call.prompt], self._contents[call.tools], messages)
        asked = _lines(request.system, [*request.tools.values()], request.messages)
        difference = [*unified_diff(recorded, asked, "recorded", "now", lineterm="", n=0)][:30]
        return InputError(
            f"This request was not recorded: {request.attempt.arm}, case {request.attempt.case!r}, "
            f"turn {request.turn + 1}. Undo the change, or record a new run.\n"
            + "\n".join(difference)
        )


def _lines(system: str, tools: list[Any], messages: list[Message]) -> list[str]:
    lines = [f"system: {line}" for line in system.splitlines()]
    lines += [f"tool: {orjson.dumps([*tool]).decode()}" for tool in tools]
    for role, text, calls in messages:
        lines += [f"{role}: {line}" for line in text.splitlines()]
        lines += [f"{role} calls: {name} {arguments}" for name, arguments in calls]
    return lines

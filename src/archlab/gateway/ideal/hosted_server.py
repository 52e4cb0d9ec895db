"""A stand-in for the hosted mode's WebSocket, for rehearsals and tests.

It plays the ideal model as one agent. With delegation on, it gives each of several independent
calls to a subagent of its own. It shows that the protocol is handled, not what the service does.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from urllib.parse import unquote

import orjson
from aiohttp import web

from archlab.records import ROOT, AttemptId, Json, Reply, ToolCall, Usage

from ..wire import RESPONSES
from .server import IdealServer

MOST_SUBAGENTS = 11


class HostedServer(IdealServer):
    def add_routes(self, app: web.Application) -> None:
        super().add_routes(app)
        app.router.add_get(f"/v1/{RESPONSES.PATH}", self._connect)

    def session(self, socket: web.WebSocketResponse, http: web.Request) -> "Session":
        """Override to plant a race or a fault."""
        return Session(self, socket, unquote(http.headers.get("Archlab-Case", "")))

    async def _connect(self, http: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(max_msg_size=0)
        await socket.prepare(http)
        with suppress(ConnectionError):
            await self.session(socket, http).run()
        return socket


@dataclass
class Session:
    """One socket, and the conversation that it holds."""

    server: HostedServer
    socket: web.WebSocketResponse
    case: str
    history: list[Json] = field(default_factory=list)
    numbers: "count[int]" = field(default_factory=count)
    # Of the response under way.
    response_id: str = ""
    output: list[Json] = field(default_factory=list)
    usages: list[Usage] = field(default_factory=list)
    clock_s: float | None = 0.0

    async def run(self) -> None:
        while True:
            event = await self.receive()
            handle = self.respond if event["type"] == "response.create" else self.too_late
            await handle(event)

    async def receive(self) -> Json:
        message = await self.socket.receive()
        if not isinstance(message.data, str):
            raise ConnectionError("the client left")
        return dict(orjson.loads(message.data))

    async def emit(self, kind: str, **fields: object) -> None:
        event = {"type": kind, "sequence_number": next(self.numbers), "modelled_s": self.clock_s}
        await self.socket.send_str(orjson.dumps(event | fields).decode())

    async def respond(self, body: Json) -> None:
        self.history += body["input"]
        self.response_id, self.output, self.usages = f"{id(self):x}_{next(self.numbers)}", [], []
        self.clock_s, delegating = 0.0, body["multi_agent"]["enabled"]
        await self.emit(
            "response.created", response=self._response(body) | {"status": "in_progress"}
        )
        while (reply := self._think(body)).tool_calls:
            if not delegating:
                await self._ask(reply.tool_calls, [None] * len(reply.tool_calls))
                break
            await self._work_as_a_team(reply)
        else:
            await self._say(ROOT if delegating else None, reply.text)
            self.history.append({"role": "assistant", "content": reply.text})
        await self.emit("response.completed", response=self._response(body))

    async def too_late(self, inject: Json) -> None:
        error = {"code": "response_already_completed", "message": "The response has ended."}
        await self.emit(
            "response.inject.failed",
            response_id=inject["response_id"],
            input=inject["input"],
            error=error,
        )

    async def collect(self, results: int) -> None:
        for _ in range(results):
            self.history += (await self.receive())["input"]
            await self.emit("response.inject.created", response_id=f"resp_{self.response_id}")

    async def item(
        self, kind: str, agent: str | None, assumed: bool = False, **fields: object
    ) -> None:
        by = {"agent": {"agent_name": agent}} if agent else {}
        item = {"type": kind, "id": f"item_{next(self.numbers)}", **by, **fields}
        self.output.append(item)
        await self.emit(
            "response.output_item.done",
            item=item,
            output_index=len(self.output) - 1,
            assumed=assumed,
        )

    def _think(self, body: Json) -> Reply:
        request = RESPONSES.read_request({**body, "input": self.history})
        if self.case:
            request.attempt, request.routing = AttemptId("", self.case, 0), self.server.routing
            request.turn = sum(message.role == "user" for message in request.messages) - 1
        reply = self.server.model.reply_to(request) if self.case else self.server.reply_to(request)
        self._spend(reply.usage, reply.seconds)
        return reply

    async def _work_as_a_team(self, reply: Reply) -> None:
        calls = reply.tool_calls
        spawned = sum(item["type"] == "multi_agent_call" for item in self.output)
        helpers = [f"{ROOT}/part_{spawned + n}" for n in range(1, len(calls) + 1)]
        helpers = helpers if 1 < len(calls) <= MOST_SUBAGENTS - spawned else []
        for path in helpers:
            await self._spawn(path)
        # Each subagent reads the whole prompt twice: to ask for its tool, and to report.
        for _ in range(2 if helpers else 0):
            self.usages += [Usage(reply.usage.input_tokens, 0)] * len(helpers)
            self._spend(Usage(0, reply.usage.output_tokens), reply.seconds)
        await self._ask(calls, helpers or [ROOT] * len(calls))
        await self.collect(len(calls))
        tools = self.server.assistant.tools
        waits = (tools[call.name].latency_s for call in calls if call.name in tools)
        self._spend(Usage(0, 0), max((wait or 0 for wait in waits), default=0))
        for path in helpers:
            await self._say(path, "My part is done.")

    async def _spawn(self, path: str) -> None:
        spawn = {"call_id": f"spawn_{next(self.numbers)}", "action": "spawn_agent"}
        arguments = orjson.dumps(
            {"task_name": path.rpartition("/")[2], "message": "sealed"}
        ).decode()
        await self.item("multi_agent_call", ROOT, False, arguments=arguments, **spawn)
        named = _text(orjson.dumps({"task_name": path}).decode())
        await self.item("multi_agent_call_output", ROOT, False, output=named, **spawn)

    async def _ask(self, calls: list[ToolCall], agents: Sequence[str | None]) -> None:
        for call, agent in zip(calls, agents, strict=True):
            fields = {
                "call_id": f"call_{next(self.numbers)}",
                "name": call.name,
                "arguments": call.arguments,
            }
            self.history.append({"type": "function_call", **fields})
            await self.item("function_call", agent, call.assumed, status="completed", **fields)

    async def _say(self, agent: str | None, text: str) -> None:
        await self.item(
            "message",
            agent,
            role="assistant",
            status="completed",
            phase="final_answer",
            content=_text(text),
        )

    def _spend(self, usage: Usage, seconds: float | None) -> None:
        self.usages.append(usage)
        self.clock_s = None if self.clock_s is None or seconds is None else self.clock_s + seconds

    def _response(self, body: Json) -> Json:
        reply = Reply(usage=_added(self.usages))
        response = RESPONSES.write_reply(reply, body["model"], self.response_id)
        return response | {"output": self.output}


def _added(usages: Sequence[Usage]) -> Usage:
    inputs, outputs = [u.input_tokens for u in usages], [u.output_tokens for u in usages]
    if not usages or None in inputs + outputs:
        return Usage()
    return Usage(sum(filter(None, inputs)), sum(filter(None, outputs)))


def _text(text: str) -> list[Json]:
    return [{"type": "output_text", "text": text, "annotations": []}]

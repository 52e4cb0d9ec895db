"""A hosted attempt's WebSocket: the same limits, budget and records as any other model call."""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace
from typing import Literal

import orjson
from openai.resources.beta.responses.responses import AsyncResponsesConnection
from websockets.exceptions import ConnectionClosed

from archlab.errors import RunStopped
from archlab.evalsets import Assistant
from archlab.records import (
    ROOT,
    Fault,
    Frame,
    Json,
    NoReply,
    Reply,
    Routing,
    Team,
    ToolCall,
    digest,
)

from .attempt import current, refuse_build
from .exchange import Exchange, Model
from .gateway import Gateway, given_up
from .tools import ToolLayer
from .vetting import parse_arguments, reject
from .wire import RESPONSES
from .wire.parts import read_tool_call, read_usage, text_of

TOO_LATE = "response_already_completed"
ENDINGS: dict[str, Fault | None] = {
    "response.completed": None,
    "response.incomplete": "cut_off",
    "response.failed": "broken_off",
}


class HostedSocket:
    """Implements `archlab.architectures.Socket`. Nothing on it is ever retried."""

    def __init__(
        self,
        gateway: Gateway,
        model: Model,
        routing: Routing,
        tools: ToolLayer,
        assistant: Assistant,
    ) -> None:
        if model.dial is None:
            raise refuse_build("hosted mode needs the architecture `hosted` and an openai: model.")
        self._gateway = gateway
        self._routing = routing
        self._tools = tools
        self._assistant = assistant
        self._model = replace(model, wire=RESPONSES)
        self._dialer = model.dial
        self._attempt = current()
        self._connection: AsyncResponsesConnection | None = None
        self._opened = self._sent_at = self._deadline = 0.0
        self._exchange: Exchange | None = None
        # What has come of the response under way, or None between responses.
        self._reply: Reply | None = None
        self._started = False
        self._seen: set[str] = set()
        self._ended: set[str] = set()
        self._errors: dict[str, str | None] = {}

    @property
    def team(self) -> Team:
        return self._attempt.teams[-1]

    def cap(self, reason: str) -> Exception:
        self._settle(None, "broken_off")
        return self._attempt.end("capped", reason)

    async def send(self, event: Json) -> None:
        try:
            if event["type"] == "response.create":
                await self._begin(event := {**event, "model": self._model.name})
            assert self._connection
            self._journal("sent", event)
            # If the socket has closed, `receive` says so.
            with suppress(ConnectionClosed):
                await self._connection.send_raw(orjson.dumps(event).decode())
        except RunStopped as stop:
            raise self._attempt.stop(stop) from None

    async def receive(self) -> tuple[Json, list[Json]]:
        try:
            while True:
                event = await self._next_event()
                # Each response is counted once, however often its end is announced.
                if (event.get("response") or {}).get("id") not in self._ended:
                    return event, self._read(event)
        except TimeoutError:
            raise self.cap(
                f"cap of {self._gateway.limits.seconds_per_turn:g} s for a turn"
            ) from None
        except ConnectionClosed:
            raise self._fail(NoReply("the socket closed early", "give_up", True)) from None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise self._fail(NoReply("a frame is no event", "give_up", True)) from None
        except RunStopped as stop:
            raise self._attempt.stop(stop) from None

    async def run_tool(self, function_call: Json) -> str:
        call = read_tool_call(function_call["call_id"], function_call)
        if error := self._errors.get(call.id):
            return error
        tool = self._assistant.tools[call.name]
        began = time.perf_counter()
        text = await self._tools.call(tool, parse_arguments(call.arguments) or {}, call.id)
        if tool.latency_s and self._delegating and not self._dialer.rehearsal:
            # A team's response is timed whole, so a declared wait has to really happen in it.
            await asyncio.sleep(tool.latency_s - (time.perf_counter() - began))
        return text

    @property
    def _delegating(self) -> bool:
        return bool(self._exchange and self._exchange.request.body["multi_agent"]["enabled"])

    async def _begin(self, body: Json) -> None:
        attempt, limits = self._attempt, self._gateway.limits
        if len(attempt.teams) <= attempt.turn_index:
            attempt.teams.append(Team())
            self._seen, self._deadline = set(), attempt.loop.time() + limits.seconds_per_turn
        agent = "team" if body["multi_agent"]["enabled"] else "assistant"
        self._exchange = self._gateway.admit(attempt, body, agent, self._model, self._routing)
        try:
            await self._connect()
        except NoReply as failure:
            raise self._fail(failure) from None
        # A team's usage comes only at its end, and no limit on output is known to bound it.
        at_least_usd = limits.usd_per_attempt - attempt.spent_usd if self._delegating else 0
        queued = attempt.loop.time()
        await self._exchange.depart(lambda: self._gateway.stopped, at_least_usd)
        self._deadline += attempt.loop.time() - queued
        self._reply, self._sent_at, self._started = Reply(), time.perf_counter(), False

    async def _connect(self) -> None:
        if self._connection is None:
            self._connection = await self._dialer.dial(self._attempt.id)
            self._attempt.resources.push_async_callback(self._connection.close)
            self._attempt.resources.callback(self._settle, None, "broken_off")
            self._opened = time.perf_counter()

    async def _next_event(self) -> Json:
        assert self._connection
        async with asyncio.timeout_at(self._deadline):
            event: Json = orjson.loads(await self._connection.recv_bytes())
        if event["type"] == "error":
            # An error may quote the key, in its message or its headers.
            message = self._dialer.server.complaint(orjson.dumps(event))
            event["error"] = {**event["error"], "message": message, "headers": None}
        self._started |= event["type"].startswith("response.")
        self._journal("received", event)
        return event

    def _read(self, event: Json) -> list[Json]:
        kind, server = event["type"], self._dialer.server
        if kind == "error":
            raise self._fail(server.refusal(event.get("status") or 400, orjson.dumps(event), {}))
        if kind == "response.inject.failed" and (code := event["error"]["code"]) != TOO_LATE:
            raise self._fail(NoReply(f"a tool result was refused: {code}", "give_up", True))
        fresh = [item for item in _finished_items(event) if self._take(item, event)]
        if kind in ENDINGS:
            self._ended.add(event["response"]["id"])
            self._settle(event, ENDINGS[kind])
        if kind == "response.failed":
            said = server.complaint(orjson.dumps({"error": event["response"].get("error")}))
            raise self._attempt.end("provider_error", f"the response failed: {said}")
        return fresh

    def _take(self, item: Json, event: Json) -> bool:
        """Note an output item, unless it is a duplicate."""
        if (key := _identity(item)) in self._seen or not (self._reply and self._exchange):
            return False
        self._seen.add(key)
        self.team.see(item)
        if item["type"] == "function_call":
            self._reply.tool_calls.append(self._vetted(item, event, self._exchange))
        elif item["type"] == "message" and Team.agent_of(item) in (ROOT, None):
            self._reply.text = text_of(item["content"]) or self._reply.text
        return True

    def _vetted(self, item: Json, event: Json, exchange: Exchange) -> ToolCall:
        call = read_tool_call(item["call_id"], item)
        if self._dialer.rehearsal and event.get("assumed"):
            call.assumed = True
            self._attempt.assumed.add(call.id)
        self._errors[call.id] = reject(call, parse_arguments(call.arguments), exchange.request)
        self._attempt.timeline.asked_at[call.id] = exchange.start_s + (self._elapsed(event) or 0)
        return call

    def _settle(self, ending: Json | None, fault: Fault | None) -> None:
        """Record the response under way. Without its ending, its usage is unknown."""
        reply, self._reply = self._reply, None
        if reply and self._exchange:
            reply.usage = read_usage(
                ending and ending["response"].get("usage"), "input_tokens", "output_tokens"
            )
            reply.seconds = self._elapsed(ending or {})
            self._exchange.record(reply, fault, team=self._delegating)

    def _fail(self, failure: NoReply) -> Exception:
        assert self._exchange
        # A request that was refused outright cost nothing. One that had begun may have.
        if self._reply is None or (not failure.maybe_billed and not self._started):
            self._reply = None
            self._exchange.miss(replace(failure, maybe_billed=False), retried=False)
        self._settle(None, "broken_off")
        return self._attempt.stop(given_up(failure, self._attempt, self._model.throttle))

    def _elapsed(self, event: Json) -> float | None:
        if self._dialer.rehearsal:
            return event.get("modelled_s")
        return time.perf_counter() - self._sent_at

    def _journal(self, direction: Literal["sent", "received"], event: Json) -> None:
        self._attempt.sink(
            Frame(self._attempt.id, direction, time.perf_counter() - self._opened, event)
        )


def _finished_items(event: Json) -> list[Json]:
    if event["type"] in ENDINGS:
        return list(event["response"].get("output") or ())
    return [event["item"]] if event["type"] == "response.output_item.done" else []


def _identity(item: Json) -> str:
    if item["type"] == "function_call":
        return str(item["call_id"])
    text = text_of(item["content"]) if item["type"] == "message" else ""
    return digest([item["type"], item.get("id"), item.get("call_id"), item.get("status"), text])

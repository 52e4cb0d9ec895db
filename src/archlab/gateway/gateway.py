"""The one path of every model call: limits, budget, retries, vetting and the record."""

import asyncio
from dataclasses import dataclass, field, replace
from itertools import count
from weakref import WeakSet

import orjson

from archlab.errors import InputError, RunStopped
from archlab.records import (
    Backend,
    Call,
    Json,
    Limits,
    Miss,
    ModelSettings,
    NoReply,
    Price,
    Reply,
    Request,
    Routing,
    Sent,
    Usage,
)

from .attempt import AttemptState, current
from .budget import Budget
from .oddities import oddity
from .retries import FAILURES_IN_A_ROW_THAT_STOP, Throttle, wait_before_retry
from .vetting import vet
from .wire import Wire

# A budget can bound a call only if its output is bounded.
PAID_OUTPUT_TOKENS = 8192
FAULTS = {"empty": "the reply was empty", "cut_off": "the reply was cut off at the token limit"}


@dataclass(frozen=True)
class Model:
    spec: str
    name: str
    wire: Wire
    backend: Backend
    price: Price | None
    settings: ModelSettings
    throttle: Throttle = field(default_factory=Throttle)


class Gateway:
    def __init__(self, limits: Limits, budget: Budget | None = None) -> None:
        """`budget` is None where no money is spent."""
        self.limits, self.budget = limits, budget
        self.stopped: Exception | None = None
        self._calls: WeakSet[asyncio.Task[Reply | None]] = WeakSet()

    def stop(self, cause: Exception) -> None:
        """Send nothing more, for any attempt."""
        self.stopped = self.stopped or cause

    async def abandon_calls(self) -> None:
        for call in (calls := list(self._calls)):
            call.cancel()
        await asyncio.gather(*calls, return_exceptions=True)

    async def complete(self, body: Json, agent: str, model: Model, routing: Routing) -> Json:
        """Answer a framework's request as its server would, or end the attempt."""
        attempt = current()
        self._admit(attempt)
        seq, attempt.requests = attempt.requests, attempt.requests + 1
        if attempt.rejected:
            model.wire.restore_rejected(body, attempt.rejected)
        model.wire.apply_settings(body, model.settings)
        request = model.wire.read_request(body)
        request.attempt, request.turn, request.routing = attempt.id, attempt.turn_index, routing
        call = asyncio.create_task(self._call(attempt, seq, agent, model, request))
        self._calls.add(call)
        attempt.in_flight.add(call)
        call.add_done_callback(attempt.in_flight.discard)
        # A call is paid for, so it is finished and recorded even if its branch is cancelled.
        if (reply := await asyncio.shield(call)) is None:
            raise attempt.halt or AssertionError("a call gives a reply or halts its attempt")
        return model.wire.write_reply(reply, model.name, f"lab{seq}")

    def _admit(self, attempt: AttemptState) -> None:
        limits = self.limits
        if halt := attempt.halt or self.stopped:
            raise attempt.stop(halt)
        if attempt.calls_this_turn >= limits.calls_per_turn:
            raise attempt.end("capped", f"cap of {limits.calls_per_turn} model calls in a turn")
        if attempt.timeline.latest >= limits.seconds_per_turn:
            raise attempt.end("capped", f"cap of {limits.seconds_per_turn:g} s for a turn")
        if self.budget and attempt.spent_usd >= limits.usd_per_attempt:
            raise attempt.end("capped", f"cap of ${limits.usd_per_attempt:g} for an attempt")
        attempt.calls_this_turn += 1

    async def _call(
        self, attempt: AttemptState, seq: int, agent: str, model: Model, request: Request
    ) -> Reply | None:
        """The reply for the framework, or None once the attempt has been halted."""
        follows = attempt.timeline.call_behind(request.last_call_id)
        start_s = attempt.timeline.call_start(follows)
        try:
            reply, held_usd, rationed = await self._send_with_retries(attempt, seq, model, request)
            passed_on = vet(reply, request, attempt, seq)
            call = Call(
                attempt.id,
                attempt.turn_index,
                seq,
                agent,
                model.spec,
                follows.seq if follows else None,
                attempt.keep(request.system),
                attempt.keep([*request.tools.values()], request.tools_hash),
                *attempt.keep_history(seq, request.messages),
                reply.text,
                reply.tool_calls,
                reply.usage,
                start_s if reply.start_s is None else reply.start_s,
                reply.seconds,
                *_costs(model.price, reply),
                cacheable_tokens=reply.cacheable_tokens,
                held_usd=held_usd,
                fault="cut_off"
                if reply.cut_off
                else None
                if reply.tool_calls or reply.text.strip()
                else "empty",
                oddity=oddity(request, reply, follows),
            )
            attempt.sink(call)
            attempt.timeline.add_call(call)
            if call.fault == "cut_off" and rationed and self.budget:
                raise self.budget.exhausted()
            if call.fault:
                raise attempt.end("failed", FAULTS[call.fault])
        except (RunStopped, InputError) as error:
            self.stop(error)
            attempt.halt = error
        except Exception as error:
            attempt.stop(error)
        else:
            # Frameworks' own counters are never used, and filling them in costs time.
            return replace(passed_on, usage=Usage())
        return None

    async def _send_with_retries(
        self, attempt: AttemptState, seq: int, model: Model, request: Request
    ) -> tuple[Reply, float, bool]:
        for tries in count(1):
            try:
                async with model.throttle:
                    return await self._send(attempt, seq, model, request)
            except NoReply as failure:
                wait = wait_before_retry(failure, tries, self.limits.retries)
                attempt.sink(
                    Miss(attempt.id, seq, failure.reason, wait is not None, failure.maybe_billed)
                )
                if wait is None:
                    raise _given_up(failure, attempt, model.throttle) from None
            await asyncio.sleep(wait)
        raise AssertionError("unreachable")

    async def _send(
        self, attempt: AttemptState, seq: int, model: Model, request: Request
    ) -> tuple[Reply, float, bool]:
        """The reply, what is held for it, and whether the budget lowered its length limit."""
        if self.stopped:
            raise self.stopped
        if not (self.budget and model.price):
            if model.settings.max_output_tokens:
                model.wire.limit_output(request.body, model.settings.max_output_tokens)
            return await model.backend.send(request), 0.0, False
        wanted = model.settings.max_output_tokens or PAID_OUTPUT_TOKENS
        reserved = await self.budget.reserve(model.price, len(orjson.dumps(request.body)), wanted)
        model.wire.limit_output(request.body, reserved.output_tokens)
        spent_usd = 0.0
        try:
            if self.stopped:
                raise self.stopped
            attempt.sink(Sent(attempt.id, seq, reserved.held_usd))
            spent_usd = reserved.held_usd
            reply = await model.backend.send(request)
            if (cost := model.price.cost(reply.usage)) is not None:
                spent_usd = cost
                self.budget.learn(reply.usage, cost)
            attempt.spent_usd += spent_usd
            return reply, spent_usd if cost is None else 0.0, reserved.output_tokens < wanted
        except NoReply as failure:
            spent_usd *= failure.maybe_billed
            raise
        finally:
            self.budget.release(reserved, spent_usd)


def _given_up(failure: NoReply, attempt: AttemptState, throttle: Throttle) -> Exception:
    if failure.action in ("stop", "reconnect"):
        return RunStopped(failure.reason)
    throttle.failures_in_a_row += failure.action != "give_up"
    if throttle.failures_in_a_row >= FAILURES_IN_A_ROW_THAT_STOP:
        return RunStopped(f"The server keeps failing: {failure.reason}.")
    return attempt.end("provider_error", failure.reason)


def _costs(price: Price | None, reply: Reply) -> tuple[float | None, float | None, float | None]:
    """As billed, as if nothing were cached, and with a modelled warm cache."""
    if price is None:
        return None, None, None
    cold = Usage(reply.usage.input_tokens, reply.usage.output_tokens)
    warm = Usage(cold.input_tokens, cold.output_tokens, reply.cacheable_tokens or 0)
    modelled = None if reply.cacheable_tokens is None else price.cost(warm)
    return price.cost(reply.usage), price.cost(cold), modelled

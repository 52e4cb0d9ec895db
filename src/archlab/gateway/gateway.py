"""The one path of every model call: limits, budget, retries, vetting and the record."""

import asyncio
from collections.abc import Mapping
from weakref import WeakSet

from archlab.errors import InputError, RunStopped
from archlab.records import Json, Limits, NoReply, Reply, Routing

from .attempt import AttemptState, current
from .budget import Budget
from .exchange import Exchange, Model
from .retries import FAILURES_IN_A_ROW_THAT_STOP, Throttle, wait_before_retry
from .vetting import vet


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

    async def complete(
        self,
        body: Json,
        agent: str,
        model: Model,
        routing: Routing,
        stand_ins: Mapping[str, str] = {},
    ) -> Json:
        """Answer a framework's request as its server would, or end the attempt.

        `stand_ins` gives the names under which the framework knows some of the tools.
        """
        attempt = current()
        exchange = self.admit(attempt, body, agent, model, routing)
        call = asyncio.create_task(self._call(exchange, stand_ins))
        self._calls.add(call)
        attempt.in_flight.add(call)
        call.add_done_callback(attempt.in_flight.discard)
        # A call is paid for, so it is finished and recorded even if its branch is cancelled.
        if (reply := await asyncio.shield(call)) is None:
            raise attempt.halt or AssertionError("a call gives a reply or halts its attempt")
        return model.wire.write_reply(reply, model.name, f"lab{exchange.seq}")

    def admit(
        self, attempt: AttemptState, body: Json, agent: str, model: Model, routing: Routing
    ) -> Exchange:
        """Count a request against the attempt's caps, and make it ready to leave."""
        if halt := attempt.halt or self.stopped:
            raise attempt.stop(halt)
        if cap := self._cap_reached(attempt):
            raise attempt.end("capped", f"cap of {cap}")
        attempt.calls_this_turn += 1
        if attempt.real_names:
            model.wire.restore(body, attempt.real_names, attempt.errors)
        model.wire.apply_settings(body, model.settings)
        request = model.wire.read_request(body)
        request.attempt, request.turn, request.routing = attempt.id, attempt.turn_index, routing
        return Exchange(attempt, agent, model, request, self.budget)

    def _cap_reached(self, attempt: AttemptState) -> str | None:
        limits = self.limits
        if attempt.calls_this_turn >= limits.calls_per_turn:
            return f"{limits.calls_per_turn} model calls in a turn"
        if attempt.timeline.latest >= limits.seconds_per_turn:
            return f"{limits.seconds_per_turn:g} s for a turn"
        if self.budget and attempt.spent_usd >= limits.usd_per_attempt:
            return f"${limits.usd_per_attempt:g} for an attempt"
        return None

    async def _call(self, exchange: Exchange, stand_ins: Mapping[str, str]) -> Reply | None:
        """The reply for the framework, or None once the attempt has been halted."""
        attempt = exchange.attempt
        try:
            reply = await self._send_with_retries(exchange)
            passed_on = vet(reply, exchange, stand_ins)
            empty = not (reply.tool_calls or reply.text.strip())
            exchange.record(reply, "cut_off" if reply.cut_off else "empty" if empty else None)
        except (RunStopped, InputError) as error:
            self.stop(error)
            attempt.halt = error
        except Exception as error:
            attempt.stop(error)
        else:
            return passed_on
        return None

    async def _send_with_retries(self, exchange: Exchange) -> Reply:
        throttle, tries = exchange.model.throttle, 0
        while True:
            try:
                async with throttle:
                    await exchange.depart(lambda: self.stopped or exchange.attempt.halt)
                    return await exchange.model.backend.send(exchange.request)
            except NoReply as failure:
                wait = wait_before_retry(failure, tries := tries + 1, self.limits.retries)
                exchange.miss(failure, retried=wait is not None)
                if wait is None:
                    raise given_up(failure, exchange.attempt, throttle) from None
            await asyncio.sleep(wait)


def given_up(failure: NoReply, attempt: AttemptState, throttle: Throttle) -> Exception:
    if failure.action in ("stop", "reconnect"):
        return RunStopped(failure.reason)
    if failure.action != "give_up":
        throttle.failures_in_a_row += 1
    if throttle.failures_in_a_row >= FAILURES_IN_A_ROW_THAT_STOP:
        return RunStopped(f"The server keeps failing: {failure.reason}.")
    return attempt.end("provider_error", failure.reason)

"""One request on its way out and back: its claim on the budget, and its records."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import orjson

from archlab.records import (
    FAULTS,
    Backend,
    Call,
    Fault,
    Miss,
    ModelSettings,
    NoReply,
    Price,
    Reply,
    Request,
    Sent,
    Usage,
)

from .attempt import AttemptState
from .budget import Budget, Reservation
from .oddities import oddity
from .retries import Throttle
from .wire import Wire

if TYPE_CHECKING:
    from .dialer import Dialer

# A budget can bound a call only if its output is bounded.
PAID_OUTPUT_TOKENS = 8192


@dataclass(frozen=True)
class Model:
    spec: str
    name: str
    wire: Wire
    backend: Backend
    price: Price | None
    settings: ModelSettings
    # Opens a WebSocket to the Responses API, for hosted builds.
    dial: "Dialer | None" = None
    throttle: Throttle = field(default_factory=Throttle)


class Exchange:
    def __init__(
        self,
        attempt: AttemptState,
        agent: str,
        model: Model,
        request: Request,
        budget: Budget | None,
    ) -> None:
        self.attempt, self.agent, self.model, self.request = attempt, agent, model, request
        self.seq, attempt.requests = attempt.requests, attempt.requests + 1
        self.follows = attempt.timeline.call_behind(request.last_call_id)
        self.start_s = attempt.timeline.call_start(self.follows)
        self._budget = budget if model.price else None
        self._reserved: Reservation | None = None
        self._rationed = False

    async def depart(self, halted: Callable[[], Exception | None], at_least_usd: float = 0) -> None:
        """Wait until the budget covers the request. It is on disk before it can cost anything."""
        model, body, tokens = self.model, self.request.body, self.model.settings.max_output_tokens
        if self._budget and model.price:
            wanted = tokens or PAID_OUTPUT_TOKENS
            self._reserved = await self._budget.reserve(
                model.price, len(orjson.dumps(body)), wanted, at_least_usd
            )
            tokens = self._reserved.output_tokens
            self._rationed = tokens < wanted
        if halt := halted():
            self._release(0)
            raise halt
        if tokens:
            model.wire.limit_output(body, tokens)
        if self._reserved:
            self.attempt.sink(Sent(self.attempt.id, self.seq, self._reserved.held_usd))

    def miss(self, failure: NoReply, retried: bool) -> None:
        self._release(None if failure.maybe_billed else 0)
        self.attempt.sink(
            Miss(self.attempt.id, self.seq, failure.reason, retried, failure.maybe_billed)
        )

    def record(self, reply: Reply, fault: Fault | None, team: bool = False) -> None:
        """Settle the cost and write the call. An empty or cut-off reply ends the attempt."""
        attempt, request = self.attempt, self.request
        billed, uncached, cached = _costs(self.model.price, reply)
        if self._budget and billed is not None:
            self._budget.learn(reply.usage, billed)
        charged = self._release(billed)
        attempt.spent_usd += charged
        call = Call(
            attempt.id,
            attempt.turn_index,
            self.seq,
            self.agent,
            self.model.spec,
            self.follows.seq if self.follows else None,
            attempt.keep(request.system),
            attempt.keep([*request.tools.values()], request.tools_hash),
            *attempt.keep_history(self.seq, request.messages),
            text=reply.text,
            tool_calls=reply.tool_calls,
            usage=reply.usage,
            start_s=self.start_s if reply.start_s is None else reply.start_s,
            seconds=reply.seconds,
            cost_usd=billed,
            uncached_cost_usd=uncached,
            cached_cost_usd=cached,
            cacheable_tokens=reply.cacheable_tokens,
            held_usd=charged if billed is None else 0.0,
            fault=fault,
            oddity=None if team else oddity(request, reply, self.follows),
            team=team,
        )
        attempt.sink(call)
        attempt.timeline.add_call(call)
        if fault == "cut_off" and self._rationed and self._budget:
            raise self._budget.exhausted()
        if fault in FAULTS:
            raise attempt.end("failed", FAULTS[fault])

    def _release(self, cost_usd: float | None) -> float:
        """What the budget is charged: the cost, or if that is unknown, the likely cost."""
        reserved, self._reserved = self._reserved, None
        if not (self._budget and reserved):
            return 0.0
        charged = reserved.held_usd if cost_usd is None else cost_usd
        self._budget.release(reserved, charged)
        return charged


def _costs(price: Price | None, reply: Reply) -> tuple[float | None, float | None, float | None]:
    """As billed, as if nothing were cached, and with a modelled warm cache."""
    if price is None:
        return None, None, None
    cold = Usage(reply.usage.input_tokens, reply.usage.output_tokens)
    warm = Usage(cold.input_tokens, cold.output_tokens, reply.cacheable_tokens or 0)
    modelled = None if reply.cacheable_tokens is None else price.cost(warm)
    return price.cost(reply.usage), price.cost(cold), modelled

"""Keeping all that a run spends under one figure."""

import asyncio
from typing import NamedTuple

from archlab.errors import BudgetReached
from archlab.records import Price, Trace, Usage

SHORTEST_USEFUL_REPLY = 64


class Reservation(NamedTuple):
    usd: float
    output_tokens: int
    # What stays set aside if the call is never settled: its likely cost, not its worst.
    held_usd: float


class Budget:
    """A call leaves only if the budget covers its worst case, beside all that is in flight."""

    def __init__(self, limit_usd: float) -> None:
        self.limit_usd = limit_usd
        # Includes what is held for calls of unknown cost.
        self.spent_usd = 0.0
        self._reserved: list[float] = []
        self._costliest_call = 0.0
        self._longest_reply = SHORTEST_USEFUL_REPLY
        self._probed = False
        self._settled = asyncio.Event()

    @property
    def left_usd(self) -> float:
        return self.limit_usd - self.spent_usd

    def exhausted(self) -> BudgetReached:
        return BudgetReached(
            f"The budget of ${self.limit_usd:g} does not cover more: "
            f"${self.spent_usd:.4f} is spent or set aside."
        )

    async def reserve(
        self, price: Price, request_bytes: int, output_tokens: int, at_least_usd: float
    ) -> Reservation:
        # Two bytes a token is about twice what English and JSON really take.
        rate = price.at(request_bytes // 2)
        input_usd = request_bytes / 2 * max(rate.input, rate.cache_write or 0) / 1e6

        def worst(tokens: int) -> float:
            return max(input_usd + tokens * rate.output / 1e6, self._costliest_call, at_least_usd)

        def fits_beside_others() -> bool:
            # The first call goes alone, in case the server bills far more than a request suggests.
            return self._probed and sum(self._reserved) + worst(output_tokens) <= self.left_usd

        while self._reserved and not fits_beside_others():
            self._settled.clear()
            await self._settled.wait()
        if worst(output_tokens) > self.left_usd:
            # The last of the money can still buy a reply with a lower limit on its length.
            if worst(min(self._longest_reply, output_tokens)) > self.left_usd:
                raise self.exhausted()
            output_tokens = int((self.left_usd - input_usd) / rate.output * 1e6)
        self._reserved.append(usd := worst(output_tokens))
        likely = input_usd * 0.6 + min(2 * self._longest_reply, output_tokens) * rate.output / 1e6
        return Reservation(usd, output_tokens, max(likely, self._costliest_call, at_least_usd))

    def release(self, reservation: Reservation, spent_usd: float) -> None:
        self._reserved.remove(reservation.usd)
        self.spent_usd += spent_usd
        self._probed = True
        self._settled.set()

    def charge_past(self, trace: Trace, spent_usd: float) -> None:
        """Take in a try from before a resume."""
        self.spent_usd += spent_usd
        for call in trace.calls:
            self.learn(call.usage, call.cost_usd or 0)

    def learn(self, usage: Usage, cost_usd: float) -> None:
        self._costliest_call = max(self._costliest_call, cost_usd)
        self._longest_reply = max(self._longest_reply, usage.output_tokens or 0)

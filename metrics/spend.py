"""What a set of tries cost, whether or not they count as attempts."""

from dataclasses import dataclass

from archlab.records import Trace


@dataclass(frozen=True, slots=True)
class Spend:
    tries: int = 0
    calls: int = 0
    # The sum over calls whose cost is known.
    known_usd: float = 0.0
    # Replies without usage or a price, and requests that may have been billed without a reply.
    unknown_cost_calls: int = 0
    # What the budget sets aside for those.
    held_usd: float = 0.0

    @classmethod
    def of(cls, trace: Trace) -> "Spend":
        return cls(
            1,
            len(trace.calls),
            sum(call.cost_usd or 0 for call in trace.calls),
            sum(call.cost_usd is None for call in trace.calls) + len(trace.lost),
            sum(call.held_usd for call in trace.calls) + sum(sent.held_usd for sent in trace.lost),
        )

    def __add__(self, other: "Spend") -> "Spend":
        return Spend(*(getattr(self, name) + getattr(other, name) for name in self.__slots__))

    @property
    def cost_usd(self) -> float | None:
        return None if self.unknown_cost_calls else self.known_usd

    @property
    def against_budget_usd(self) -> float:
        return self.known_usd + self.held_usd

"""A model's rates, and the cost of one call at those rates."""

from pydantic import Field, NonNegativeFloat

from .observed import Usage
from .strict import Strict

IDEAL_PRICED_AS = "gpt-6.1-sol"


class Price(Strict):
    """US dollars per million tokens. Cache rates default to the input rate."""

    input: NonNegativeFloat
    output: NonNegativeFloat
    cached: NonNegativeFloat | None = None
    cache_write: NonNegativeFloat | None = None
    # A call with more input tokens than a key is billed whole at that key's rates.
    above: dict[int, "Price"] = Field(default_factory=dict)

    def at(self, input_tokens: int) -> "Price":
        passed = [start for start in self.above if input_tokens > start]
        return self.above[max(passed)] if passed else self

    def cost(self, usage: Usage) -> float | None:
        if usage.input_tokens is None or usage.output_tokens is None:
            return None
        rate = self.at(usage.input_tokens)
        cached_rate = rate.input if rate.cached is None else rate.cached
        write_rate = rate.input if rate.cache_write is None else rate.cache_write
        plain = usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens
        return (
            plain * rate.input
            + usage.cached_tokens * cached_rate
            + usage.cache_write_tokens * write_rate
            + usage.output_tokens * rate.output
        ) / 1e6

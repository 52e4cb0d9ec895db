"""A model's rates, and the cost of one call at those rates."""

from pydantic import BaseModel, ConfigDict, NonNegativeFloat

from .observed import Usage

IDEAL_PRICED_AS = "gpt-6.1-sol"


class Price(BaseModel):
    """US dollars per million tokens. Cache rates default to the input rate."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)

    input: NonNegativeFloat
    output: NonNegativeFloat
    cached: NonNegativeFloat | None = None
    cache_write: NonNegativeFloat | None = None
    # A call with more input tokens than a key is billed whole at that key's rates.
    above: dict[int, "Price"] = {}

    def at(self, input_tokens: int) -> "Price":
        passed = [start for start in self.above if input_tokens > start]
        return self.above[max(passed)] if passed else self

    def cost(self, usage: Usage) -> float | None:
        if usage.input_tokens is None or usage.output_tokens is None:
            return None
        rate = self.at(usage.input_tokens)
        plain = usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens
        return (
            plain * rate.input
            + usage.cached_tokens * (rate.input if rate.cached is None else rate.cached)
            + usage.cache_write_tokens
            * (rate.input if rate.cache_write is None else rate.cache_write)
            + usage.output_tokens * rate.output
        ) / 1e6

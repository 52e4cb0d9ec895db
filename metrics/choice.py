"""Which arm the evidence favours. The baseline stays unless another arm earns its place."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from .comparison import Comparison

Reason = Literal["passes more", "costs less", "is faster"]
# A modelled saving smaller than this is within the error of estimating tokens from length.
SMALLEST_MODELLED_SAVING = 0.05


@dataclass(frozen=True)
class Choice:
    arm: str
    reason: Reason


def choose(comparisons: Mapping[str, Comparison], modelled: bool) -> Choice | None:
    """Quality comes before cost, and cost before speed. None keeps the baseline."""
    if modelled:
        return _lowest_floor(comparisons)
    if better := [arm for arm, c in comparisons.items() if c.found("pass_rate", better=True)]:
        best = max(better, key=lambda arm: (_gain(comparisons[arm]), -_expense(comparisons[arm])))
        return Choice(best, "passes more")
    # An arm that gives up early is cheap and fast, so neither counts if it passed fewer cases.
    sound = {arm: c for arm, c in comparisons.items() if "pass_rate" in c.figures and _gain(c) >= 0}
    if cheaper := [arm for arm, c in sound.items() if c.found("cost", better=True) or _leaner(c)]:
        return Choice(min(cheaper, key=lambda arm: _expense(sound[arm])), "costs less")
    faster = [arm for arm, c in sound.items() if c.found("p95", better=True) and _expense(c) <= 1]
    fastest = min(faster, key=lambda arm: sound[arm].figures["p95"].arm, default=None)
    return None if fastest is None else Choice(fastest, "is faster")


def _lowest_floor(comparisons: Mapping[str, Comparison]) -> Choice | None:
    serving = {arm: _expense(c) for arm, c in comparisons.items() if not c.lost}
    cheaper = [arm for arm, ratio in serving.items() if ratio < 1 - SMALLEST_MODELLED_SAVING]
    return Choice(min(cheaper, key=serving.__getitem__), "costs less") if cheaper else None


def _gain(comparison: Comparison) -> float:
    return round(comparison.figures["pass_rate"].difference, 9)


def _leaner(comparison: Comparison) -> bool:
    return "cost" not in comparison.figures and comparison.found("tokens", better=True)


def _expense(comparison: Comparison) -> float:
    """The ratio of cost, or of tokens where there is no price. Unknown is never cheap."""
    ratios = (gap.ratio for name in ("cost", "tokens") if (gap := comparison.figures.get(name)))
    return next((ratio for ratio in ratios if ratio is not None), float("inf"))

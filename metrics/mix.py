"""An arm's figures under another mix of request shapes, with no new calls."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from .numbers import known, total
from .scores import AttemptScore
from .summary import summarize


@dataclass(frozen=True)
class Mixed:
    calls_per_case: float | None
    tokens_per_case: float | None
    cost_per_case_usd: float | None
    pass_rate: float | None
    p95_latency_s: float | None
    coordination_ratio: float | None


def reweight(
    by_shape: Mapping[str, Sequence[AttemptScore]], weights: Mapping[str, float], modelled: bool
) -> Mixed:
    shares = {shape: weight / sum(weights.values()) for shape, weight in weights.items() if weight}
    summaries = {shape: summarize(by_shape[shape], modelled) for shape in shares}
    valid = {shape: [score for score in by_shape[shape] if not score.invalid] for shape in shares}
    weighted = [
        (score, shares[shape] / len(scores)) for shape, scores in valid.items() for score in scores
    ]

    def mixed(figure: str) -> float | None:
        values = ((getattr(summaries[shape], figure), share) for shape, share in shares.items())
        return total(None if value is None else value * share for value, share in values)

    return Mixed(
        calls_per_case=mixed("calls_per_case"),
        tokens_per_case=mixed("tokens_per_case"),
        cost_per_case_usd=mixed("cost_per_case_usd"),
        pass_rate=mixed("pass_rate"),
        p95_latency_s=_quantile(
            [(s, w) for score, w in weighted for s in known(score.latencies_s)], 0.95
        ),
        coordination_ratio=_quantile(
            [(r, w) for score, w in weighted for r in known([score.coordination_ratio])], 0.5
        ),
    )


def _quantile(weighted: list[tuple[float, float]], level: float) -> float | None:
    ordered = sorted(weighted)
    reached = list(accumulate(weight for _, weight in ordered))
    return ordered[bisect_left(reached, level * reached[-1])][0] if ordered else None

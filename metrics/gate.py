"""Holding an arm to a line."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from .coordination import Buckets
from .numbers import percentile, too_many
from .scores import AttemptScore

Ratio = Literal["coordination", "transcript"]
WORST_CASES_NAMED = 3


@dataclass(frozen=True)
class Check:
    """`passed` is None when the run cannot tell."""

    arm: str
    name: str
    passed: bool | None
    message: str
    details: tuple[str, ...] = ()


def coordination_check(
    arm: str, scores: Sequence[AttemptScore], line: float, ratio: Ratio
) -> Check:
    name = f"{ratio}_ratio"
    rated = [
        (getattr(s, name), s) for s in scores if not s.invalid and getattr(s, name) is not None
    ]
    median = percentile((value for value, _ in rated), 50)
    if median is None or too_many(len(scores) - len(rated), len(scores)):
        return Check(
            arm, name, None, f"no ratio for {len(scores) - len(rated)} of {len(scores)} attempts"
        )
    # Rounding keeps the error of floating point from failing a median that is on the line.
    if round(median, 9) <= line:
        return Check(arm, name, True, f"median {median:.3f} is within {line:.2f}")
    buckets = Buckets.added(score.buckets for _, score in rated)
    worst_by_case = {score.case: value for value, score in sorted(rated, key=lambda pair: pair[0])}
    worst = sorted(worst_by_case.items(), key=lambda pair: (-pair[1], pair[0]))[:WORST_CASES_NAMED]
    details = (
        "output tokens: " + ", ".join(f"{b} {_count(n)}" for b, n in buckets._asdict().items()),
        "worst cases: " + ", ".join(f"{case} ({value:.2f})" for case, value in worst),
    )
    return Check(arm, name, False, f"median {median:.3f} is over {line:.2f}", details)


def _count(tokens: int | None) -> str:
    return "unknown" if tokens is None else f"{tokens:,}"

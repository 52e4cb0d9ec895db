"""Arithmetic in which an unknown stays unknown."""

from collections.abc import Iterable
from typing import TypeVar

Number = TypeVar("Number", int, float)
Interval = tuple[float, float]
SIGNIFICANT_AT = 0.05


def total(values: Iterable[Number | None]) -> Number | None:
    every = list(values)
    present = known(every)
    # Sorted, so that the order in which parallel calls came in cannot change the last digit.
    return sum(sorted(present)) if len(present) == len(every) else None


def known(values: Iterable[Number | None]) -> list[Number]:
    return [value for value in values if value is not None]


def too_many(missing: int, whole: int) -> bool:
    """Past a tenth, what is left may not stand for the whole."""
    return missing * 10 > whole


def mostly_known(values: Iterable[float | None]) -> list[float]:
    """The known values, or none at all if too many are missing."""
    every = list(values)
    present = known(every)
    return [] if too_many(len(every) - len(present), len(every)) else present


def share(part: float | None, whole: float | None) -> float | None:
    return None if part is None or not whole else part / whole


def mean(values: Iterable[float | None]) -> float | None:
    every = list(values)
    return share(total(every), len(every))


def percentile(values: Iterable[float], percent: float) -> float | None:
    """Interpolates between neighbours, as numpy and pandas do."""
    ordered = sorted(values)
    if not ordered:
        return None
    index, fraction = divmod((len(ordered) - 1) * percent / 100, 1)
    low, high = ordered[int(index)], ordered[min(int(index) + 1, len(ordered) - 1)]
    return low + (high - low) * fraction

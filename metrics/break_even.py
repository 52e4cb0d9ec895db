"""Where a split starts to pay."""

from collections.abc import Mapping
from itertools import pairwise

from .comparison import Comparison


def break_even(by_size: Mapping[int, Comparison], figure: str) -> float | None:
    """The size from which the arm stays cheaper than its baseline, or None if it ends dearer.

    Cost is linear in size, so the crossing lies on the line between its two neighbours.
    """
    gaps = [(size, by_size[size].figures[figure].difference) for size in sorted(by_size)]
    if gaps[-1][1] >= 0:
        return None
    for (low, dearer), (high, cheaper) in reversed(list(pairwise(gaps))):
        if dearer >= 0:
            return low + (high - low) * dearer / (dearer - cheaper)
    return gaps[0][0]

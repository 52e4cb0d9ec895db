"""Tests and intervals for paired cases that hold at small sizes.

If two arms are equal, swapping their results on any set of cases changes nothing. The sign-flip
test asks how often a random swap gives a gap as large as the one seen. The intervals invert that
test: they are quantiles of the estimate over the same random sets of cases (Hartigan, 1969).
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from .numbers import SIGNIFICANT_AT, Interval

Values = NDArray[np.float64]

# Up to this many cases, every possible swap is tried. Above it, as many as that are drawn.
EXACT_UP_TO = 14
# More cases than this are dealt into this many blocks that swap together, which is still valid.
MOST_BLOCKS = 256
# With fewer cases, no swap is as rare as SIGNIFICANT_AT.
FEWEST_FOR_INTERVAL = 6
MOST_CELLS = 8_000_000


def sign_flip_p(differences: Values) -> float:
    """Two-sided. Cases that tie carry no evidence."""
    blocks = _in_blocks(differences[np.abs(differences) > 1e-12])
    flipped = blocks.sum() - 2 * _sums_over_swaps(blocks)
    return _share_as_large(flipped, blocks.sum())


def intervals(
    arm: Values, baseline: Values, counts: bool
) -> tuple[Interval | None, Interval | None]:
    """95% intervals of the difference and of the ratio of the means.

    Counts mostly tie, and 40 ties do not prove two arms equal. So they get one imagined win and
    one imagined loss, as in the interval of Bonett and Price (2012).
    """
    if len(arm) < FEWEST_FOR_INTERVAL:
        return None, None
    if counts:
        arm, baseline = np.append(arm, [1, 0]), np.append(baseline, [0, 1])
    ours, theirs, cases = (
        _sums_over_swaps(_in_blocks(v)) for v in (arm, baseline, np.ones(len(arm)))
    )
    return _middle(ours - theirs, cases), _middle(ours, theirs)


def p95_inference(
    arm: Sequence[Sequence[float]], baseline: Sequence[Sequence[float]]
) -> tuple[float, Interval | None, Interval | None]:
    """The p-value and both intervals for p95, from each case's turn latencies."""
    (ours, our_cases), (theirs, their_cases) = _flat(arm), _flat(baseline)
    blocks = min(len(arm), MOST_BLOCKS)
    swaps = _swaps(blocks)[: max(2000, MOST_CELLS // len(ours))].astype(bool)
    # A column for each block as it is, and one for its opposite.
    sides = np.concatenate([~swaps, swaps], axis=1)
    pooled, column = np.append(ours, theirs), np.append(our_cases, their_cases + blocks)
    gaps = _p95s(pooled, column, sides) - _p95s(pooled, column, ~sides)
    on_ours, on_theirs = _p95s(ours, our_cases, swaps[1:]), _p95s(theirs, their_cases, swaps[1:])
    everywhere = np.ones(len(on_ours))
    return (
        _share_as_large(gaps, gaps[0]),
        _middle(on_ours - on_theirs, everywhere),
        _middle(on_ours, on_theirs),
    )


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false alarm among them is at most SIGNIFICANT_AT."""
    adjusted, running = list(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[index] = running = min(1.0, max(running, (len(p_values) - rank) * p_values[index]))
    return adjusted


def _swaps(count: int) -> NDArray[np.uint8]:
    """Rows of 0 and 1 that say which blocks swap. The first swaps none."""
    if count <= EXACT_UP_TO:
        return (np.arange(2**count)[:, None] >> np.arange(count) & 1).astype(np.uint8)
    return _drawn_swaps()[:, :count]


@cache
def _drawn_swaps() -> NDArray[np.uint8]:
    rows = np.random.default_rng(0).integers(0, 2, (2**EXACT_UP_TO, MOST_BLOCKS), dtype=np.uint8)
    rows[0] = 0
    return rows


def _sums_over_swaps(blocks: Values) -> Values:
    # Unlike `@`, einsum makes no copy of the swaps as floats.
    return np.asarray(np.einsum("rb,b->r", _swaps(len(blocks)), blocks))


def _in_blocks(values: Values) -> Values:
    return np.bincount(np.arange(len(values)) % MOST_BLOCKS, values).astype(np.float64)


def _share_as_large(gaps: Values, seen: float) -> float:
    return float(np.mean(np.abs(gaps) >= abs(seen) * (1 - 1e-9) - 1e-15))


def _middle(above: Values, below: Values) -> Interval | None:
    """The middle 95% of the quotients, or None if too many are undefined to bound it."""
    defined = below > 0
    undefined, cut = int((~defined).sum()), int(len(below) * SIGNIFICANT_AT / 2)
    if undefined > cut:
        return None
    quotients = np.sort(above[defined] / below[defined])
    return float(quotients[cut - undefined]), float(quotients[undefined - cut - 1])


def _flat(by_case: Sequence[Sequence[float]]) -> tuple[Values, NDArray[np.int64]]:
    blocks = np.repeat(np.arange(len(by_case)) % MOST_BLOCKS, [len(values) for values in by_case])
    return np.array([value for values in by_case for value in values]), blocks


def _p95s(values: Values, column: NDArray[np.int64], chosen: NDArray[np.bool_]) -> Values:
    """For each row of `chosen`, the p95 of the values whose column it takes."""
    slowest = np.argsort(-values)[: len(values) // 5 + 20]
    taken = np.einsum("rc,c->r", chosen, np.bincount(column, minlength=chosen.shape[1]))
    ranks = (taken * 0.05).astype(int)
    places = []
    # In slices, to bound the memory.
    for rows in np.array_split(np.arange(len(chosen)), 64):
        seen = chosen[rows][:, column[slowest]].cumsum(axis=1, dtype=np.int32)
        places.append((seen <= ranks[rows, None]).sum(axis=1))
    return np.asarray(values[slowest[np.minimum(np.concatenate(places), len(slowest) - 1)]])

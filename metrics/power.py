"""How large a difference in pass rate a number of cases can show."""

import math
from statistics import NormalDist

from .comparison import TESTED
from .numbers import SIGNIFICANT_AT

POWER = 0.8
# Before a run there is no data, so arms are assumed to also disagree by chance on this share.
CHANCE_DISAGREEMENT = 0.1


def cases_needed(gain: float, variance: float, other_arms: int) -> int:
    """Cases that give a true gain an 80% chance of being found, after Holm's correction."""
    alpha, normal = SIGNIFICANT_AT / (other_arms * len(TESTED)), NormalDist()
    # Under the test's null hypothesis the differences spread around 0, not around the gain.
    spread = normal.inv_cdf(1 - alpha / 2) * math.sqrt(variance + gain**2)
    spread += normal.inv_cdf(POWER) * math.sqrt(variance)
    # The last term allows for the steps of an exact test.
    return math.ceil((spread / gain) ** 2 + 1 / gain)


def detectable_gain(cases: int, other_arms: int) -> float | None:
    """The smallest such gain, in steps of a point, or None if the cases are too few for any."""
    for points in range(1, 91):
        gain = points / 100
        if cases_needed(gain, gain + CHANCE_DISAGREEMENT - gain**2, other_arms) <= cases:
            return gain
    return None

"""Colours that stay apart for colour-blind readers. Whatever has a colour also has a label."""

from collections.abc import Collection
from itertools import cycle

from archlab.architectures import BUILT_IN

# Six from Okabe and Ito's palette, then six from Paul Tol's.
PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#d55e00", "#56b4e9", "#cc79a7"),
    *("#332288", "#999933", "#882255", "#44aa99", "#ddcc77", "#555555"),
)
# They differ in lightness, and the two that a split adds share a hue that no arm has.
BUCKETS = {"routing": "#8250c8", "work": "#a3adb8", "answer": "#27313b", "relay": "#d5c3f0"}
STEPS = {**BUCKETS, "tool": "#6b7785", "team": "#4a6076"}
OTHER_STEP = "#b42318"


def arm_colours(arms: Collection[str]) -> dict[str, str]:
    """A built-in architecture has the same colour in every run."""
    fixed = {arm: colour for arm, colour in zip(BUILT_IN, PALETTE, strict=False) if arm in arms}
    spare = cycle([colour for colour in PALETTE if colour not in fixed.values()])
    return {arm: fixed.get(arm) or next(spare) for arm in arms}

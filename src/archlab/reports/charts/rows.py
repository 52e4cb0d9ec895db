"""An arm's figures, and a turn's steps, as rows of marks."""

from collections.abc import Sequence
from itertools import accumulate

from archlab.metrics import ArmSummary, AttemptScore, Difference, percentile

from ..formats import number, points, seconds, times
from ..trace import Step
from .bars import Mark, Row
from .colours import BUCKETS, OTHER_STEP, STEPS
from .drawing import INK


def bar(arm: str, colour: str, value: float | None, note: str) -> Row:
    return Row(arm, [Mark(colour, 0, value)] if value else [], note)


def box(arm: str, colour: str, scores: Sequence[AttemptScore]) -> Row:
    waits = sorted(t for s in scores if not s.invalid for t in s.latencies_s if t is not None)
    if not waits:
        return Row(arm)
    low, median, high, p95 = (percentile(waits, percent) or 0 for percent in (25, 50, 75, 95))
    marks = [
        Mark(colour, waits[0], waits[-1], 2, f"{seconds(waits[0])} to {seconds(waits[-1])}"),
        Mark(colour, low, high, 12, f"middle half: {seconds(low)} to {seconds(high)}"),
        Mark(INK, median, median, 16, f"p50: {seconds(median)}"),
        Mark(INK, p95, tip=f"p95: {seconds(p95)}"),
    ]
    return Row(arm, marks, seconds(p95))


def stack(arm: str, summary: ArmSummary) -> Row:
    known = {name: tokens for name, tokens in summary.buckets.items() if tokens is not None}
    if len(known) < len(BUCKETS) or summary.attempts == summary.invalid:
        return Row(arm)
    marks = [
        Mark(BUCKETS[name], end - tokens, end, tip=f"{name}: {number(tokens)}")
        for (name, tokens), end in zip(known.items(), accumulate(known.values()), strict=True)
        if tokens
    ]
    return Row(arm, marks, number(sum(known.values())))


def ratio(arm: str, colour: str, summary: ArmSummary) -> Row:
    median, worst = summary.coordination_ratio, summary.coordination_ratio_worst
    if median is None or worst is None:
        return Row(arm)
    marks = [Mark(colour, median, worst, 2, f"worst: {number(worst, 2)}"), Mark(colour, median)]
    return Row(arm, marks, number(median, 2))


def gain(arm: str, colour: str, gap: Difference | None) -> Row:
    """A difference of shares, in points."""
    if gap is None:
        return Row(arm)
    interval = (
        [Mark(colour, gap.interval[0] * 100, gap.interval[1] * 100, 2)] if gap.interval else []
    )
    return Row(arm, [*interval, Mark(colour, gap.difference * 100)], points(gap.difference))


def multiple(arm: str, colour: str, gap: Difference | None) -> Row:
    if gap is None or gap.ratio is None:
        return Row(arm)
    interval = [Mark(colour, *gap.ratio_interval, 2)] if gap.ratio_interval else []
    return Row(arm, [*interval, Mark(colour, gap.ratio)], f"{times(gap.ratio)}x")


def span(step: Step) -> Row:
    if step.seconds is None:
        return Row(step.who)
    colour = STEPS.get(step.kind, OTHER_STEP)
    return Row(step.who, [Mark(colour, step.start_s, step.start_s + step.seconds)], step.kind)

"""The one paired comparison behind verdicts, diffs, sweeps and the study. The case is the unit."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from .numbers import (
    SIGNIFICANT_AT,
    Interval,
    mean,
    mostly_known,
    percentile,
    share,
    too_many,
    total,
)
from .scores import AttemptScore, Scores

ByCase = dict[str, list[AttemptScore]]

FIGURES: dict[str, Callable[[AttemptScore], float | None]] = {
    "pass_rate": lambda score: score.passed,
    "tool_selection_errors": lambda score: score.tool_selection_errors,
    "cost": lambda score: score.cost_usd,
    "tokens": lambda score: score.tokens,
    "time": lambda score: total(score.latencies_s),
    "uncached_cost": lambda score: score.uncached_cost_usd,
    "cached_cost": lambda score: score.cached_cost_usd,
}
QUALITY = ("pass_rate", "tool_selection_errors")
TESTED = (*QUALITY, "cost", "tokens", "p95")
# The slowest of fewer cases is not even 95% sure to lie above the true p95.
FEWEST_CASES_FOR_P95 = 59


@dataclass(frozen=True)
class Difference:
    """One figure of an arm against its baseline, as a mean per case (or as p95)."""

    cases: int
    baseline: float
    arm: float
    difference: float
    ratio: float | None
    interval: Interval | None = None
    ratio_interval: Interval | None = None
    p: float | None = None
    p_adjusted: float | None = None
    # Of the per-case differences. It says how many more cases a smaller gap would need.
    variance: float | None = None

    @property
    def found(self) -> bool:
        return self.p_adjusted is not None and self.p_adjusted <= SIGNIFICANT_AT


@dataclass(frozen=True)
class Comparison:
    """A figure that is unknown has no entry."""

    cases: int
    figures: dict[str, Difference]
    # Cases that only one side passes (or, on the ideal model, can serve), or passes more often.
    gained: list[str]
    lost: list[str]

    def found(self, figure: str, better: bool) -> bool:
        """Whether the tests show the arm to be better, or worse, in this figure."""
        if (gap := self.figures.get(figure)) is None or not gap.found:
            return False
        return (gap.difference > 0) == (better == (figure == "pass_rate"))


def compare_pairs(
    pairs: Mapping[str, tuple[Scores, Scores]], modelled: bool, tested: Sequence[str] = TESTED
) -> dict[str, Comparison]:
    """Compare each (arm, baseline) on the same cases, and correct over all arms and figures."""
    spoiled = {s.case for pair in pairs.values() for scores in pair for s in scores if s.invalid}
    compared = {
        name: _compare(_by_case(arm, spoiled), _by_case(baseline, spoiled), modelled, tested)
        for name, (arm, baseline) in pairs.items()
    }
    tests = [
        (c.figures, name, gap.p)
        for c in compared.values()
        for name, gap in c.figures.items()
        if gap.p is not None
    ]
    if tests:
        from .inference import holm

        for (figures, name, _), p in zip(tests, holm([p for _, _, p in tests]), strict=True):
            figures[name] = replace(figures[name], p_adjusted=p)
    return compared


def _compare(arm: ByCase, baseline: ByCase, modelled: bool, tested: Sequence[str]) -> Comparison:
    cases = [case for case in baseline if case in arm]
    passes = _means(arm, baseline, cases, FIGURES["pass_rate"])
    if modelled:
        # An arm that cannot serve a case is not cheap on it.
        cases = [case for case, outcomes in passes.items() if outcomes == (1, 1)]
    figures = {}
    for name, figure in FIGURES.items():
        means = _means(arm, baseline, cases, figure)
        # Cases may lack labels. But where usage is missing, the rest may be the cheap ones.
        missing = len(cases) - len(means)
        whole = name in QUALITY or not (too_many(missing, len(cases)) if modelled else missing)
        if means and whole and not (modelled and name in QUALITY):
            figures[name] = _difference(
                list(means.values()), name, tested=not modelled and name in tested
            )
    if p95 := _p95_difference(arm, baseline, cases, tested=not modelled):
        figures["p95"] = p95
    gained = [case for case, (ours, theirs) in passes.items() if ours > theirs]
    lost = [case for case, (ours, theirs) in passes.items() if ours < theirs]
    return Comparison(len(cases), figures, gained, lost)


def _difference(means: list[tuple[float, float]], name: str, tested: bool) -> Difference:
    ours, theirs = (sum(side) / len(means) for side in zip(*means, strict=True))
    seen = Difference(len(means), theirs, ours, ours - theirs, share(ours, theirs))
    if not tested:
        return seen
    import numpy as np

    from .inference import intervals, sign_flip_p

    arm, baseline = np.array(means, dtype=float).T
    interval, ratio_interval = intervals(arm, baseline, counts=name in QUALITY)
    variance = float(np.var([*(arm - baseline), 1, -1])) if name in QUALITY else None
    return replace(
        seen,
        interval=interval,
        ratio_interval=ratio_interval,
        p=sign_flip_p(arm - baseline),
        variance=variance,
    )


def _p95_difference(
    arm: ByCase, baseline: ByCase, cases: list[str], tested: bool
) -> Difference | None:
    timed = [(_latencies(arm[case]), _latencies(baseline[case])) for case in cases]
    ours, theirs = ([pair[side] for pair in timed if all(pair)] for side in (0, 1))
    our_p95, their_p95 = (
        percentile((s for case in side for s in case), 95) for side in (ours, theirs)
    )
    if our_p95 is None or their_p95 is None or too_many(len(cases) - len(ours), len(cases)):
        return None
    seen = Difference(len(ours), their_p95, our_p95, our_p95 - their_p95, share(our_p95, their_p95))
    if not tested or len(ours) < FEWEST_CASES_FOR_P95:
        return seen
    from .inference import p95_inference

    p, interval, ratio_interval = p95_inference(ours, theirs)
    return replace(seen, p=p, interval=interval, ratio_interval=ratio_interval)


def _by_case(scores: Scores, spoiled: set[str]) -> ByCase:
    grouped: ByCase = {}
    for score in scores:
        if score.case not in spoiled:
            grouped.setdefault(score.case, []).append(score)
    return grouped


def _means(
    arm: ByCase, baseline: ByCase, cases: list[str], figure: Callable[[AttemptScore], float | None]
) -> dict[str, tuple[float, float]]:
    """Repeats of a case are not independent, so each case gives one mean for each side."""
    pairs = (
        (case, mean(map(figure, arm[case])), mean(map(figure, baseline[case]))) for case in cases
    )
    return {
        case: (ours, theirs)
        for case, ours, theirs in pairs
        if ours is not None and theirs is not None
    }


def _latencies(scores: Scores) -> list[float]:
    return mostly_known(seconds for score in scores for seconds in score.latencies_s)

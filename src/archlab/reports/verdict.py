"""A few plain sentences: what to use, what it costs, and what the evidence cannot tell."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from archlab.metrics import (
    DEFAULT_LINE,
    FEWEST_CASES_FOR_P95,
    Choice,
    Comparison,
    cases_needed,
    choose,
    too_many,
)

from .formats import counted, listed, percent, points, times

if TYPE_CHECKING:
    from .run import Run

# The gain that "how many cases would settle it" aims at, unless a larger one was seen.
GAIN_WORTH_FINDING = 0.05


@dataclass(frozen=True)
class Verdict:
    """`use` is None if the run supports no choice. On the ideal model it is the lowest floor."""

    use: str | None
    sentences: list[str]
    # Whether the arms can be compared at all.
    compared: bool = True

    def __str__(self) -> str:
        return " ".join(self.sentences)


def verdict(run: Run) -> Verdict:
    if obstacle := _obstacle(run):
        return Verdict(None, [obstacle, *_caveats(run)], compared=False)
    choice = choose(run.comparisons, run.plan.modelled)
    sentences = _modelled(run, choice) if run.plan.modelled else _measured(run, choice)
    use = choice.arm if choice else run.baseline
    basis = "cost" if run.plan.modelled else "pass_rate"
    grounded = choice or any(basis in c.figures for c in run.comparisons.values())
    return Verdict(use if grounded else None, [*sentences, *_caching(run), *_caveats(run)])


def _obstacle(run: Run) -> str | None:
    if not run.finished:
        return "No verdict: the run is unfinished."
    if spoiled := [arm for arm, s in run.arms.items() if too_many(s.invalid, s.attempts)]:
        causes = Counter(score.invalid for score in run.tally.scores if score.invalid)
        return (
            f"No verdict: over a tenth of the attempts of {listed(spoiled)} are no evidence "
            f"({causes.most_common(1)[0][0]})."
        )
    if not run.comparisons:
        return f"Only {run.baseline} ran, so there is nothing to compare it with."
    if not run.plan.modelled and not any(c.figures for c in run.comparisons.values()):
        return "No verdict: no case has known figures in both the baseline and another arm."
    return None


def _modelled(run: Run, choice: Choice | None) -> Iterator[str]:
    base = run.baseline
    priced = {arm: c for arm, c in run.comparisons.items() if "cost" in c.figures and not c.lost}
    if choice:
        yield (
            f"{choice.arm} has the lowest modelled cost: "
            f"{_price(run.comparisons[choice.arm], base)}."
        )
    elif priced:
        nearest = min(priced, key=lambda arm: priced[arm].figures["cost"].ratio or 0)
        yield (
            f"No arm has a clearly lower modelled cost than {base}. The nearest is {nearest}, at "
            f"{_price(priced[nearest], base)}."
        )
    elif not any("cost" in c.figures for c in run.comparisons.values()):
        yield "The arms cannot be ranked, as their modelled cost on shared cases is unknown."
    for arm, compared in run.comparisons.items():
        if compared.lost:
            yield (
                f"{arm} cannot serve {counted(len(compared.lost), 'case')} that {base} can, so it "
                "is not ranked."
            )
        if compared.gained:
            yield f"{arm} can serve {counted(len(compared.gained), 'case')} that {base} cannot."
    over = [arm for arm, s in run.arms.items() if (s.coordination_ratio or 0) > DEFAULT_LINE]
    if over:
        yield (
            f"Coordination is over the {DEFAULT_LINE:.2f} line in {listed(over)}, even with no "
            "mistakes."
        )
    yield "These are modelled floors, and say nothing of answer quality. That takes a live model."


def _measured(run: Run, choice: Choice | None) -> Iterator[str]:
    base = run.baseline
    scored = {arm: c for arm, c in run.comparisons.items() if "pass_rate" in c.figures}
    if not scored:
        yield "No case is scored, so this run cannot say what to use. Add facts, or use --judge."
        yield from (f"{arm}: {_price(c, base)}." for arm, c in run.comparisons.items())
        return
    best_other = max(scored, key=lambda arm: scored[arm].figures["pass_rate"].difference)
    rival = choice.arm if choice else best_other
    compared, passes = scored[rival], scored[rival].figures["pass_rate"]
    rates = f"{percent(passes.arm)} against {percent(passes.baseline)}"
    use = choice.arm if choice else base
    splits_ran = any(arm not in run.unsplit for arm in run.plan.arms)
    advice = f"Do not split: use {use}" if use in run.unsplit and splits_ran else f"Use {use}"
    if choice is None:
        yield f"{advice}. No arm was shown to pass more cases, or to pass as many for less."
        yield f"The best of the others, {rival}, passed {rates}, at {_price(compared, base)}."
    else:
        yield (
            f"{advice}: it {choice.reason} than {base}. It passed {rates}, at "
            f"{_price(compared, base)}."
        )
    yield from _other_differences(run, choice)
    yield from _doubt(rival, compared, len(run.comparisons))


def _other_differences(run: Run, choice: Choice | None) -> Iterator[str]:
    chosen = choice and choice.arm
    for figure, better, words in (
        ("pass_rate", True, "Also shown to pass more cases than"),
        ("pass_rate", False, "Shown to pass fewer cases than"),
        ("tool_selection_errors", True, "Shown to make fewer tool-selection errors than"),
        ("p95", True, "Shown to have a lower p95 than"),
    ):
        arms = [arm for arm, c in run.comparisons.items() if c.found(figure, better)]
        if arms := [arm for arm in arms if arm != chosen or figure != "pass_rate"]:
            yield f"{words} {run.baseline}: {listed(arms)}."
    if chosen and len(run.comparisons) > 1:
        yield "The other arms were tested against the baseline, not against each other."


def _doubt(arm: str, compared: Comparison, other_arms: int) -> Iterator[str]:
    passes = compared.figures["pass_rate"]
    if passes.interval is None:
        yield (
            f"With {counted(passes.cases, 'scored case')}, any difference in pass rate is still "
            "plausible."
        )
    elif passes.found:
        low, high = passes.interval
        yield (
            f"The difference in pass rate is likely between {points(low)} and {points(high)} "
            "points."
        )
    else:
        low, high = passes.interval
        loss = f", or lose up to {-low * 100:.0f}" if low < 0 else ""
        yield (
            f"Finding no difference does not make them equal: {arm} may still gain up to "
            f"{max(high, 0) * 100:.0f} points of pass rate{loss}."
        )
    if not passes.found and passes.variance:
        gain = max(abs(passes.difference), GAIN_WORTH_FINDING)
        needed = max(cases_needed(gain, passes.variance, other_arms), passes.cases + 1)
        yield (
            f"About {_rounded_up(needed):,} cases would settle a difference of {gain * 100:.0f} "
            "points."
        )
    if (p95 := compared.figures.get("p95")) and p95.p is None:
        yield f"Below {FEWEST_CASES_FOR_P95} cases, p95 only describes this run."


def _caching(run: Run) -> Iterator[str]:
    """Say so if the cheapest arm depends on the prompt cache."""
    if run.plan.modelled:
        other, first, second = "cached_cost", "cold", "with a warm cache"
    else:
        other, first, second = "uncached_cost", "as billed", "without the cache"
    ranked = {
        a: c.figures
        for a, c in run.comparisons.items()
        if {"cost", other} <= c.figures.keys() and not (run.plan.modelled and c.lost)
    }

    def cheapest(figure: str) -> str:
        ratios = {arm: gaps[figure].ratio or 1.0 for arm, gaps in ranked.items()}
        return min([run.baseline, *ratios], key=lambda arm: ratios.get(arm, 1.0))

    if cheapest("cost") != cheapest(other):
        yield (
            f"Prompt caching changes the ranking: {cheapest('cost')} is cheapest {first}, and "
            f"{cheapest(other)} {second}."
        )


def _caveats(run: Run) -> Iterator[str]:
    if run.plan.modelled and any(arm.architecture == "hosted" for arm in run.plan.arms.values()):
        yield (
            "The hosted figures only rehearse the protocol. They forecast nothing about the "
            "service."
        )
    if not run.unsplit:
        yield "Without single, this run cannot tell whether to split at all."
    drafted = Counter(case.model_labelled for case in run.cases.values() if case.model_labelled)
    for arm, cases in drafted.items():
        yield (
            f"Labels drafted from what {arm} did favour that arm: {counted(cases, 'case')} "
            "model-labelled and not yet checked."
        )


def _price(compared: Comparison, baseline: str) -> str:
    figures = compared.figures
    spent = "cost" if "cost" in figures else "tokens"
    parts = [
        f"{times(figures[name].ratio)} times the {name}"
        for name in (spent, "p95")
        if name in figures
    ]
    return f"{' and '.join(parts)} of {baseline}" if spent in figures else "an unknown cost"


def _rounded_up(cases: int) -> int:
    step = 10 ** max(len(str(cases)) - 2, 1)
    return int(math.ceil(cases / step) * step)

"""What a reader must know before trusting a run's figures."""

from collections import Counter
from collections.abc import Iterator

from archlab.metrics import NO_PARSER, PROMPT_CUT, Spend
from archlab.records import HOSTED, IDEAL_PRICED_AS

from .formats import counted, usd
from .run import Run

MOST_REASONS = 3
FIXES = {
    PROMPT_CUT: "Raise the server's context length.",
    NO_PARSER: "Turn on its tool-call parser for this model.",
    "provider error": "`archlab resume` tries them again.",
}


def headline(run: Run) -> str:
    repeats = f" x {run.plan.repeats} repeats" * (run.plan.repeats > 1)
    return f"{run.assistant.name}: {counted(len(run.cases), 'case')}{repeats} on {run.plan.model}"


def provenance(run: Run) -> str:
    if run.plan.modelled:
        priced = sorted({spec.partition(":")[2] or IDEAL_PRICED_AS for spec in run.plan.prices})
        slips = (
            "with planted slips" if run.plan.slips.planted else "on a model that makes no mistakes"
        )
        hosted = any(arm.architecture in HOSTED for arm in run.plan.arms.values())
        return "A rehearsal: hosted arms ran against a stand-in, not the service. " * hosted + (
            f"Modelled, not measured: each architecture's floor {slips}. Tokens are estimated from "
            f"length and priced as {' and '.join(priced)}."
        )
    if not run.plan.live:
        return (
            "Replayed: replies, tokens, costs and times are those of the stored run. Nothing was "
            "spent."
        )
    return "Measured: tokens as the provider reported them, and times on the wire."


def notes(run: Run, with_text: bool = True) -> list[str]:
    """Without text, no reason is quoted, since an error may quote a conversation."""
    lines = [*_invalid(run), *_endings(run, with_text), *_unknowns(run), *_money(run)]
    if not run.finished:
        lines.insert(
            0, f"Unfinished: {len(run.tally.scores):,} of {run.planned:,} attempts are done."
        )
    return lines


def _invalid(run: Run) -> Iterator[str]:
    spoiled = Counter((score.invalid, score.arm) for score in run.tally.scores if score.invalid)
    for cause, fix in FIXES.items():
        if arms := [f"{arm} {spoiled[cause, arm]}" for arm in run.plan.arms if spoiled[cause, arm]]:
            yield f"Attempts that are no evidence ({cause}): {', '.join(arms)}. {fix}"
    if garbled := sum(score.unparsed_calls for score in run.tally.scores if not score.invalid):
        yield (
            f"Tool calls left in the text, although the server parsed others: {garbled}. They "
            "count against the model."
        )


def _endings(run: Run, with_text: bool) -> Iterator[str]:
    for arm, scores in run.scores.items():
        ends = Counter(
            f"{s.status} ({s.reason})" if with_text else s.status
            for s in scores
            if s.status != "ok"
        )
        if ends:
            listed = [f"{count} {end}" for end, count in ends.most_common(MOST_REASONS)]
            yield f"{arm}: {'; '.join(listed)}{'; ...' * (len(ends) > MOST_REASONS)}"
    if run.plan.modelled:
        for arm, scores in run.scores.items():
            if cases := list(dict.fromkeys(s.case for s in scores if s.passed is False)):
                named = f": {', '.join(cases[:4])}{', ...' * (len(cases) > 4)}" * with_text
                yield f"{arm} cannot serve {counted(len(cases), 'case')}{named}"


def _unknowns(run: Run) -> Iterator[str]:
    scores = [score for score in run.tally.scores if not score.invalid]
    if ungraded := sum(score.ungraded for score in scores):
        yield (
            f"Not graded yet, and so unscored: {counted(ungraded, 'attempt')}. Use `archlab "
            "resume`, or `archlab report` with --judge."
        )
    if run.plan.modelled:
        lacking = {
            s.case for s in scores if None in (s.tokens, 0 if s.teams else s.coordination_ratio)
        }
        if lacking:
            yield (
                f"Part of the floor is unknown for {counted(len(lacking), 'case')}, for want of "
                "expected calls, their arguments and results, or a reference answer. A mean "
                "is given only if nine in ten cases have it."
            )
    else:
        if unscored := len(
            {score.case for score in scores if score.passed is None and not score.ungraded}
        ):
            yield (
                f"Unscored, and so not in the pass rate: {counted(unscored, 'case')}. Add facts, "
                "or use --judge."
            )
        if no_usage := sum(score.tokens is None for score in scores):
            yield (
                f"The server reported no usage in {counted(no_usage, 'attempt')}, so tokens and "
                "cost are unknown."
            )
    for model in (model for model, price in run.plan.prices.items() if price is None):
        yield f"{model} has no known price, so its cost is unknown."


def _money(run: Run) -> Iterator[str]:
    if run.plan.live:
        retries = sum(arm.retries for arm in run.arms.values())
        yield f"Spent: {_spent(run.tally.spend)}." + f" Retries: {retries:,}." * bool(retries)
        if run.tally.abandoned.tries:
            yield f"Of that, on tries that were abandoned: {_spent(run.tally.abandoned)}."
    if run.judge_spend.tries:
        yield f"The judge, apart from that: {_spent(run.judge_spend)}."


def _spent(spend: Spend) -> str:
    calls = f"{spend.calls:,} {'reply' if spend.calls == 1 else 'replies'}"
    if not spend.unknown_cost_calls:
        return f"{usd(spend.known_usd)} on {calls}"
    if not spend.known_usd:
        return f"an unknown sum on {calls}"
    return (
        f"at least {usd(spend.known_usd)} on {calls}, with "
        f"{counted(spend.unknown_cost_calls, 'request')} of unknown cost"
    )

"""What a reader must know before trusting a run's figures."""

from collections import Counter
from collections.abc import Iterator

from archlab.metrics import NO_PARSER, PROMPT_CUT, AttemptScore, Spend
from archlab.records import FAULTS, IDEAL_PRICED_AS

from .formats import counted, first_few, usd
from .run import Run

MOST_REASONS, MOST_CASES_NAMED = 3, 4
REPLAYED = (
    "Replayed: replies, tokens, costs and times are those of the stored run. Nothing was spent."
)
REHEARSED = "A rehearsal: hosted arms ran against a stand-in, not the service."
FIXES = {
    PROMPT_CUT: "Raise the server's context length.",
    NO_PARSER: "Turn on its tool-call parser for this model.",
    "provider error": "`archlab resume` tries them again.",
}


def headline(run: Run) -> str:
    repeats = f" x {run.plan.repeats} repeats" if run.plan.repeats > 1 else ""
    return f"{run.assistant.name}: {counted(len(run.cases), 'case')}{repeats} on {run.plan.model}"


def provenance(run: Run) -> str:
    plan = run.plan
    if plan.live:
        return "Measured: tokens as the provider reported them, and times on the wire."
    if not plan.modelled:
        return REPLAYED
    priced = sorted({spec.partition(":")[2] or IDEAL_PRICED_AS for spec in plan.prices})
    slips = "with planted slips" if plan.slips.planted else "on a model that makes no mistakes"
    modelled = (
        f"Modelled, not measured: each architecture's floor {slips}. Tokens are estimated from "
        f"length and priced as {' and '.join(priced)}."
    )
    return f"{REHEARSED} {modelled}" if plan.has_hosted_arm else modelled


def notes(run: Run, with_text: bool = True) -> list[str]:
    """Without text, no reason is quoted, since an error may quote a conversation."""
    gaps = _gaps_in_floor(run, with_text) if run.plan.modelled else _gaps_in_measurement(run)
    endings = _endings(run, with_text)
    return [*_unfinished(run), *_invalid(run), *endings, *gaps, *_money(run)]


def _unfinished(run: Run) -> Iterator[str]:
    if not run.finished:
        yield f"Unfinished: {len(run.tally.scores):,} of {run.planned:,} attempts are done."
    if ungraded := sum(score.ungraded for score in _valid(run)):
        yield (
            f"Not graded yet, and so unscored: {counted(ungraded, 'attempt')}. Use "
            "`archlab resume`, or `archlab report` with --judge."
        )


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
            commonest = [f"{count} {end}" for end, count in ends.most_common()]
            yield f"{arm}: {first_few(commonest, MOST_REASONS, '; ')}"
    on_ollama = any(model.startswith("ollama:") for model in run.plan.prices)
    if on_ollama and any(score.reason == FAULTS["empty"] for score in run.tally.scores):
        yield (
            "Ollama turns a call that is malformed, or to a tool that is not on offer, into an "
            "empty reply. On a server that passes such a call on, the model may recover."
        )


def _gaps_in_floor(run: Run, with_text: bool) -> Iterator[str]:
    for arm, scores in run.scores.items():
        if cases := list(dict.fromkeys(s.case for s in scores if s.passed is False)):
            named = f": {first_few(cases, MOST_CASES_NAMED)}" if with_text else ""
            yield f"{arm} cannot serve {counted(len(cases), 'case')}{named}"
    if lacking := {s.case for s in _valid(run) if _floor_is_partial(s)}:
        yield (
            f"Part of the floor is unknown for {counted(len(lacking), 'case')}, for want of "
            "expected calls, their arguments and results, or a reference answer. A mean "
            "is given only if nine in ten cases have it."
        )


def _floor_is_partial(score: AttemptScore) -> bool:
    return score.tokens is None or (score.coordination_ratio is None and not score.teams)


def _gaps_in_measurement(run: Run) -> Iterator[str]:
    if unscored := {s.case for s in _valid(run) if s.passed is None and not s.ungraded}:
        yield (
            f"Unscored, and so not in the pass rate: {counted(len(unscored), 'case')}. Add facts, "
            "or use --judge."
        )
    if no_usage := sum(score.tokens is None for score in _valid(run)):
        yield (
            f"The server reported no usage in {counted(no_usage, 'attempt')}, so tokens and "
            "cost are unknown."
        )


def _valid(run: Run) -> Iterator[AttemptScore]:
    return (score for score in run.tally.scores if not score.invalid)


def _money(run: Run) -> Iterator[str]:
    for model in (model for model, price in run.plan.prices.items() if price is None):
        yield f"{model} has no known price, so its cost is unknown."
    if run.plan.live:
        retries = sum(arm.retries for arm in run.arms.values())
        retried = f" Retries: {retries:,}." if retries else ""
        yield f"Spent: {_spent(run.tally.spend)}.{retried}"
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

"""One pass over a run's tries: the score of each attempt, and where the money went."""

from collections.abc import Iterable
from dataclasses import dataclass

from archlab.records import Trace

from .scores import AttemptScore
from .scoring import Scorer
from .spend import Spend

NO_PARSER = "the server left tool calls in the text"


@dataclass(frozen=True)
class Tally:
    scores: list[AttemptScore]
    spend: Spend
    # The part of `spend` that went on tries which were interrupted, or failed and were run again.
    abandoned: Spend
    # By arm and agent: calls, input tokens and output tokens.
    agents: dict[tuple[str, str], list[int | None]]


def tally(traces: Iterable[Trace], scorer: Scorer) -> Tally:
    scores: list[AttemptScore] = []
    spend = abandoned = Spend()
    # Only an attempt that the provider failed is ever run again.
    retriable: dict[tuple[str, str, int], tuple[AttemptScore, Spend]] = {}
    agents: dict[tuple[str, str], list[int | None]] = {}
    parses_calls = False
    for trace in traces:
        spend += (cost := Spend.of(trace))
        parses_calls = parses_calls or any(call.tool_calls for call in trace.calls)
        if trace.end is None:
            abandoned += cost
            continue
        if earlier := retriable.pop(trace.id.key, None):
            abandoned += earlier[1]
        if trace.end.status == "provider_error":
            retriable[trace.id.key] = scorer.attempt(trace), cost
        else:
            scores.append(scorer.attempt(trace))
            _add_by_agent(agents, trace)
    scores += (score for score, _ in retriable.values())
    # A weak model also garbles a call now and then. Only if none ever parsed is it the server.
    for score in scores:
        if score.unparsed_calls and not parses_calls:
            score.invalid = score.invalid or NO_PARSER
    return Tally(scores, spend, abandoned, agents)


def _add_by_agent(agents: dict[tuple[str, str], list[int | None]], trace: Trace) -> None:
    for call in trace.calls:
        sums = agents.setdefault((trace.id.arm, call.agent), [0, 0, 0])
        more = (None if call.team else 1, call.usage.input_tokens, call.usage.output_tokens)
        sums[:] = (
            None if a is None or b is None else a + b for a, b in zip(sums, more, strict=True)
        )

"""One pass over a run's tries: the score of each attempt, and where the money went."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from archlab.records import Call, Trace, with_standing

from .numbers import total
from .scores import AttemptScore
from .scoring import Scorer
from .spend import Spend

NO_PARSER = "the server left tool calls in the text"


@dataclass(slots=True)
class AgentUse:
    calls: int | None = 0
    input_tokens: int | None = 0
    output_tokens: int | None = 0

    def add(self, call: Call) -> None:
        self.calls = total([self.calls, None if call.team else 1])
        self.input_tokens = total([self.input_tokens, call.usage.input_tokens])
        self.output_tokens = total([self.output_tokens, call.usage.output_tokens])


@dataclass
class Tally:
    scores: list[AttemptScore] = field(default_factory=list)
    spend: Spend = field(default_factory=Spend)
    # The part of `spend` that went on tries which were interrupted, or failed and were run again.
    abandoned: Spend = field(default_factory=Spend)
    # By arm, then by agent.
    agents: dict[str, dict[str, AgentUse]] = field(default_factory=dict)


def tally(traces: Iterable[Trace], scorer: Scorer) -> Tally:
    found, parses_calls = Tally(), False
    for trace, stands in with_standing(traces):
        found.spend += (cost := Spend.of(trace))
        parses_calls = parses_calls or any(call.tool_calls for call in trace.calls)
        if not stands:
            found.abandoned += cost
            continue
        found.scores.append(score := scorer.attempt(trace))
        agents = found.agents.setdefault(score.arm, {})
        for call in trace.calls if score.status != "provider_error" else ():
            agents.setdefault(call.agent, AgentUse()).add(call)
    # A weak model also garbles a call now and then. Only if none ever parsed is it the server.
    for score in found.scores:
        if score.unparsed_calls and not parses_calls:
            score.invalid = score.invalid or NO_PARSER
    return found

"""Why an arm lost: patterns in one turn's records."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from archlab.evalsets import Assistant, Fact, Turn
from archlab.records import Call, ToolRun

from .selection import Selection

Kind = Literal[
    "ping-pong", "repeated lookup", "needless delegation", "misroute", "lost fact", "confused tools"
]


class Finding(NamedTuple):
    """`detail` names only agents and tools. `fact` is the one part that is conversation text."""

    kind: Kind
    turn: int
    detail: str
    fact: str | None = None


def routing_findings(
    index: int, turn: Turn, calls: Sequence[Call], selection: Selection, assistant: Assistant
) -> Iterator[Finding]:
    if path := _ping_pong(calls):
        yield Finding("ping-pong", index, " > ".join(path))
    if wrong := dict.fromkeys(selection.wrong_domain):
        first = next(call for call in calls if call.routes)
        all_wrong = all(d in wrong for made in first.tool_calls for d in made.domains or ())
        kind: Kind = (
            "misroute" if all_wrong and (turn.calls or turn.domains) else "needless delegation"
        )
        yield Finding(
            kind, index, "to " + ", ".join(assistant.domain(name).label for name in wrong)
        )


def tool_findings(
    index: int,
    calls: Sequence[Call],
    runs: Sequence[ToolRun],
    selection: Selection,
    assistant: Assistant,
) -> Iterator[Finding]:
    label = assistant.tool_label
    for missed, used in zip(selection.missed, dict.fromkeys(selection.unexpected), strict=False):
        yield Finding("confused tools", index, f"{label(used)} in place of {label(missed)}")
    if len(runs) > 1:
        agent_of = _agents_by_call_id(calls)
        lookups = dict.fromkeys((run.tool, run.result, agent_of.get(run.call_id)) for run in runs)
        for (tool, result), count in Counter(lookup[:2] for lookup in lookups).items():
            if count > 1:
                agents = sorted(
                    str(agent) for *lookup, agent in lookups if lookup == [tool, result]
                )
                yield Finding("repeated lookup", index, f"{label(tool)} by {' and '.join(agents)}")


def lost_facts(
    index: int,
    missing: Sequence[Fact],
    calls: Sequence[Call],
    runs: Sequence[ToolRun],
    result_text: Callable[[str], str],
    assistant: Assistant,
) -> Iterator[Finding]:
    """Facts that the answer lacks although some tool or agent had them."""
    agent_of, last = _agents_by_call_id(calls), calls[-1].agent
    for fact in missing:
        if told := [call.agent for call in calls if fact.found_in(call.text)]:
            yield Finding(
                "lost fact", index, f"stated by {told[-1]}, dropped by {last}", fact.any_of[0]
            )
        elif run := next((run for run in runs if fact.found_in(result_text(run.result))), None):
            detail = (
                f"returned by {assistant.tool_label(run.tool)}, dropped by "
                f"{agent_of.get(run.call_id, last)}"
            )
            yield Finding("lost fact", index, detail, fact.any_of[0])


def _ping_pong(calls: Sequence[Call]) -> list[str]:
    """The chain of agents, if one sent the conversation straight back without doing any work."""
    chains: dict[int, list[str]] = {}
    idle: dict[int, bool] = {}
    bounced: list[str] = []
    for call in calls:
        before = chains.get(-1 if call.follows is None else call.follows, [])
        arrived = before[-1:] != [call.agent]
        chains[call.seq] = chain = [*before, call.agent] if arrived else before
        idle[call.seq] = arrived and all(made.domains is not None for made in call.tool_calls)
        if arrived and call.agent in before and call.follows is not None and idle[call.follows]:
            bounced = chain
    return bounced


def _agents_by_call_id(calls: Sequence[Call]) -> dict[str, str]:
    return {made.id: call.agent for call in calls for made in call.tool_calls}

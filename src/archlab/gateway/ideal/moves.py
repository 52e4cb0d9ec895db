"""The textbook move in each situation, chosen from the tools on offer and nothing else."""

import json
from collections.abc import Sequence
from typing import Any

from archlab.evalsets import Domain
from archlab.records import Json, Reply, Route, ToolCall, ToolSpec

from . import wording
from .situation import Situation

PLACEHOLDERS: Json = {"integer": 1, "number": 1, "boolean": True, "array": [], "object": {}}


def next_move(now: Situation) -> Reply:
    # Skills come first, so that all the lookups can then be made together.
    early = routing(now) if now.offers("skill") else None
    return early or lookups(now) or routing(now) or Reply(wording.closing_words(now))


def lookups(now: Situation) -> Reply | None:
    """Make the ready calls on offer. A specialist leaves a shared tool to its owner."""
    holds_conversation = now.offers("transfer", "skill")
    calls = [
        tool_call(need.call.tool, need.call.args or {}, need.assumed)
        for need in now.ready
        if need.call
        and need.call.tool in now.request.tools
        and (holds_conversation or now.has_tools_of(need.domain) or len(now.script.domains) == 1)
    ]
    return Reply(tool_calls=calls) if calls else None


def routing(now: Situation) -> Reply | None:
    # A router and a skill loader get one chance, so they bring in later steps' domains too.
    needs = now.pending if now.offers("route", "skill") else now.ready
    domains = list({need.domain.name: need.domain for need in needs}.values())
    if now.offers("skill"):
        at_hand = now.request.tools
        lacking = {n.domain.name for n in needs if not (n.call and n.call.tool in at_hand)}
        domains = [d for d in domains if d.name in lacking or d.name in now.script.turn.domains]
        domains = [d for d in domains if not now.holds(d)]
    if not now.offers("transfer"):
        domains = [d for d in domains if now.routed[d.name] < now.script.visits(d)]
    return bring_in(now, domains)


def bring_in(now: Situation, domains: Sequence[Domain]) -> Reply | None:
    """Reach these domains with whichever kind of routing tool the agent has."""
    if not domains:
        return None
    names = [domain.name for domain in domains]
    if tool := now.routes.get(Route("skill")):
        return Reply(tool_calls=[tool_call(tool.name, {"domains": names})])
    if tool := now.routes.get(Route("route")):
        routes = [{"domain": name, "question": wording.brief(now)} for name in names]
        return Reply(tool_calls=[tool_call(tool.name, {"routes": routes})])
    if tools := [t for name in names if (t := now.routes.get(Route("delegate", name)))]:
        return Reply(tool_calls=[filled(tool, wording.brief(now)) for tool in tools])
    for name in names:
        if tool := now.routes.get(Route("transfer", name)):
            return Reply(wording.words_before_transfer(now), [filled(tool, f"This needs {name}.")])
    return None


def filled(tool: ToolSpec, text: str) -> ToolCall:
    """A call whose required text arguments all say `text`."""

    def value(schema: Json) -> Any:
        kind = str(schema.get("type"))
        return schema["enum"][0] if "enum" in schema else PLACEHOLDERS.get(kind, text)

    properties = tool.parameters.get("properties", {})
    required = tool.parameters.get("required", ())
    return tool_call(tool.name, {name: value(properties.get(name, {})) for name in required})


def tool_call(name: str, arguments: Json, assumed: bool = False) -> ToolCall:
    return ToolCall(
        "", name, json.dumps(arguments, ensure_ascii=False, default=str), assumed=assumed
    )

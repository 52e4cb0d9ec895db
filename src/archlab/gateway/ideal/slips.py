"""Seeded mistakes, for checking that the lab counts what it says it counts."""

import random

from archlab.evalsets import fitting_domains
from archlab.records import Reply, Slips

from .moves import bring_in, filled, lookups, tool_call
from .situation import Situation


def slip(now: Situation, slips: Slips, seed: int) -> tuple[str, Reply] | None:
    """The kind of slip that this request gets, if any, and the mistaken reply."""
    for kind, make in (
        ("ping_pong", _ping_pong),
        ("wrong_domain", _wrong_domain),
        ("wrong_tool", _wrong_tool),
    ):
        draw = random.Random(f"{seed} {kind} {now.request.attempt.key} {now.request.turn}").random()
        if draw < getattr(slips, kind) and (reply := make(now)):
            return kind, reply
    return None


def _ping_pong(now: Situation) -> Reply | None:
    return bring_in(now, now.script.assistant.domains) if now.offers("transfer") else None


def _wrong_domain(now: Situation) -> Reply | None:
    if now.routed or now.script.turn.calls is None:
        return None
    assistant = now.script.assistant
    needed = fitting_domains(now.script.turn, assistant)
    return bring_in(now, [d for d in assistant.domains if d.name not in needed][:1])


def _wrong_tool(now: Situation) -> Reply | None:
    """One needless read, just before the turn's first expected call."""
    turn, tools = now.script.turn, now.script.assistant.tools
    first = next(iter(now.script.needs), None)
    if not first or not first.call or first not in now.ready or not (right := lookups(now)):
        return None
    fine = {*turn.allowed, *(call.tool for call in turn.calls or ())}
    slipped = any(
        name not in fine and not now.request.routing.route_of(name) for name, _, _ in now.calls
    )
    if slipped or right.tool_calls[0].name != first.call.tool:
        return None
    wrong = [
        t
        for n, t in now.request.tools.items()
        if n in tools and n not in fine and not tools[n].writes
    ]
    return Reply(tool_calls=[filled(wrong[0], "x") if wrong else tool_call("look_it_up", {})])

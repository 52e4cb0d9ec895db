"""Checking a reply's tool calls before any framework sees them.

Frameworks treat a bad call in opposite ways. So each bad call reaches them as a call to a tool
that does not exist, which both answer and survive. In later requests the gateway puts back the
name that the model used, with our own error text.
"""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import orjson
from jsonschema.exceptions import best_match

from archlab.evalsets import schema_validator
from archlab.records import Reply, Request, ToolCall

from .attempt import AttemptState
from .exchange import Exchange

STAND_IN = "rejected_call"


def vet(reply: Reply, exchange: Exchange, stand_ins: Mapping[str, str]) -> Reply:
    """Mark the reply's calls, and return the reply that the framework is to get."""
    attempt, request = exchange.attempt, exchange.request
    passed_on, transferred = [], False
    for index, call in enumerate(reply.tool_calls):
        if not call.id or call.id in attempt.wire_ids:
            call.id = f"call_lab_{exchange.seq}_{index}"
        attempt.wire_ids.add(call.id)
        if call.assumed:
            attempt.assumed.add(call.id)
        arguments = parse_arguments(call.arguments)
        call.domains = request.routing.targets(call.name, arguments)
        route = request.routing.route_of(call.name)
        transfers = route is not None and route.kind == "transfer"
        # One spelling, so that both frameworks send the same text back.
        text = json.dumps(arguments or {}, ensure_ascii=False)
        name = stand_ins.get(call.name, call.name)
        if error := reject(call, arguments, request, transfers and transferred):
            name, attempt.errors[call.id] = STAND_IN, error
        if name != call.name or error:
            attempt.real_names[call.id] = re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:64] or "_"
        transferred |= transfers and not error
        passed_on.append(ToolCall(call.id, name, text))
    # No usage: frameworks' own counters are never used, and filling them in costs time.
    return Reply(reply.text, passed_on, items=[_own_id(item, attempt) for item in reply.items])


def reject(
    call: ToolCall, arguments: Any, request: Request, second_transfer: bool = False
) -> str | None:
    """The error for the model, if the call may not run."""
    if call.name not in request.tools:
        call.rejected = "unknown_tool"
        return f"Error: you have no tool named {call.name}. Use one that you have, or answer."
    if problem := not call.assumed and _argument_problem(arguments, request, call.name):
        call.rejected = "bad_arguments"
        return f"Error: {call.name} did not run, because {problem}. Correct the arguments."
    if second_transfer:
        call.rejected = "extra_transfer"
        return "Ignored: only the first transfer in a reply counts."
    return None


def _argument_problem(arguments: Any, request: Request, tool: str) -> str | None:
    if arguments is None:
        return "its arguments are not a JSON object"
    validator = _validator(orjson.dumps(request.tools[tool].parameters))
    if (error := best_match(validator.iter_errors(arguments))) is None:
        return None
    return str(error.message[:300]) + (f" at {error.json_path}" if error.path else "")


def parse_arguments(arguments: str) -> Any:
    try:
        parsed = orjson.loads(arguments)
    except orjson.JSONDecodeError:
        return None
    return parsed if isinstance(parsed, dict) else None


@lru_cache(maxsize=4096)
def _validator(encoded_schema: bytes) -> Any:
    return schema_validator(orjson.loads(encoded_schema))


def _own_id(item: dict[str, Any], attempt: AttemptState) -> dict[str, Any]:
    """Frameworks merge output items that share an id, so a repeated one is dropped."""
    if (key := f"item {item.get('id')}") in attempt.wire_ids:
        return {**item, "id": None}
    attempt.wire_ids.add(key)
    return item

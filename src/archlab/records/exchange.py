"""A request and its reply, in a form that is the same for every framework and protocol."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any, Literal, NamedTuple, Protocol

import orjson

from .observed import AttemptId, ToolCall, Usage
from .routing import Routing

Json = dict[str, Any]
# Answers one turn. The dict is the conversation's memory: empty at first, and kept between turns.
Answer = Callable[[str, Json], Awaitable[str]]


def digest(value: Any) -> str:
    """A short hash of anything that JSON can hold."""
    encoded = orjson.dumps(value, default=list, option=orjson.OPT_SORT_KEYS)
    return blake2b(encoded, digest_size=10).hexdigest()


class Message(NamedTuple):
    """One message without call ids. Tool results follow in the order of their calls."""

    role: str
    text: str
    calls: tuple[tuple[str, str], ...] = ()


class ToolSpec(NamedTuple):
    name: str
    description: str
    parameters: Json


@dataclass(slots=True)
class Request:
    body: Json
    system: str
    tools: dict[str, ToolSpec]
    tools_hash: str
    messages: list[Message]
    # The id of a tool call in the last assistant message, if that made any.
    last_call_id: str | None
    # Set by the gateway. They never go on the wire.
    attempt: AttemptId = field(init=False)
    turn: int = field(init=False)
    routing: Routing = field(init=False)


@dataclass(slots=True)
class Reply:
    text: str = ""
    tool_calls: list[ToolCall] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    seconds: float | None = None
    cut_off: bool = False
    # The Responses API's own output items: reasoning must go back to it with its neighbours.
    items: list[Json] = field(default_factory=list)
    # Ideal model: the input tokens that a warm cache would hold.
    cacheable_tokens: int | None = None
    # Replay: when the call began in the stored run.
    start_s: float | None = None


@dataclass
class NoReply(Exception):
    """A request failed. `action` is what that calls for."""

    reason: str
    action: Literal["retry", "slow_down", "reconnect", "give_up", "stop"]
    maybe_billed: bool = False
    retry_after_s: float | None = None


class Backend(Protocol):
    """Turns a request into a reply that carries its own timing, or raises `NoReply`."""

    async def send(self, request: Request) -> Reply: ...

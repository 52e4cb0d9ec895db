"""What a run writes down. Changing a field here changes the format of stored runs."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from .team import Team

Status = Literal["ok", "capped", "failed", "provider_error"]
# "broken_off" is a streamed response that failed or never ended.
Fault = Literal["empty", "cut_off", "broken_off"]
# The faults that end an attempt, each with the reason that is recorded.
FAULTS = {"empty": "the reply was empty", "cut_off": "the reply was cut off at the token limit"}
Outcome = Literal["ran", "declared", "error", "assumed"]


@dataclass(frozen=True, slots=True)
class AttemptId:
    """One try at one arm running one case once. The last try is the attempt."""

    arm: str
    case: str
    repeat: int
    try_number: int = 0

    @property
    def key(self) -> tuple[str, str, int]:
        return self.arm, self.case, self.repeat


@dataclass(frozen=True, slots=True)
class Usage:
    """Tokens of one call. Cached, cache-write and reasoning tokens are parts, not additions."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    reasoning_tokens: int = 0


@dataclass(slots=True)
class ToolCall:
    """A tool call as the model made it."""

    id: str
    name: str
    arguments: str
    # None for ordinary tools; for a routing tool, the domains that it names.
    domains: list[str] | None = None
    rejected: Literal["unknown_tool", "bad_arguments", "extra_transfer"] | None = None
    # The case gives no arguments for it, so the ideal model only went through the motions.
    assumed: bool = False


@dataclass(slots=True)
class Sent:
    """A paid request is about to leave. If nothing settles it, its cost is unknown."""

    attempt: AttemptId
    seq: int
    held_usd: float
    kind: Literal["sent"] = "sent"


@dataclass(slots=True)
class Miss:
    """A request that got no reply."""

    attempt: AttemptId
    seq: int
    reason: str
    retried: bool
    maybe_billed: bool
    kind: Literal["miss"] = "miss"


@dataclass(slots=True)
class Call:
    """A model call that got a reply. Times are on the turn's longest-path clock."""

    attempt: AttemptId
    turn: int
    seq: int
    agent: str
    model: str
    # The call of this turn whose tool calls this one goes on from. None starts an agent run.
    follows: int | None
    # Hashes. The history is the first `kept` messages of call `base`, then `messages`.
    prompt: str
    tools: str
    base: int | None
    kept: int
    messages: list[str]
    text: str
    tool_calls: list[ToolCall]
    usage: Usage
    start_s: float
    seconds: float | None
    cost_usd: float | None = None
    uncached_cost_usd: float | None = None
    # Ideal model only: the cost with a warm prompt cache, and the tokens that it would hold.
    cached_cost_usd: float | None = None
    cacheable_tokens: int | None = None
    # What the budget set aside because the cost is unknown.
    held_usd: float = 0.0
    fault: Fault | None = None
    oddity: Literal["prompt_cut", "unparsed_call"] | None = None
    # A hosted team's response, which covers an unknown number of model calls by several agents.
    team: bool = False
    kind: Literal["call"] = "call"

    @property
    def routes(self) -> bool:
        return any(call.domains is not None for call in self.tool_calls)


@dataclass(slots=True)
class ToolRun:
    """One of the assistant's tools gave a result, which `result` names by hash."""

    attempt: AttemptId
    turn: int
    call_id: str
    tool: str
    arguments: dict[str, Any]
    result: str
    outcome: Outcome
    start_s: float
    seconds: float
    kind: Literal["tool"] = "tool"


@dataclass(slots=True)
class Attempt:
    """The end of a try, with an answer (or None) for each turn that it reached."""

    attempt: AttemptId
    status: Status
    reason: str | None
    answers: list[str | None]
    teams: list[Team] = field(default_factory=list)
    kind: Literal["attempt"] = "attempt"


Record = Sent | Miss | Call | ToolRun | Attempt


@dataclass(slots=True)
class Frame:
    """One WebSocket event of a hosted attempt, as it went or came."""

    attempt: AttemptId
    direction: Literal["sent", "received"]
    # Since the socket opened.
    at_s: float
    event: dict[str, Any]


class Content(NamedTuple):
    """A prompt, tool list, message or tool result, stored once under its hash."""

    hash: str
    value: Any


@dataclass(slots=True)
class Grade:
    """What a judge or a scoring function said of one answer. `key` hashes all that it saw."""

    key: str
    grader: str
    passed: bool | None
    reason: str
    scores: dict[str, float] = field(default_factory=dict)

"""The scores of a turn and of an attempt."""

from collections.abc import Sequence
from dataclasses import dataclass

from archlab.records import Call, Grade, Status, Team, ToolRun

from .coordination import Bucket, Buckets
from .findings import Finding
from .numbers import total
from .selection import Selection


@dataclass(slots=True)
class TurnScore:
    """A turn that the attempt never reached has no answer and no latency."""

    index: int
    answer: str | None
    calls: list[Call]
    tool_runs: list[ToolRun]
    buckets: dict[int, Bucket]
    latency_s: float | None
    passed: bool | None
    faults: list[str]
    selection: Selection
    grades: list[Grade]


@dataclass(slots=True)
class AttemptScore:
    """Flat and small, since a run keeps one for every attempt."""

    arm: str
    case: str
    repeat: int
    status: Status
    reason: str | None
    # Why the attempt is no evidence about its arm: the server failed it or spoiled it.
    invalid: str | None
    calls: int | None
    retries: int
    input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None
    uncached_cost_usd: float | None
    cached_cost_usd: float | None
    routing_cost_usd: float | None
    latencies_s: tuple[float | None, ...]
    # For the ideal model: whether the architecture can serve the case at all.
    passed: bool | None
    tool_selection_errors: int | None
    labelled_turns: int
    mistakes: dict[str, int] | None
    buckets: Buckets
    coordination_ratio: float | None
    transcript_ratio: float | None
    unparsed_calls: int
    # A grader has yet to see one of its answers, so it is unscored.
    ungraded: bool
    findings: tuple[Finding, ...]
    # Hosted builds: the provider's team in each turn.
    teams: tuple[Team, ...]
    # The means of the figures that the eval set's scorer gave.
    grade_scores: dict[str, float] | None

    @property
    def tokens(self) -> int | None:
        return total([self.input_tokens, self.output_tokens])


Scores = Sequence[AttemptScore]

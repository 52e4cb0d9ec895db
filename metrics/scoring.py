"""From the records of one attempt to its scores."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from archlab.evalsets import Assistant, Case, grade_key, needs_judge
from archlab.records import AttemptId, Call, Grade, Plan, Status, Team, ToolRun, Trace

from .coordination import Bucket, Buckets, bucket_tokens, buckets_of, transcript_tokens
from .findings import Finding, lost_facts, routing_findings, tool_findings
from .numbers import share, total
from .passing import judge_turn
from .selection import Selection, select

PROMPT_CUT = "the server cut the prompt"
Step = TypeVar("Step", Call, ToolRun)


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


@dataclass(frozen=True)
class Scorer:
    plan: Plan
    assistant: Assistant
    cases: Mapping[str, Case]
    grades: Mapping[str, Grade]
    # The kinds of grader that the run uses: "function", "judge".
    graders: Collection[str] = ()
    # Gives a tool result by its hash. It is asked only about turns that failed.
    result_text: Callable[[str], str] = lambda _: ""

    def turns(self, trace: Trace) -> Iterator[TurnScore]:
        case, answers = self.cases[trace.id.case], trace.end.answers if trace.end else []
        calls_in, runs_in = _by_turn(trace.calls, case), _by_turn(trace.tool_runs, case)
        earlier: list[ToolRun] = []
        for index, (turn, calls, runs) in enumerate(
            zip(case.turns, calls_in, runs_in, strict=True)
        ):
            answer = answers[index] if index < len(answers) else None
            grades = self._grades(case, index, answer)
            yield TurnScore(
                index,
                answer,
                calls,
                runs,
                buckets_of(calls, answer),
                _latency(calls, runs) if index < len(answers) else None,
                *judge_turn(turn, answer, runs, grades, self.assistant),
                select(turn, calls, earlier, self.assistant),
                grades,
            )
            earlier += runs

    def attempt(self, trace: Trace) -> AttemptScore:
        assert trace.end
        case, calls, modelled = self.cases[trace.id.case], trace.calls, self.plan.modelled
        turns = list(self.turns(trace))
        labelled = [turn for turn in turns if case.turns[turn.index].calls is not None]
        # The ideal model knows no path without expected calls, and no length without an answer.
        no_path = modelled and len(labelled) < len(turns)
        no_ratio = modelled and not all(turn.answer for turn in case.turns)
        # A provider does not say how many calls a hosted team made, or whose tokens were whose.
        opaque = self.plan.arms[trace.id.arm].architecture == "hosted" or any(c.team for c in calls)
        measures_selection = not modelled or self.plan.slips.planted
        buckets = Buckets.added(bucket_tokens(turn.calls, turn.buckets) for turn in turns)
        routed, spoken = zip(*(transcript_tokens(t.calls, t.buckets) for t in turns), strict=True)
        mistakes = sum((Counter(turn.selection.counts()) for turn in turns), Counter[str]())
        ungraded = not _invalid(trace) and any(self._awaits_grade(case, turn) for turn in turns)
        return AttemptScore(
            *self._names(trace.id),
            status=trace.end.status,
            reason=trace.end.reason,
            invalid=_invalid(trace),
            calls=None if no_path or opaque else len(calls),
            retries=sum(miss.retried for miss in trace.misses),
            input_tokens=total(call.usage.input_tokens for call in calls),
            output_tokens=total(call.usage.output_tokens for call in calls),
            cost_usd=self._cost(trace, [call.cost_usd for call in calls]),
            uncached_cost_usd=self._cost(trace, [call.uncached_cost_usd for call in calls]),
            cached_cost_usd=total(call.cached_cost_usd for call in calls) if modelled else None,
            routing_cost_usd=None
            if opaque
            else total(call.cost_usd for call in calls if call.routes),
            latencies_s=tuple(turn.latency_s for turn in turns[: len(trace.end.answers)]),
            ungraded=ungraded,
            passed=None
            if no_path or ungraded
            else _served(trace, turns)
            if modelled
            else _passed(turns),
            tool_selection_errors=sum(turn.selection.is_error for turn in labelled)
            if labelled and measures_selection
            else None,
            labelled_turns=len(labelled),
            mistakes=dict(mistakes) if mistakes and measures_selection else None,
            buckets=Buckets(None, None, None, None) if opaque else buckets,
            coordination_ratio=None if no_ratio or opaque else buckets.ratio,
            transcript_ratio=None if no_ratio or opaque else share(total(routed), total(spoken)),
            unparsed_calls=sum(call.oddity == "unparsed_call" for call in calls),
            teams=tuple(trace.end.teams),
            grade_scores=_grade_scores(turns) or None,
            findings=tuple(finding for turn in turns for finding in self.findings(case, turn)),
        )

    def findings(self, case: Case, turn: TurnScore) -> Iterator[Finding]:
        index, calls, runs, labels = turn.index, turn.calls, turn.tool_runs, case.turns[turn.index]
        yield from routing_findings(index, labels, calls, turn.selection, self.assistant)
        yield from tool_findings(index, calls, runs, turn.selection, self.assistant)
        if turn.answer and turn.passed is False:
            missing = [fact for fact in labels.facts if not fact.found_in(turn.answer)]
            yield from lost_facts(index, missing, calls, runs, self.result_text, self.assistant)

    def _names(self, attempt: AttemptId) -> tuple[str, str, int]:
        """The plan's and the case's own strings, so that 100,000 scores share them."""
        arm = next(name for name in self.plan.arms if name == attempt.arm)
        return arm, self.cases[attempt.case].id, attempt.repeat

    def _cost(self, trace: Trace, costs: list[float | None]) -> float | None:
        """An attempt with no reply at all cost nothing only if its model has a price."""
        lead = self.plan.arms[trace.id.arm].lead.model or ""
        return total(costs) if costs or self.plan.prices.get(lead) else None

    def _awaits_grade(self, case: Case, turn: TurnScore) -> bool:
        due = (
            kind
            for kind in self.graders
            if kind == "function" or needs_judge(case.turns[turn.index])
        )
        return any(
            grade_key(kind, case, turn.index, turn.answer) not in self.grades for kind in due
        )

    def _grades(self, case: Case, turn: int, answer: str | None) -> list[Grade]:
        kinds = ("judge", "function") if self.grades else ()
        keys = (grade_key(kind, case, turn, answer) for kind in kinds)
        return [self.grades[key] for key in keys if key in self.grades]


def _by_turn(records: Sequence[Step], case: Case) -> list[list[Step]]:
    grouped: list[list[Step]] = [[] for _ in case.turns]
    for record in records:
        grouped[record.turn].append(record)
    return grouped


def _latency(calls: Sequence[Call], runs: Sequence[ToolRun]) -> float | None:
    if not calls or any(call.seconds is None for call in calls):
        return None
    steps: list[Call | ToolRun] = [*calls, *runs]
    return max(step.start_s + (step.seconds or 0) for step in steps)


def _passed(turns: Sequence[TurnScore]) -> bool | None:
    outcomes = {turn.passed for turn in turns} - {None}
    if outcomes and any(turn.answer is None for turn in turns):
        return False
    return all(outcomes) if outcomes else None


def _grade_scores(turns: Sequence[TurnScore]) -> dict[str, float]:
    given: dict[str, list[float]] = {}
    for name, value in (
        item for turn in turns for grade in turn.grades for item in grade.scores.items()
    ):
        given.setdefault(name, []).append(value)
    return {name: sum(values) / len(values) for name, values in given.items()}


def _served(trace: Trace, turns: Sequence[TurnScore]) -> bool:
    finished = trace.end is not None and trace.end.status == "ok"
    return finished and not any(t.passed is False or t.selection.missed for t in turns)


def _invalid(trace: Trace) -> str | None:
    if trace.end and trace.end.status == "provider_error":
        return "provider error"
    return PROMPT_CUT if any(call.oddity == "prompt_cut" for call in trace.calls) else None

"""From the records of one attempt to its scores."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from archlab.evalsets import Assistant, Case, grade_key, needs_judge
from archlab.records import AttemptId, Call, Grade, Plan, ToolRun, Trace

from .coordination import UNKNOWN_BUCKETS, Buckets, bucket_tokens, buckets_of, transcript_tokens
from .findings import Finding, lost_facts, routing_findings, tool_findings
from .numbers import share, total
from .passing import judge_turn
from .scores import AttemptScore, TurnScore
from .selection import Made, reads_of, select

PROMPT_CUT = "the server cut the prompt"
Step = TypeVar("Step", Call, ToolRun)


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
        earlier: list[Made] = []
        for index, turn in enumerate(case.turns):
            calls, runs = calls_in[index], runs_in[index]
            answer = answers[index] if index < len(answers) else None
            grades = self._grades(case, index, answer)
            passed, faults = judge_turn(turn, answer, runs, grades, self.assistant)
            yield TurnScore(
                index,
                answer,
                calls,
                runs,
                buckets_of(calls, answer),
                _latency(calls, runs) if index < len(answers) else None,
                passed,
                faults,
                select(turn, calls, earlier, self.assistant),
                grades,
            )
            earlier += reads_of(turn, runs, passed)

    def attempt(self, trace: Trace) -> AttemptScore:
        case, turns = self.cases[trace.id.case], list(self.turns(trace))
        score = self._observed(trace, case, turns)
        if self.plan.modelled:
            self._as_floor(score, case, turns)
        if self.plan.arms[score.arm].architecture == "hosted":
            _as_hosted_team(score)
        if not score.invalid and any(self._awaits_grade(case, turn) for turn in turns):
            score.ungraded, score.passed = True, None
        return score

    def findings(self, case: Case, turn: TurnScore) -> Iterator[Finding]:
        index, calls, runs, labels = turn.index, turn.calls, turn.tool_runs, case.turns[turn.index]
        yield from routing_findings(index, labels, calls, turn.selection, self.assistant)
        yield from tool_findings(index, calls, runs, turn.selection, self.assistant)
        if turn.answer and turn.passed is False:
            missing = [fact for fact in labels.facts if not fact.found_in(turn.answer)]
            yield from lost_facts(index, missing, calls, runs, self.result_text, self.assistant)

    def _observed(self, trace: Trace, case: Case, turns: Sequence[TurnScore]) -> AttemptScore:
        assert trace.end
        calls = trace.calls
        errors = [t.selection.is_error for t in turns if case.turns[t.index].calls is not None]
        mistakes = Counter(kind for turn in turns for kind in turn.selection.kinds())
        buckets = Buckets.added(bucket_tokens(turn.calls, turn.buckets) for turn in turns)
        routed, spoken = zip(*(transcript_tokens(t.calls, t.buckets) for t in turns), strict=True)
        return AttemptScore(
            *self._names(trace.id),
            status=trace.end.status,
            reason=trace.end.reason,
            invalid=_invalid(trace),
            calls=len(calls),
            retries=sum(miss.retried for miss in trace.misses),
            input_tokens=total(call.usage.input_tokens for call in calls),
            output_tokens=total(call.usage.output_tokens for call in calls),
            cost_usd=self._cost(trace, [call.cost_usd for call in calls]),
            uncached_cost_usd=self._cost(trace, [call.uncached_cost_usd for call in calls]),
            cached_cost_usd=total(c.cached_cost_usd for c in calls) if calls else None,
            routing_cost_usd=total(call.cost_usd for call in calls if call.routes),
            latencies_s=tuple(turn.latency_s for turn in turns[: len(trace.end.answers)]),
            passed=_passed(turns),
            ungraded=False,
            tool_selection_errors=sum(errors) if errors else None,
            labelled_turns=len(errors),
            mistakes=dict(mistakes) or None,
            buckets=buckets,
            coordination_ratio=buckets.ratio,
            transcript_ratio=share(total(routed), total(spoken)),
            unparsed_calls=sum(call.oddity == "unparsed_call" for call in calls),
            teams=tuple(trace.end.teams),
            grade_scores=_grade_scores(turns) or None,
            findings=tuple(finding for turn in turns for finding in self.findings(case, turn)),
        )

    def _as_floor(self, score: AttemptScore, case: Case, turns: Sequence[TurnScore]) -> None:
        """The ideal model knows no path without expected calls, and no length without an answer."""
        lost = any(turn.passed is False or turn.selection.missed for turn in turns)
        score.passed = score.status == "ok" and not lost
        if score.labelled_turns < len(turns):
            score.calls = score.passed = None
        if not all(turn.answer for turn in case.turns):
            score.coordination_ratio = score.transcript_ratio = None
        if not self.plan.slips.planted:
            score.tool_selection_errors = score.mistakes = None

    def _names(self, attempt: AttemptId) -> tuple[str, str, int]:
        """The plan's and the case's own strings, so that 100,000 scores share them."""
        arm = next(name for name in self.plan.arms if name == attempt.arm)
        return arm, self.cases[attempt.case].id, attempt.repeat

    def _cost(self, trace: Trace, costs: list[float | None]) -> float | None:
        """An attempt with no reply at all cost nothing only if its model has a price."""
        lead = self.plan.arms[trace.id.arm].lead.model or ""
        return total(costs) if costs or self.plan.prices.get(lead) else None

    def _awaits_grade(self, case: Case, turn: TurnScore) -> bool:
        labels = case.turns[turn.index]
        due = (kind for kind in self.graders if kind == "function" or needs_judge(labels))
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
    for grade in (grade for turn in turns for grade in turn.grades):
        for name, value in grade.scores.items():
            given.setdefault(name, []).append(value)
    return {name: sum(values) / len(values) for name, values in given.items()}


def _as_hosted_team(score: AttemptScore) -> None:
    """The provider does not say how many calls a team made, or whose tokens were whose."""
    score.calls = score.routing_cost_usd = score.coordination_ratio = score.transcript_ratio = None
    score.buckets = UNKNOWN_BUCKETS


def _invalid(trace: Trace) -> str | None:
    if trace.end and trace.end.status == "provider_error":
        return "provider error"
    return PROMPT_CUT if any(call.oddity == "prompt_cut" for call in trace.calls) else None

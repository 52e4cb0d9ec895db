"""Drafting a case file from what one arm did."""

from collections.abc import Iterator

from archlab.errors import InputError
from archlab.evalsets import Case, ExpectedCall, Turn, contains
from archlab.metrics import TurnScore
from archlab.records import ToolRun, Trace

from .run import Run


def draft_labels(run: Run, arm: str) -> list[Case]:
    """Every case, with its gaps filled from the arm's first clean attempt. Given labels stay."""
    if run.plan.modelled:
        raise InputError(
            "The ideal model only follows labels, so it cannot draft any. Label a live run."
        )
    usable = {(s.case, s.repeat) for s in run.scores[arm] if s.status == "ok" and not s.invalid}
    first: dict[str, Trace] = {}
    for trace in run.traces():
        if trace.id.arm == arm and trace.id.key[1:] in usable:
            first[trace.id.case] = min(
                first.get(trace.id.case, trace), trace, key=lambda t: t.id.repeat
            )
    return [
        _drafted(run, case, first[case.id]) if case.id in first else case
        for case in run.cases.values()
    ]


def _drafted(run: Run, case: Case, trace: Trace) -> Case:
    turns = tuple(_filled(run, case.turns[done.index], done) for done in run.scorer.turns(trace))
    if turns == case.turns:
        return case
    return case.model_copy(update={"turns": turns, "model_labelled": trace.id.arm})


def _filled(run: Run, turn: Turn, done: TurnScore) -> Turn:
    calls = tuple(_expected_calls(run, turn, done.tool_runs)) if turn.calls is None else turn.calls
    return turn.model_copy(update={"calls": calls, "answer": turn.answer or done.answer})


def _expected_calls(run: Run, turn: Turn, runs: list[ToolRun]) -> Iterator[ExpectedCall]:
    """A call is a later step only if an argument came from an earlier result."""
    earlier: list[tuple[ToolRun, int]] = []
    for made in runs:
        repeated = any((r.tool, r.arguments) == (made.tool, made.arguments) for r, _ in earlier)
        if repeated or made.outcome == "error":
            continue
        learned = [str(v) for v in made.arguments.values() if not contains(turn.question, str(v))]
        sources = [
            step
            for before, step in earlier
            if before.start_s < made.start_s
            and any(contains(run.result_text(before.result), v) for v in learned)
        ]
        earlier.append((made, step := max(sources, default=0) + 1))
        result = run.result_text(made.result) if made.outcome == "ran" else None
        yield ExpectedCall(tool=made.tool, args=made.arguments, result=result, step=step)

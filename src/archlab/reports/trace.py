"""One attempt as a list of steps, for `archlab show` and the report's timelines."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from archlab.errors import unknown
from archlab.metrics import TurnScore
from archlab.records import Call, ToolCall, ToolRun, Trace

from .formats import number, outcome_words, seconds
from .run import Run

LONGEST_LINE = 400
REJECTED = {
    "unknown_tool": "not on offer",
    "bad_arguments": "bad arguments",
    "extra_transfer": "dropped",
}


@dataclass(frozen=True)
class Step:
    """A model call, whose `kind` is its bucket or fault, or a tool's run, whose kind is "tool"."""

    who: str
    kind: str
    start_s: float
    seconds: float | None
    text: str
    input_tokens: int | None = None
    output_tokens: int | None = None


def steps(run: Run, turn: TurnScore) -> list[Step]:
    def of_call(call: Call) -> Step:
        kind = call.fault or ("team" if call.team else turn.buckets[call.seq])
        tokens = call.usage.input_tokens, call.usage.output_tokens
        return Step(call.agent, kind, call.start_s, call.seconds, _said(run, call), *tokens)

    def of_tool(ran: ToolRun) -> Step:
        label, result = run.assistant.tool_label(ran.tool), run.result_text(ran.result)
        return Step(label, "tool", ran.start_s, ran.seconds, result)

    every = [*map(of_tool, turn.tool_runs), *map(of_call, turn.calls)]
    return sorted(every, key=lambda step: step.start_s)


def problems(run: Run, case: str, turn: TurnScore, with_text: bool = True) -> Iterator[str]:
    yield from turn.faults if with_text else ()
    for kind, times in Counter(turn.selection.kinds()).items():
        # A model can put anything into the name of a tool that it makes up.
        names = map(run.assistant.tool_label, getattr(turn.selection, kind))
        yield f"{kind.replace('_', ' ')}: {', '.join(names) if with_text else times}"
    for found in run.scorer.findings(run.cases[case], turn):
        fact = f"{found.fact!r} " if found.fact and with_text else ""
        yield f"{found.kind}: {fact}{found.detail}"


def case_lines(run: Run, case_id: str, arms: list[str], whole: bool) -> Iterator[tuple[str, str]]:
    """Each arm's traces of one case, as (style, line)."""
    if case_id not in run.cases:
        raise unknown("case", case_id, run.cases)
    traces = [t for t in run.traces() if t.id.case == case_id and t.id.arm in arms]
    for trace in sorted(traces, key=lambda t: (arms.index(t.id.arm), t.id.repeat)):
        yield "bold", _heading(run, trace)
        for turn in run.scorer.turns(trace):
            for style, line in _turn_lines(run, trace, turn):
                too_long = not whole and len(line) > LONGEST_LINE
                yield style, f"{line[:LONGEST_LINE]}..." if too_long else line


def _heading(run: Run, trace: Trace) -> str:
    score = run.scorer.attempt(trace)
    words = outcome_words(run.plan.modelled)
    outcome = "unscored" if score.passed is None else words[not score.passed]
    repeat = f", repeat {score.repeat + 1}" if run.plan.repeats > 1 else ""
    status = f"{score.status} ({score.reason})" if score.reason else score.status
    return (
        f"{score.arm}{repeat}: {status}, {score.invalid or outcome}, {number(score.calls)} calls, "
        f"{number(score.tokens)} tokens"
    )


def _turn_lines(run: Run, trace: Trace, turn: TurnScore) -> Iterator[tuple[str, str]]:
    case = run.cases[trace.id.case]
    yield "cyan", f"user: {case.turns[turn.index].question}"
    for step in steps(run, turn):
        when = f"{step.start_s:.2f}s +{seconds(step.seconds)}"
        style = "dim" if step.kind == "tool" else ""
        yield style, f"{when}  {step.who} ({step.kind}): {' '.join(step.text.split())}"
    for team in trace.end.teams[turn.index : turn.index + 1] if trace.end else ():
        for path in team.subagents:
            yield "", f"subagent {path}: {team.work[path]} items of work"
    yield from (("red", f"! {problem}") for problem in problems(run, case.id, turn))


def _said(run: Run, call: Call) -> str:
    def written(made: ToolCall) -> str:
        rejection = f" [{REJECTED[made.rejected]}]" if made.rejected else ""
        return (
            f"{run.assistant.tool_label(made.name)}({made.arguments.removeprefix('{}')}){rejection}"
        )

    return " ".join([call.text, *map(written, call.tool_calls)]).strip()

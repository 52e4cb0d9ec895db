"""One attempt as a list of steps, for `archlab show` and the report's timelines."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from archlab.errors import unknown
from archlab.metrics import TurnScore
from archlab.records import Call, ToolCall, Trace

from .formats import number, seconds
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
    calls = [
        Step(
            c.agent,
            c.fault or ("team" if c.team else turn.buckets[c.seq]),
            c.start_s,
            c.seconds,
            _said(run, c),
            c.usage.input_tokens,
            c.usage.output_tokens,
        )
        for c in turn.calls
    ]
    tools = [
        Step(
            run.assistant.tool_label(r.tool),
            "tool",
            r.start_s,
            r.seconds,
            run.result_text(r.result),
        )
        for r in turn.tool_runs
    ]
    return sorted([*tools, *calls], key=lambda step: step.start_s)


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
                yield (
                    style,
                    line if whole or len(line) <= LONGEST_LINE else f"{line[:LONGEST_LINE]}...",
                )


def _heading(run: Run, trace: Trace) -> str:
    score = run.scorer.attempt(trace)
    words = ("can serve", "cannot serve") if run.plan.modelled else ("passed", "did not pass")
    outcome = "unscored" if score.passed is None else words[not score.passed]
    repeat = f", repeat {score.repeat + 1}" * (run.plan.repeats > 1)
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
        yield (
            "dim" * (step.kind == "tool"),
            f"{when}  {step.who} ({step.kind}): {' '.join(step.text.split())}",
        )
    for team in trace.end.teams[turn.index : turn.index + 1] if trace.end else ():
        yield from (
            ("", f"subagent {path}: {team.work[path]} items of work") for path in team.subagents
        )
    yield from (("red", f"! {problem}") for problem in problems(run, case.id, turn))


def _said(run: Run, call: Call) -> str:
    def written(made: ToolCall) -> str:
        rejection = f" [{REJECTED[made.rejected]}]" if made.rejected else ""
        return (
            f"{run.assistant.tool_label(made.name)}({made.arguments.removeprefix('{}')}){rejection}"
        )

    return " ".join([call.text, *map(written, call.tool_calls)]).strip()

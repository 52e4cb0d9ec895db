"""Whether a turn's answer, and the writes behind it, are right."""

from collections.abc import Sequence

from archlab.evalsets import Assistant, Turn, contains, has_checks
from archlab.records import Grade, ToolRun

from .selection import match


def judge_turn(
    turn: Turn,
    answer: str | None,
    tool_runs: Sequence[ToolRun],
    grades: Sequence[Grade],
    assistant: Assistant,
) -> tuple[bool | None, list[str]]:
    """Whether it passed (None if there is nothing to check), and the reasons if it did not."""
    text = answer or ""
    faults = [f"lacks {fact.any_of[0]!r}" for fact in turn.facts if not fact.found_in(text)]
    faults += [f"says {phrase!r}" for phrase in turn.forbidden if contains(text, phrase)]
    faults += _write_faults(turn, tool_runs, assistant)
    faults += [grade.reason or "graded as wrong" for grade in grades if grade.passed is False]
    checked = has_checks(turn, assistant) or any(grade.passed for grade in grades)
    if answer is None and (checked or faults):
        return False, ["no answer"]
    return False if faults else checked or None, faults


def _write_faults(turn: Turn, tool_runs: Sequence[ToolRun], assistant: Assistant) -> list[str]:
    if turn.calls is None:
        return []
    tools = assistant.tools
    expected = [call for call in turn.calls if tools[call.tool].writes]
    made = [
        (r.tool, r.arguments) for r in tool_runs if tools[r.tool].writes and r.outcome != "error"
    ]
    unmet, spare = match(expected, made)
    unexpected = [tool for tool, _ in spare if tool not in turn.allowed]
    return [
        *(f"did not call {tools[call.tool].label} as expected" for call in unmet),
        *(f"made an unexpected write with {tools[tool].label}" for tool in unexpected),
    ]

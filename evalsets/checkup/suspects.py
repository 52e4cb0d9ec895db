"""Cases that load, but probably do not test what their author meant."""

from collections.abc import Iterator
from functools import cache, partial

from ..assistant import Tool
from ..cases import Case, ExpectedCall, Fact, Turn
from ..evalset import EvalSet
from ..expectations import has_checks
from ..matching import contains
from ..tools.adapters.context import build_context
from ..tools.code import ToolFailed
from ..tools.parameters import schema_validator
from .findings import Finding


def suspect_cases(evalset: EvalSet) -> Iterator[Finding]:
    inspector = _Inspector(evalset)
    for case in evalset.cases:
        yield from inspector.findings(case)
    yield from _counted(
        "no_expected_calls",
        without_calls(evalset),
        "No expected calls, so no floor and no tool errors: add `calls`, or draft them with "
        "`archlab label`.",
    )
    yield from _counted(
        "nothing_to_score",
        unscored(evalset),
        "Nothing to score without a judge: add `facts`, or `answer` and run with --judge.",
    )


def without_calls(evalset: EvalSet) -> list[Case]:
    return [case for case in evalset.cases if any(turn.calls is None for turn in case.turns)]


def unscored(evalset: EvalSet) -> list[Case]:
    """Those that can neither pass nor fail, unless a judge reads them."""
    if evalset.scorer:
        return []
    checked = partial(has_checks, assistant=evalset.assistant)
    return [case for case in evalset.cases if not any(map(checked, case.turns))]


def _counted(kind: str, cases: list[Case], message: str) -> Iterator[Finding]:
    if cases:
        others = f" and {len(cases) - 1:,} more" if len(cases) > 1 else ""
        yield Finding("note", kind, f"case {cases[0].id}{others}", message)


class _Inspector:
    def __init__(self, evalset: EvalSet) -> None:
        self._tools, self._code = evalset.assistant.tools, evalset.code
        self._validator = cache(lambda name: schema_validator(self._tools[name].parameters))
        own = (domain.instructions for domain in evalset.assistant.domains)
        instructions = "\n".join([evalset.assistant.instructions, *own])
        self._instructed = cache(lambda fact: fact.found_in(instructions))

    def findings(self, case: Case) -> Iterator[Finding]:
        said: list[str | None] = []
        for number, turn in enumerate(case.turns, 1):
            place = f"case {case.id}" + (f", turn {number}" if len(case.turns) > 1 else "")
            said += [turn.question, *self._results(turn)]
            for call in turn.calls or ():
                yield from self._call(call, case, place)
            for fact in turn.facts:
                yield from self._unsupported(fact, said, place)
            yield from _mislabelled(turn, place)

    def _runs(self, tool: Tool) -> bool:
        return tool.name in self._code and not tool.writes

    def _results(self, turn: Turn) -> list[str | None]:
        """What the turn's calls will bring in. None is a result that only a run can tell."""
        if turn.calls is None:
            return [None]
        return [None if self._runs(self._tools[c.tool]) else c.result_text for c in turn.calls]

    def _call(self, call: ExpectedCall, case: Case, place: str) -> Iterator[Finding]:
        tool = self._tools[call.tool]
        errors = self._validator(tool.name).iter_errors(call.args) if call.args is not None else []
        if error := next(iter(errors), None):
            argument = "".join(f"{key}: " for key in error.absolute_path)
            message = (
                f"The expected arguments of {tool.label} break its schema "
                f"({argument}{error.message}): correct `args`."
            )
            yield Finding("error", "bad_arguments", place, message)
        if self._runs(tool):
            yield from self._context(tool, case, place)

    def _context(self, tool: Tool, case: Case, place: str) -> Iterator[Finding]:
        try:
            build_context(self._code[tool.name].context_type, case.context)
        except ToolFailed as error:
            message = f"{error} {tool.label} will fail: correct the case's `context`."
            yield Finding("error", "bad_context", place, message)

    def _unsupported(self, fact: Fact, said: list[str | None], place: str) -> Iterator[Finding]:
        if fact.computed or any(text is None or fact.found_in(text) for text in reversed(said)):
            return
        if not self._instructed(fact):
            message = (
                f"The fact {fact.any_of[0]!r} is in no recorded result or instruction: add it to "
                "a call's `result`, or mark it `computed`."
            )
            yield Finding("warning", "fact_without_source", place, message)


def _mislabelled(turn: Turn, place: str) -> Iterator[Finding]:
    for fact in turn.facts:
        named = f"The fact {fact.any_of[0]!r}"
        if fact.found_in(turn.question):
            message = f"{named} is in the question, so an echo passes: choose one that is not."
            yield Finding("warning", "fact_in_question", place, message)
        if turn.answer and not fact.found_in(turn.answer):
            message = f"{named} is not in the reference answer: make the two agree."
            yield Finding("warning", "fact_not_in_answer", place, message)
    for text in turn.forbidden:
        if turn.answer and contains(turn.answer, text):
            message = f"The reference answer holds the forbidden {text!r}: change one of them."
            yield Finding("warning", "forbidden_in_answer", place, message)

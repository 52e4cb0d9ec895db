"""Grading each stored answer once, and the eval set's own function as a grader."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from archlab.errors import InputError, describe
from archlab.evalsets import Case, call_user_code, grade_key, needs_judge
from archlab.records import Grade, Json
from archlab.store import RunFolder


@dataclass(frozen=True)
class Answered:
    """What a scoring function is given. It returns True, False, None or a `Grade`'s fields."""

    case: str
    question: str
    answer: str
    reference: str | None
    key: Any
    context: Json


@dataclass(frozen=True)
class Ungraded:
    key: str
    case: Case
    turn: int
    answer: str | None


@dataclass(frozen=True)
class Grader:
    kind: str
    name: str
    # Gives the fields of a Grade, or None if this answer has to be tried again another time.
    rule: Callable[[Ungraded], Awaitable[Json | None]]

    def backlog(self, folder: RunFolder, cases: Mapping[str, Case]) -> Iterator[list[Ungraded]]:
        done = {key for key, grade in folder.grades().items() if grade.grader == self.name}
        for trace in folder.attempts():
            if (
                trace.end
                and trace.end.status != "provider_error"
                and (case := cases.get(trace.id.case))
            ):
                answers = dict(enumerate(trace.end.answers))
                for index, turn in enumerate(case.turns):
                    key = grade_key(self.kind, case, index, answers.get(index))
                    if key not in done and (self.kind == "function" or needs_judge(turn)):
                        done.add(key)
                        yield [Ungraded(key, case, index, answers.get(index))]

    async def grade(self, store: Callable[[Grade], None], item: Ungraded) -> float:
        ruling = (
            {"passed": False, "reason": "no answer"}
            if item.answer is None
            else await self.rule(item)
        )
        if ruling is not None:
            store(Grade(item.key, self.name, **ruling))
        return 0.0


def function_grader(function: Callable[..., Any], version: str) -> Grader:
    async def rule(item: Ungraded) -> Json:
        turn, case = item.case.turns[item.turn], item.case
        given = Answered(
            case.id, turn.question, str(item.answer), turn.answer, turn.key, case.context
        )
        try:
            result, _ = await call_user_code(partial(function, given))
            fields = result if isinstance(result, Mapping) else {"passed": result}
            if fields["passed"] not in (True, False, None):
                raise TypeError(f"expected True, False or None, not {fields['passed']!r}")
            return {
                "passed": None if fields["passed"] is None else bool(fields["passed"]),
                "reason": str(fields.get("reason", "")),
                "scores": {str(k): float(v) for k, v in fields.get("scores", {}).items()},
            }
        except Exception as error:
            raise InputError(
                f"The scorer failed on case {case.id!r} with {describe(error)}. Mend it, then "
                "score "
                "the run again with `archlab report RUN --regrade`."
            ) from error

    return Grader("function", f"function {version}", rule)

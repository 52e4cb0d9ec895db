"""Grading each stored answer once, and the eval set's own function as a grader."""

from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from typing import Any

from archlab.errors import InputError, describe
from archlab.evalsets import Case, call_user_code, grade_key, needs_judge
from archlab.records import Grade, Json
from archlab.store import RunFolder

NO_ANSWER: Json = {"passed": False, "reason": "no answer"}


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
            case = cases.get(trace.id.case)
            if case and trace.end and trace.end.status != "provider_error":
                for item in self._to_grade(case, trace.end.answers):
                    if item.key not in done:
                        done.add(item.key)
                        yield [item]

    async def grade(self, store: Callable[[Grade], None], item: Ungraded) -> float:
        if ruling := NO_ANSWER if item.answer is None else await self.rule(item):
            store(Grade(item.key, self.name, **ruling))
        return 0.0

    def _to_grade(self, case: Case, answers: Sequence[str | None]) -> Iterator[Ungraded]:
        for index, (turn, answer) in enumerate(zip_longest(case.turns, answers)):
            if self.kind == "function" or needs_judge(turn):
                yield Ungraded(grade_key(self.kind, case, index, answer), case, index, answer)


def function_grader(function: Callable[..., Any], version: str) -> Grader:
    async def rule(item: Ungraded) -> Json:
        turn, case = item.case.turns[item.turn], item.case
        given = Answered(
            case.id, turn.question, str(item.answer), turn.answer, turn.key, case.context
        )
        try:
            result, _ = await call_user_code(partial(function, given))
            return _ruling(result if isinstance(result, Mapping) else {"passed": result})
        except Exception as error:
            raise InputError(
                f"The scorer failed on case {case.id!r} with {describe(error)}. Mend it, then "
                "score the run again with `archlab report RUN --regrade`."
            ) from error

    return Grader("function", f"function {version}", rule)


def _ruling(fields: Mapping[str, Any]) -> Json:
    if (passed := fields["passed"]) not in (True, False, None):
        raise TypeError(f"expected True, False or None, not {passed!r}")
    return {
        "passed": None if passed is None else bool(passed),
        "reason": str(fields.get("reason", "")),
        "scores": {str(name): float(value) for name, value in fields.get("scores", {}).items()},
    }

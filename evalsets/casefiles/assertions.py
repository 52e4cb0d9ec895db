"""Checks that a file gives in other forms than facts: short answers and promptfoo's assertions."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from archlab.records import Json

from ..matching import count_words

MOST_WORDS_IN_A_SHORT_ANSWER = 5
# From this length, text that ends like a sentence is one, and a right reply may word it otherwise.
FEWEST_WORDS_IN_A_SENTENCE = 4
VERDICT = re.compile(r"(yes|no|true|false|y|n)\s*([,.!;:]|$)", re.IGNORECASE)
STOPS = ".!?\u3002"

TYPED = re.compile(r"([a-z][a-z0-9-]*)(?:\([\d.]+\))?(?::(.*))?", re.DOTALL)
WITHOUT_VALUE = re.compile(
    r"(not-)?((is|contains|answer|context|perplexity)-.+|moderation|guardrails|perplexity)"
)
NOT_LITERAL = re.compile(r"\{\{|^(file://|package:)")
AS_FACT = ("contains", "icontains", "equals", "contains-all", "icontains-all")
AS_ALTERNATIVES = ("contains-any", "icontains-any")
AS_FORBIDDEN = ("not-contains", "not-icontains", "not-contains-any", "not-icontains-any")
AS_RUBRIC = ("grade", "llm-rubric")


def own_facts(answers: Sequence[str]) -> list[Json]:
    """The fact that accepted answers amount to, if all of them are short."""
    answers = [answer.strip() for answer in answers]
    if not answers or not all(map(_is_short, answers)):
        return []
    return [{"any_of": [answer.rstrip(STOPS).rstrip() for answer in answers], "computed": True}]


def _is_short(answer: str) -> bool:
    if len(answer) > 100 or VERDICT.match(answer):
        return False
    sentence = answer.endswith(tuple(STOPS))
    most = FEWEST_WORDS_IN_A_SENTENCE - 1 if sentence else MOST_WORDS_IN_A_SHORT_ANSWER
    return 0 < count_words(answer) <= most


def asserted(assertions: list[Any]) -> Iterator[tuple[str, Any]]:
    """What each assertion adds to `facts`, `forbidden` or `rubric`. Other kinds add nothing."""
    for kind, values in map(_kind_and_values, assertions):
        if not values or any(NOT_LITERAL.search(value) for value in values):
            continue
        if kind in AS_FACT:
            yield from (("facts", {"any_of": [value], "computed": True}) for value in values)
        elif kind in AS_ALTERNATIVES:
            yield "facts", {"any_of": values, "computed": True}
        elif kind in AS_FORBIDDEN or kind in AS_RUBRIC:
            yield from (("rubric" if kind in AS_RUBRIC else "forbidden", v) for v in values)


def _kind_and_values(assertion: Any) -> tuple[str, list[str]]:
    if isinstance(assertion, dict):
        kind, value = str(assertion.get("type")), assertion.get("value")
    else:
        kind, value = _split(str(assertion).strip())
    if isinstance(value, str) and kind.endswith(("-any", "-all")):
        value = value.split(",")
    values = value if isinstance(value, list) else [value]
    return kind, [str(v).strip() for v in values if isinstance(v, str | int | float)]


def _split(cell: str) -> tuple[str, str | None]:
    """promptfoo reads a cell that names no kind as `equals`."""
    typed = TYPED.fullmatch(cell)
    if typed and (typed[2] is not None or "(" in cell or WITHOUT_VALUE.fullmatch(typed[1])):
        return typed[1], typed[2]
    return "equals", cell

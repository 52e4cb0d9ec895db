"""From one row of a file to the fields of a case."""

import re
from typing import Any

from archlab.errors import InputError
from archlab.records import Json

from ..cases import MOST_TURNS
from . import cells
from .assertions import asserted, own_facts
from .columns import Columns, fold
from .objects import is_chat, record_row
from .source import Row

OF_THE_CASE = ("id", "tags", "context", "model_labelled")
CHAT_IN_A_CELL = re.compile(r"""\[\s*\{\s*["'](role|content)["']""")
# In a table, other answer columns are text even where they look like a list.
LISTS_OF_ANSWERS = ("ideal", "answers", "target")


def case_fields(row: Row, columns: Columns) -> Json:
    """Tools and domains are still in the user's words, and `id` may be missing."""
    given = _given(row, columns)
    case = {field: given.pop(field) for field in OF_THE_CASE if field in given}
    case |= {field: cells.text(case[field], field) for field in case.keys() - {"tags", "context"}}
    case["tags"] = [cells.text(tag, "tags") for tag in cells.names(case.get("tags", []))]
    case["context"] = _context(case.get("context"))
    case["turns"] = _listed_turns(given, columns) if "turns" in given else _turns(given)
    if len(case["turns"]) > MOST_TURNS:
        raise InputError(f"It has over {MOST_TURNS} turns. Split the conversation.")
    return case


def _given(row: Row, columns: Columns) -> Json:
    """The values that are not empty, by field."""
    given: Json = {}
    for field, position in columns.layout(row.names):
        value = row.values[position]
        if value is None or (isinstance(value, str) and not value.strip()):
            continue
        if field == "assertions":
            given.setdefault(field, []).extend(value if isinstance(value, list) else [value])
        else:
            given[field] = _cell(field, row.names[position], value) if row.from_table else value
    return _with_one_opening(given, row, columns)


def _with_one_opening(given: Json, row: Row, columns: Columns) -> Json:
    if "question" in given and not isinstance(given.get("turns"), list):
        given.pop("turns", None)  # In a log, it is a count.
    if "question" in given or "turns" in given:
        return given
    if columns.hold_a_question(list(row.names)):
        raise InputError("The question is empty. Fill it in, or remove the case.")
    raise columns.no_question(list(row.names))


def _cell(field: str, column: str, cell: str) -> Any:
    cell = cell.strip()
    if field == "question":
        return cells.parsed(cell) if CHAT_IN_A_CELL.match(cell) else cell
    structured = field == "turns" or (field == "answer" and fold(column) in LISTS_OF_ANSWERS)
    return cells.parsed(cell) if structured and cells.STARTS_AS_JSON.match(cell) else cell


def _context(value: Any) -> Json:
    """Only an object is ours. Other tools keep passages of text under this name."""
    if isinstance(value, str) and re.match(r"""\s*\{\s*["']""", value):
        value = cells.parsed(value.strip())
    return value if isinstance(value, dict) else {}


def _listed_turns(given: Json, columns: Columns) -> list[Json]:
    listed = given.pop("turns")
    if is_chat(listed) and "question" not in given:
        return _turns(given | {"question": listed})
    if given:
        raise InputError(f"`{next(iter(given))}` stands beside `turns`. Move it into a turn.")
    if not isinstance(listed, list) or not listed:
        raise InputError("`turns` must be a list with at least one question.")
    numbered = enumerate(listed[: MOST_TURNS + 1], 1)
    return [turn for number, value in numbered for turn in _listed_turn(value, number, columns)]


def _listed_turn(value: Any, number: int, columns: Columns) -> list[Json]:
    try:
        given = _given(record_row(value, "", columns), columns)
        if not _context(given.get("context")):
            given.pop("context", None)
        if field := min(given.keys() & {"tags", "context", "model_labelled", "turns"}, default=""):
            raise InputError(f"`{field}` belongs to the whole case. Move it out of the turn.")
        return _turns(given)
    except InputError as error:
        raise InputError(f"Turn {number}: {error}") from None


def _turns(given: Json) -> list[Json]:
    """One turn, or one for each user message of a chat. The labels are the last one's."""
    asked = given["question"]
    said = cells.user_messages(asked) if is_chat(asked) else [cells.text(asked, "question")]
    turns: list[Json] = [{"question": question} for question in said]
    turns[-1] |= _tools(given) | _checks(given)
    return turns


def _tools(given: Json) -> Json:
    turn: Json = {}
    if "calls" in given:
        turn["calls"] = [cells.call(call) for call in cells.names(given["calls"])]
    for field in ("allowed", "domains"):
        if field in given:
            turn[field] = [cells.text(name, field) for name in cells.names(given[field])]
    return turn


def _checks(given: Json) -> Json:
    answers = _accepted(given.get("answer"))
    found = _stated_checks(given)
    if "facts" not in given and not found["facts"]:
        found["facts"] = own_facts(answers)
    if len(answers) > 1 and not found["facts"]:
        found["rubric"].append(f"Any one of these answers is right: {' | '.join(answers)}")
    rubric = "\n".join(found["rubric"]) or None
    return found | {"rubric": rubric, "answer": next(iter(answers), None), "key": given.get("key")}


def _accepted(value: Any) -> list[str]:
    answers = value if isinstance(value, list) else [value]
    return [text for answer in answers if (text := cells.text(answer, "answer"))]


def _stated_checks(given: Json) -> dict[str, list[Any]]:
    found: dict[str, list[Any]] = {
        "facts": [cells.fact(fact) for fact in _phrases(given, "facts")],
        "forbidden": [cells.text(phrase, "forbidden") for phrase in _phrases(given, "forbidden")],
        "rubric": [cells.text(given["rubric"], "rubric")] if "rubric" in given else [],
    }
    for field, check in asserted(given.get("assertions", [])):
        found[field].append(check)
    return found


def _phrases(given: Json, field: str) -> list[Any]:
    return cells.items(given[field], cells.BETWEEN_PHRASES) if field in given else []

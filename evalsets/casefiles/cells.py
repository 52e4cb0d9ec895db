"""The ways in which people write a text, a list, a fact or a call in one cell or value."""

import ast
import re
import string
import warnings
from contextlib import suppress
from functools import lru_cache
from typing import Any

from archlab.errors import InputError, unknown
from archlab.records import Json

from .columns import fold
from .objects import DECODER

BETWEEN_NAMES = re.compile(r"[;,|\n\uff0c\uff1b\u3001]")
# A comma is too often part of a fact, as in 1,200.
BETWEEN_PHRASES = re.compile(r"[;\n\uff1b]")
STARTS_AS_JSON = re.compile(r"""\[\s*["'{\[]|\{\s*["']""")
USER_ROLES = ("user", "human")
CALL_KEYS = {
    "tool": "tool name tool_name function",
    "args": "args arguments input_parameters parameters params input tool_input",
    "result": "result output",
    "step": "step",
    "domain": "domain",
    "": "id call_id type index description reasoning",
}
CALL_FIELD_OF = {fold(key): field for field, keys in CALL_KEYS.items() for key in keys.split()}


def text(value: Any, field: str) -> str:
    if isinstance(value, dict | list):
        raise InputError(f"`{field}` must be text, not {str(value)[:40]}. Put it in quotes.")
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value).strip(string.whitespace)


def parsed(cell: str) -> Any:
    """JSON, or a list as Python prints it and pandas saves it. Nothing is run."""
    with suppress(ValueError, RecursionError):
        return DECODER.decode(cell)
    failures = ValueError, SyntaxError, TypeError, RecursionError, MemoryError
    with suppress(*failures), warnings.catch_warnings(action="ignore"):
        return ast.literal_eval(cell)
    raise InputError(f"{cell[:60]!r} is not valid JSON. Check its quotes, commas and brackets.")


def items(value: Any, between: re.Pattern[str]) -> list[Any]:
    """A list, whether given as one, as JSON text, as separated text or as its only item."""
    if isinstance(value, str):
        cell = value.strip()
        if STARTS_AS_JSON.match(cell) or re.fullmatch(r"\[[\d\s.,-]*\]", cell):
            value = parsed(cell)
        else:
            return [part.strip() for part in between.split(cell) if part.strip()] or [""]
    return list(value) if isinstance(value, list | tuple) else [value]


def names(value: Any) -> list[Any]:
    """Tools, domains or tags. `none` says that there are none."""
    if isinstance(value, str):
        cell = value.strip()
        if cell.casefold() == "none":
            return []
        if re.fullmatch(r"""\[[^"'{]*\w[^"'{]*\]""", cell[:1000]):  # [a, b]
            value = cell[1:-1]
    return items(value, BETWEEN_NAMES)


def fact(value: Any) -> Json:
    fields = dict(value) if isinstance(value, dict) else {"any_of": value}
    wordings = fields.pop("text" if "text" in fields else "any_of", None)
    listed = wordings if isinstance(wordings, list) else [wordings]
    if wordings is None and fields:
        raise InputError(f"The fact {value} has no `text`. If it is text, put it in quotes.")
    return {**fields, "any_of": [text(wording, "facts") for wording in listed]}


def call(value: Any) -> Json:
    """An expected call from a bare name, our own object, or another tool's."""
    if not isinstance(value, dict):
        return {"tool": text(value, "tool")}
    if isinstance(value.get("function"), dict):  # OpenAI
        value = {key: item for key, item in value.items() if key != "function"} | value["function"]
    fields = {_call_field(key): item for key, item in value.items() if item is not None}
    fields.pop("", None)
    if "tool" not in fields:
        raise InputError("An expected call names no tool. Add `tool`.")
    if isinstance(fields.get("args"), str):
        fields["args"] = parsed(fields["args"].strip() or "null")
    return fields | {"tool": text(fields["tool"], "tool")}


@lru_cache(maxsize=256)
def _call_field(key: object) -> str:
    if fold(str(key)) not in CALL_FIELD_OF:
        raise unknown("key in a call", str(key), filter(None, CALL_KEYS))
    return CALL_FIELD_OF[fold(str(key))]


def user_messages(chat: list[Any]) -> list[str]:
    """What the user says in a chat. The other roles are another assistant's prompt and past."""
    said = [m for m in chat if isinstance(m, dict) and str(m.get("role")).lower() in USER_ROLES]
    if not said:
        raise InputError("The chat has no message with the role `user`. Add the question as one.")
    return [_message_text(message.get("content")) for message in said]


def _message_text(content: Any) -> str:
    if not isinstance(content, list):
        return text(content, "content")
    parts = [part.get("text") if isinstance(part, dict) else part for part in content]
    if None in parts:
        raise InputError("A message holds an image or a file. Only text can be sent: remove it.")
    return "\n".join(text(part, "content") for part in parts)

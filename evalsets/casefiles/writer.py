"""Writing cases as a file that a person can check and correct."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from archlab.errors import InputError
from archlab.records import Json

from ..assistant import Assistant
from ..cases import Case, ExpectedCall, Fact, Turn
from ..writing import write_new
from .assertions import own_facts


def write_cases(path: Path, cases: Iterable[Case], assistant: Assistant) -> None:
    if path.suffix.lower() != ".jsonl":
        raise InputError(f"Cases are written as JSON Lines. Give {path} the ending .jsonl.")
    write_new(path.parent, {path.name: as_json_lines(cases, assistant)}, "Name a new file.")


def as_json_lines(cases: Iterable[Case], assistant: Assistant) -> str:
    """In the user's labels, and the shortest form that reads back equal."""
    return "".join(json.dumps(_case(case, assistant), ensure_ascii=False) + "\n" for case in cases)


def _case(case: Case, assistant: Assistant) -> Json:
    turns = [_turn(turn, assistant) for turn in case.turns]
    own = case.model_dump(exclude_defaults=True, exclude={"turns"})
    return own | (turns[0] if len(turns) == 1 else {"turns": turns})


def _turn(turn: Turn, assistant: Assistant) -> Json:
    fields = turn.model_dump(exclude_defaults=True) | {
        "calls": [_call(call, assistant) for call in turn.calls or ()],
        "allowed": [assistant.tool_label(name) for name in turn.allowed],
        "domains": [_domain_label(name, assistant) for name in turn.domains],
        "facts": [_fact(fact) for fact in turn.facts],
    }
    implied = tuple(map(Fact.model_validate, own_facts([turn.answer] if turn.answer else [])))
    needed = {"calls": turn.calls is not None, "facts": turn.facts != implied}
    needed |= {"allowed": bool(turn.allowed), "domains": bool(turn.domains)}
    return {key: fields[key] for key in Turn.model_fields if needed.get(key, key in fields)}


def _domain_label(name: str, assistant: Assistant) -> str:
    return next((domain.label for domain in assistant.domains if domain.name == name), name)


def _call(call: ExpectedCall, assistant: Assistant) -> Any:
    fields = call.model_dump(exclude_defaults=True) | {"tool": assistant.tool_label(call.tool)}
    return fields if len(fields) > 1 else fields["tool"]


def _fact(fact: Fact) -> Any:
    text = fact.any_of[0] if len(fact.any_of) == 1 else fact.any_of
    return {"text": text, "computed": True} if fact.computed else text

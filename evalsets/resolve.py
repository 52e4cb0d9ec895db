"""Reading a case file, and tying its names to the assistant's tools and domains."""

import json
from collections.abc import Mapping
from pathlib import Path

from archlab.errors import InputError, unknown

from .assistant import Assistant
from .cases import Case, Turn
from .documents import read_text, validate


def read_cases(
    path: Path, assistant: Assistant, columns: Mapping[str, str] | None = None
) -> list[Case]:
    tools = {tool.label: tool.name for tool in assistant.tools.values()}
    domains = {domain.label: domain.name for domain in assistant.domains}

    def named(kind: str, label: str, names: dict[str, str]) -> str:
        if label not in names:
            raise unknown(kind, label, names)
        return names[label]

    def resolved(turn: Turn) -> Turn:
        calls = turn.calls and tuple(
            call.model_copy(update={"tool": named("tool", call.tool, tools)}) for call in turn.calls
        )
        return turn.model_copy(
            update={
                "calls": calls,
                "allowed": tuple(named("tool", label, tools) for label in turn.allowed),
                "domains": tuple(named("domain", label, domains) for label in turn.domains),
            }
        )

    cases = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            case = validate(Case, {"id": str(number), **json.loads(line)}, f"{path}, line {number}")
            cases.append(case.model_copy(update={"turns": tuple(map(resolved, case.turns))}))
    if not cases:
        raise InputError(f"{path} holds no cases.")
    return cases

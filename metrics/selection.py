"""Whether a turn used the tools and domains that it should have."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field

from archlab.evalsets import Assistant, ExpectedCall, Turn, fitting_domains
from archlab.records import Call, Json, ToolRun

Made = tuple[str, Json]


@dataclass(slots=True)
class Selection:
    """The names behind each kind of mistake in one turn."""

    unexpected: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    wrong_domain: list[str] = field(default_factory=list)
    missed: list[str] = field(default_factory=list)
    wrong_arguments: list[str] = field(default_factory=list)
    duplicate: list[str] = field(default_factory=list)

    @property
    def is_error(self) -> bool:
        return bool(self.unexpected or self.unknown or self.wrong_domain or self.missed)

    def kinds(self) -> list[str]:
        """The kind of each mistake."""
        return [kind for kind in self.__slots__ for _ in getattr(self, kind)]


def select(
    turn: Turn, calls: Sequence[Call], earlier: Sequence[Made], assistant: Assistant
) -> Selection:
    """Without expected calls, only the kinds that need no labels are filled in."""
    asked = [
        tool_call for call in calls if call.fault != "cut_off" for tool_call in call.tool_calls
    ]
    work = [c for c in asked if c.domains is None and c.rejected != "unknown_tool"]
    made = [(call.name, json.loads(call.arguments)) for call in work if not call.rejected]
    found = Selection(
        unknown=[call.name for call in asked if call.rejected == "unknown_tool"],
        wrong_arguments=[call.name for call in asked if call.rejected == "bad_arguments"],
        duplicate=[call[0] for index, call in enumerate(made) if call in made[:index]],
    )
    if turn.calls is None:
        return found
    fine = {*turn.allowed, *(call.tool for call in turn.calls)}
    found.unexpected = [call.name for call in work if call.name not in fine]
    if visited := [d for c in asked if c.rejected != "unknown_tool" for d in c.domains or ()]:
        fitting = fitting_domains(turn, assistant)
        found.wrong_domain = [domain for domain in visited if domain not in fitting]
    unmet, spare = match(turn.calls, made)
    spare_tools = [tool for tool, _ in spare]
    for expected in unmet:
        if not assistant.tools[expected.tool].writes and _was_read(expected, earlier):
            continue
        if expected.tool in spare_tools:
            spare_tools.remove(expected.tool)
            found.wrong_arguments.append(expected.tool)
        else:
            found.missed.append(expected.tool)
    return found


def match(
    expected: Sequence[ExpectedCall], made: Sequence[Made]
) -> tuple[list[ExpectedCall], list[Made]]:
    """Pair calls one to one, by tool and arguments. Returns what is left on each side."""
    unmet, spare = [], list(made)
    # The most particular first, or a vague one could take the only call that fits another.
    for call in sorted(expected, key=lambda call: -len(call.args or ())):
        fitting = next((m for m in spare if m[0] == call.tool and not call.misfits(m[1])), None)
        if fitting:
            spare.remove(fitting)
        else:
            unmet.append(call)
    return unmet, spare


def reads_of(turn: Turn, runs: Sequence[ToolRun], passed: bool | None) -> list[Made]:
    """What a later turn need not look up again.

    A right answer shows that a call was the expected one, however its arguments were worded.
    """
    made = [(run.tool, run.arguments) for run in runs if run.outcome != "error"]
    used = {tool for tool, _ in made} if passed else set()
    return made + [(call.tool, call.args or {}) for call in turn.calls or () if call.tool in used]


def _was_read(expected: ExpectedCall, earlier: Sequence[Made]) -> bool:
    return any(tool == expected.tool and not expected.misfits(args) for tool, args in earlier)

"""From the user's words for tools and domains to their names on the wire."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Generic, TypeVar

from archlab.errors import InputError, unknown
from archlab.records import Json

from ..assistant import Assistant, Domain, Tool
from ..matching import plain

Named = TypeVar("Named", Tool, Domain)


class _Index(Generic[Named]):
    """Finds things by their label, then by their other spellings, then whatever the case."""

    def __init__(self, kind: str, spellings: Iterable[tuple[str, Named]]) -> None:
        self._kind = kind
        self._exact: dict[str, dict[str, Named]] = {}
        self._loose: dict[str, dict[str, Named]] = {}
        for spelling, thing in spellings:
            self._exact.setdefault(spelling, {})[thing.name] = thing
            self._loose.setdefault(plain(spelling), {})[thing.name] = thing

    def find(self, label: str) -> list[Named]:
        if found := self._exact.get(label) or self._loose.get(plain(label)):
            return list(found.values())
        labels = (thing.label for things in self._exact.values() for thing in things.values())
        raise unknown(self._kind, label, dict.fromkeys(labels))


class Labels:
    def __init__(self, assistant: Assistant) -> None:
        self._tools = _Index("tool", _tool_spellings(assistant))
        self._domains = _Index(
            "domain", ((word, d) for d in assistant.domains for word in (d.label, d.name))
        )

    def resolve(self, turn: Json) -> None:
        """Put wire names into a turn's fields."""
        domains = [self._domain(label) for label in turn.get("domains", ())]
        turn["domains"] = [domain.name for domain in domains]
        turn["allowed"] = [self._tool(label, domains).name for label in turn.get("allowed", ())]
        for call in turn.get("calls", ()):
            owner = self._domain(str(call.pop("domain"))) if "domain" in call else None
            tool = self._tool(call["tool"], domains, owner, call.get("args"))
            call.update(tool=tool.name, args=_as_declared(call.get("args"), tool))

    def _domain(self, label: str) -> Domain:
        found = self._domains.find(label)
        found = [domain for domain in found if domain.label == label] or found
        return _only(found, label, "Write it exactly.")

    def _tool(
        self, label: str, domains: list[Domain], owner: Domain | None = None, args: Any = None
    ) -> Tool:
        found = self._tools.find(label)
        if owner and not (found := [tool for tool in found if tool.name in owner.tool_names]):
            raise InputError(f"{owner.label!r} has no tool {label!r}. Correct the call's `domain`.")
        if len(found) > 1:
            for fits in _clues(label, domains, args if isinstance(args, dict) else None):
                found = list(filter(fits, found)) or found
        return _only(found, label, "Write one of those, or give the turn's `domains`.")


def _tool_spellings(assistant: Assistant) -> Iterator[tuple[str, Tool]]:
    for domain in assistant.domains:
        for tool in domain.tools:
            bare = tool.label.removeprefix(f"{domain.label}.")
            for spelling in (tool.label, bare, f"{domain.label}.{bare}", tool.name):
                yield spelling, tool


def _clues(label: str, domains: list[Domain], args: Json | None) -> list[Callable[[Tool], bool]]:
    """What tells tools of one name apart, the strongest first."""
    given = set(args or ())
    return [
        lambda tool: tool.label == label,
        lambda tool: any(tool.name in domain.tool_names for domain in domains),
        lambda tool: given <= set(tool.parameters.get("properties", ())),
        lambda tool: bool(given) and given >= set(tool.parameters.get("required", ())),
    ]


def _only(found: Sequence[Named], label: str, fix: str) -> Named:
    if len(found) > 1:
        choices = " or ".join(repr(thing.label) for thing in found)
        raise InputError(f"{label!r} could be {choices}. {fix}")
    return found[0]


def _as_declared(args: Any, tool: Tool) -> Any:
    """An order number typed without quotes is still text, if the tool takes text there."""
    if not isinstance(args, dict):
        return args
    schemas = tool.parameters.get("properties", {})
    return {key: _as_text(value, schemas.get(key)) for key, value in args.items()}


def _as_text(value: Any, schema: Any) -> Any:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    wants_text = is_number and isinstance(schema, dict) and schema.get("type") == "string"
    return str(value) if wants_text else value

"""Merging the mentions of tools into distinct tools with distinct names."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any

from archlab.errors import InputError
from archlab.records import Json

from ..assistant import Tool
from ..spec import MOST_TOOLS
from .code import ToolCode
from .listings import Listing, at
from .names import tool_names
from .parameters import declared_parameters, usable_parameters

Mentions = list[Listing]


@dataclass
class Toolbox:
    # By the domain's label. The shared tools stand under None.
    listed: dict[str | None, list[Tool]] = field(default_factory=lambda: defaultdict(list))
    code: dict[str, ToolCode] = field(default_factory=dict)

    def tools_of(self, domain: str | None) -> tuple[Tool, ...]:
        """A domain's own tools and then the shared ones, each once."""
        return tuple({t.name: t for t in [*self.listed[domain], *self.listed[None]]}.values())


def build_toolbox(listings: list[Listing], domain_names: Iterable[str]) -> Toolbox:
    # Also under two names, code that writes in one place must not run in another.
    for mentions in _grouped([m for m in listings if m.code], lambda m: id(m.code)):
        _agreed(mentions, "writes")
    labelled = _labelled(_grouped(listings, _identity))
    names = tool_names(labelled, domain_names)
    tools = {label: _tool(names[label], label, mentions) for label, mentions in labelled.items()}
    by_mention = {id(m): tools[label] for label, mentions in labelled.items() for m in mentions}
    toolbox = Toolbox()
    for listing in listings:
        toolbox.listed[listing.domain].append(tool := by_mention[id(listing)])
        toolbox.code |= {tool.name: listing.code} if listing.code else {}
    return toolbox


def _identity(listing: Listing) -> Hashable:
    if listing.code:
        return listing.name, id(listing.code)
    entry = listing.entry
    return (
        listing.name,
        entry.description,
        json.dumps(entry.parameters, sort_keys=True, default=str),
    )


def _grouped(listings: list[Listing], key: Callable[[Listing], Hashable]) -> list[Mentions]:
    groups: dict[Hashable, Mentions] = defaultdict(list)
    for listing in listings:
        groups[key(listing)].append(listing)
    if len(groups) > MOST_TOOLS:
        raise InputError(
            f"It has {len(groups):,} tools, and the limit is {MOST_TOOLS:,}. "
            "Leave out those that no case needs."
        )
    return list(groups.values())


def _labelled(tools: list[Mentions]) -> dict[str, Mentions]:
    """A name that different tools share becomes `domain.name`. A shared tool keeps its own."""
    uses = Counter(mentions[0].name for mentions in tools)
    labelled: dict[str, Mentions] = {}
    for mentions in tools:
        first = mentions[0]
        plain = uses[first.name] == 1 or first.domain is None
        label = first.name if plain else f"{first.domain}.{first.name}"
        if label in labelled:
            raise InputError(
                f"{labelled[label][0].place} and {first.place} are different tools, both called "
                f"{first.name!r}. Give one another `name`."
            )
        labelled[label] = mentions
    return labelled


def _tool(name: str, label: str, mentions: Mentions) -> Tool:
    code, description = mentions[0].code, _agreed(mentions, "description")
    if description is None:
        description = code.description if code else ""
    writes, latency_s = bool(_agreed(mentions, "writes")), _agreed(mentions, "latency_s")
    return Tool(name, label, description, _parameters(mentions), writes, latency_s)


def _parameters(mentions: Mentions) -> Json:
    code, given = mentions[0].code, _agreed(mentions, "parameters")
    with at(mentions[0].place):
        if given is not None:
            return declared_parameters(given)
        return usable_parameters(code.parameters if code else {})


def _agreed(mentions: Mentions, key: str) -> Any:
    """The value that the mentions of one tool give for a key, if any gives one."""
    values = [(m, m.writes if key == "writes" else getattr(m.entry, key)) for m in mentions]
    given = [(mention, value) for mention, value in values if value is not None]
    for mention, value in given[1:]:
        if value != given[0][1]:
            raise InputError(
                f"{given[0][0].place} and {mention.place} are the same tool, {mention.name}, "
                f"but differ in `{key}`. Give both the same value, or list it once."
            )
    return given[0][1] if given else None

"""From the entries under each `tools:` key to the tools that they stand for."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from archlab.errors import InputError, unknown
from archlab.records import digest

from ..spec import EvalSetFile, Section, ServerEntry, ToolEntry
from ..usercode.imports import UserCode
from ..validation import key_path
from .adapters import adapt
from .code import ToolCode

if TYPE_CHECKING:
    from .adapters.mcp_server import McpServer


@dataclass(frozen=True)
class Listing:
    """One mention of a tool. `domain` is None at the top, and `code` for a declared tool."""

    place: str
    domain: str | None
    entry: ToolEntry
    writes: bool | None
    code: ToolCode | None = None

    @property
    def name(self) -> str:
        return self.entry.name or (self.code.name if self.code else "")


@contextmanager
def at(place: object) -> Iterator[None]:
    """Say where the input that raised an error stands."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error.__cause__


class ToolSources:
    """The code and the servers behind a set's tools. Each tool is adapted once."""

    def __init__(self, folder: Path, user_code: UserCode) -> None:
        self._folder, self._user_code = folder, user_code
        self._adapted: dict[object, tuple[Any, ToolCode]] = {}
        self.servers: dict[str, McpServer] = {}

    def listings(self, spec: EvalSetFile) -> list[Listing]:
        entries = list(_entries(spec))
        # Before anything of the user's is imported or started.
        for listing in entries:
            _require_mark(listing)
        return [tool for listing in entries for tool in self._expand(listing)]

    def _expand(self, listing: Listing) -> list[Listing]:
        entry = listing.entry
        if not entry.runs:
            return [listing]
        with at(listing.place):
            offered = self._served(entry.mcp) if entry.mcp else self._imported(entry.code or "")
            return [replace(listing, code=code) for code in _chosen(offered, entry)]

    def _served(self, entry: ServerEntry) -> list[ToolCode]:
        from .adapters.mcp_server import McpServer

        key = digest(entry.model_dump())
        return self.servers.setdefault(key, McpServer(entry, self._folder)).tools

    def _imported(self, reference: str) -> list[ToolCode]:
        found = self._user_code.find(reference)
        return [self._adapt(t) for t in (found if isinstance(found, list | tuple) else [found])]

    def _adapt(self, tool: Any) -> ToolCode:
        # A bound method is a new object each time, and frameworks' tools cannot be hashed.
        key = tool if inspect.ismethod(tool) else id(tool)
        if key not in self._adapted:
            self._adapted[key] = tool, adapt(tool)
        return self._adapted[key][1]


def _entries(spec: EvalSetFile) -> Iterator[Listing]:
    sections: list[tuple[str | None, Section]] = [(None, spec), *spec.domains.items()]
    for domain, section in sections:
        keys = [] if domain is None else ["domains", domain]
        for index, entry in enumerate(section.tools):
            marks = (entry.writes, section.writes, spec.writes)
            writes = next((mark for mark in marks if mark is not None), None)
            yield Listing(key_path([*keys, "tools", index]), domain, entry, writes)


def _require_mark(listing: Listing) -> None:
    if listing.entry.runs and listing.writes is None:
        raise InputError(
            f"{listing.place}: say whether {listing.entry.code or 'this MCP server'} writes. "
            "Add `writes: false` if it only reads, or `writes: true` and it will never run."
        )


def _chosen(offered: list[ToolCode], entry: ToolEntry) -> list[ToolCode]:
    names = [code.name for code in offered]
    if missing := [name for name in entry.only or () if name not in names]:
        raise unknown("tool under `only`:", missing[0], names)
    chosen = [code for code in offered if code.name in (entry.only or names)]
    if not chosen:
        raise InputError("It offers no tools. Remove the entry.")
    if len(chosen) > 1 and (entry.name or entry.description or entry.parameters):
        raise InputError(
            f"`name`, `description` and `parameters` fit one tool, and this entry has "
            f"{len(chosen)}. Pick one with `only`."
        )
    return chosen

"""A loaded eval set: the assistant, its cases and the code behind its tools."""

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from archlab.errors import unknown

from .assistant import Assistant, Domain, Tool
from .cases import Case
from .spec import Descriptions
from .tools.code import ToolCode


@dataclass(frozen=True)
class EvalSet:
    folder: Path
    assistant: Assistant
    cases: list[Case]
    # By the tool's name on the wire. Declared tools have none.
    code: dict[str, ToolCode] = field(default_factory=dict)
    descriptions: dict[str, Descriptions] = field(default_factory=dict)
    reset: Callable[[], Any] | None = None
    scorer: Callable[..., Any] | None = None
    # Hashes of the files that it was read from, by their path from the folder.
    files: dict[str, str] = field(default_factory=dict)
    # The user's own headings, by the suffix of the file that they are for.
    columns: dict[str, dict[str, str]] = field(default_factory=dict)
    # What `open` enters.
    resources: tuple[Callable[[], AbstractAsyncContextManager[None]], ...] = ()

    def described(self, name: str | None) -> Assistant:
        """The assistant in the words of one set of descriptions."""
        if name is None:
            return self.assistant
        if name not in self.descriptions:
            raise unknown("set of descriptions", name, self.descriptions)
        words = self.descriptions[name]
        domains = tuple(_reworded_domain(domain, words) for domain in self.assistant.domains)
        shared = _reworded_tools(self.assistant.shared_tools, words)
        return replace(self.assistant, shared_tools=shared, domains=domains)

    @asynccontextmanager
    async def open(self) -> AsyncIterator[None]:
        """Keep the tools' servers up while attempts run."""
        async with AsyncExitStack() as stack:
            for resource in self.resources:
                await stack.enter_async_context(resource())
            yield


def _reworded_domain(domain: Domain, words: Descriptions) -> Domain:
    description = words.domains.get(domain.label, domain.description)
    return replace(domain, description=description, tools=_reworded_tools(domain.tools, words))


def _reworded_tools(tools: tuple[Tool, ...], words: Descriptions) -> tuple[Tool, ...]:
    return tuple(replace(t, description=words.tools.get(t.label, t.description)) for t in tools)

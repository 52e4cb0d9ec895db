"""The assistant as a build sees it: instructions, domains and tools, but no cases."""

from dataclasses import dataclass, field
from functools import cached_property

from archlab.records import Json, ToolSpec


@dataclass(frozen=True)
class Tool:
    """`name` is safe on the wire. `label` is what the user calls it."""

    name: str
    label: str
    description: str
    parameters: Json = field(hash=False)
    writes: bool = False
    latency_s: float | None = None

    @property
    def spec(self) -> ToolSpec:
        """What a model is told of it."""
        return ToolSpec(self.name, self.description, self.parameters)


@dataclass(frozen=True)
class Domain:
    """`name` is safe on the wire. `label` is what the user calls it."""

    name: str
    label: str
    description: str
    instructions: str
    boundary: str
    returns: str
    # All that its specialist has, which includes the assistant's shared tools.
    tools: tuple[Tool, ...]

    @cached_property
    def tool_names(self) -> frozenset[str]:
        return frozenset(tool.name for tool in self.tools)


@dataclass(frozen=True)
class Assistant:
    name: str
    instructions: str
    shared_tools: tuple[Tool, ...]
    domains: tuple[Domain, ...]
    answer_schema: Json | None = field(default=None, hash=False)

    @cached_property
    def tools(self) -> dict[str, Tool]:
        """Every tool once, by its name on the wire."""
        return {tool.name: tool for domain in self.domains for tool in domain.tools}

    @cached_property
    def domains_with(self) -> dict[str, list[str]]:
        """For each tool, the domains that have it."""
        owners: dict[str, list[str]] = {name: [] for name in self.tools}
        for domain in self.domains:
            for tool in domain.tools:
                owners[tool.name].append(domain.name)
        return owners

    def domain(self, name: str) -> Domain:
        return next(domain for domain in self.domains if domain.name == name)

    def tool_label(self, name: str) -> str:
        return self.tools[name].label if name in self.tools else name

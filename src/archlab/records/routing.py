"""Which tool calls are routing, and where they lead."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

DOMAIN_KEYS = ("routes", "domains", "domain")


class Route(NamedTuple):
    kind: Literal["transfer", "delegate", "route", "skill"]
    domain: str | None = None


class Routing:
    """The routing tools of one build: those that follow our names, and those that it declares."""

    def __init__(self, domains: Iterable[str], work_tools: Iterable[str]) -> None:
        self._domains = {folded_name(name): name for name in domains}
        self._work_tools = frozenset(work_tools)
        self.declared = {"route": Route("route"), "load_skill": Route("skill")}

    def route_of(self, tool: str) -> Route | None:
        # A bank's `transfer_to_savings` is work, whatever its prefix.
        if tool in self._work_tools:
            return None
        if tool in self.declared:
            return self.declared[tool]
        if tool.startswith("transfer_to_"):
            return Route("transfer", self.domain_named(tool.removeprefix("transfer_to_")))
        if tool.startswith("delegate_to_"):
            return Route("delegate", self.domain_named(tool.removeprefix("delegate_to_")))
        return None

    def domain_named(self, name: str) -> str | None:
        """The domain behind an agent's name."""
        name = folded_name(name)
        return self._domains.get(name) or self._domains.get(name.removesuffix("_agent"))

    def targets(self, tool: str, arguments: Any) -> list[str] | None:
        """The domains that a call brings in, or None if it is not routing."""
        route = self.route_of(tool)
        if route is None:
            return None
        if route.kind in ("transfer", "delegate"):
            return [route.domain] if route.domain else []
        return [domain for text in _named(arguments) if (domain := self.domain_named(text))]


def folded_name(name: str) -> str:
    """The Agents SDK respells names, so letter case and hyphens tell none apart."""
    return name.casefold().replace("-", "_")


def _named(value: Any) -> list[str]:
    """The text under our keys for domains. A user's own tool may have it under any key."""
    if isinstance(value, dict):
        value = [value[key] for key in DOMAIN_KEYS if key in value] or [*value.values()]
    if isinstance(value, list):
        return [text for part in value for text in _named(part)]
    return [value] if isinstance(value, str) else []

"""What a build gets and what it returns. Built-in builds and users' own are the same thing."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Protocol

from archlab.evalsets import Assistant, Tool
from archlab.records import Json, Options, Role, Team

if TYPE_CHECKING:
    import agents
    from langchain_core.language_models import BaseChatModel
    from langchain_core.tools import BaseTool


class Socket(Protocol):
    """One attempt's WebSocket to the Responses API. A fault on it ends the attempt."""

    @property
    def team(self) -> Team:
        """The subagents seen in this turn."""

    async def send(self, event: Json) -> None: ...

    async def receive(self) -> tuple[Json, list[Json]]:
        """The next event, and those of its output items that have not been seen before."""

    async def run_tool(self, function_call: Json) -> str: ...

    def cap(self, reason: str) -> Exception:
        """End the attempt as capped. Raise what this returns."""


class Lab(Protocol):
    """Where a build gets its models and tools, so that every call is seen."""

    def chat_model(self, agent: str, role: Role = "lead") -> BaseChatModel:
        """A LangChain model whose calls are recorded under the name `agent`."""

    def langchain_tools(self, tools: Iterable[Tool]) -> list[BaseTool]: ...

    def sdk_model(self, agent: str, role: Role = "lead") -> agents.Model:
        """An Agents SDK model whose calls are recorded under the name `agent`."""

    def sdk_tools(self, tools: Iterable[Tool]) -> list[agents.Tool]: ...

    def hosted_socket(self) -> Socket:
        """A socket for the current attempt. It connects on first use, and closes with it."""

    def name_routing_tools(
        self, transfers: Mapping[str, str] = {}, delegations: Mapping[str, str] = {}
    ) -> None:
        """Declare routing tools that lack our prefixes, each with the domain that it leads to."""

    def note_cap(self, reason: str) -> None:
        """Say that a limit of the build's own has forced this turn's answer."""


# Runs once per arm. Returns a LangGraph graph over `messages`, an SDK `Agent`, or an async
# function of (question, memory).
Build = Callable[[Assistant, Options, Lab], Any]

"""The handle that one arm's build gets, and the way its result is talked to."""

from __future__ import annotations

import sys
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, Any

from archlab.errors import InputError, unknown
from archlab.evalsets import Assistant, Tool
from archlab.records import Answer, Json, Role, Route, Routing

from .attempt import current, refuse_build
from .exchange import Model
from .gateway import Gateway
from .tools import ToolLayer

if TYPE_CHECKING:
    import agents
    from langchain_core.language_models import BaseChatModel
    from langchain_core.tools import BaseTool

    from .hosted import HostedSocket


class ArmLab:
    """Implements `archlab.architectures.Lab`. Imports a framework when a build needs it."""

    def __init__(
        self,
        assistant: Assistant,
        gateway: Gateway,
        models: Mapping[Role, Model],
        tools: ToolLayer,
        tracing: bool,
        built_in: bool,
    ) -> None:
        """A built-in build needs no watching, and treats its list of tools as a whole."""
        self._assistant = assistant
        self._gateway = gateway
        self._models = models
        self._tools = tools
        self._tracing, self._built_in = tracing, built_in
        self._routing = Routing((domain.name for domain in assistant.domains), assistant.tools)
        self._langchain_tools: dict[Tool, BaseTool] = {}

    def chat_model(self, agent: str, role: Role = "lead") -> BaseChatModel:
        from .for_langchain import chat_model

        bare = self._built_in and not self._tracing
        return chat_model(
            self._model(role), self._completion(agent, role), self._check_foreign_tool, bare
        )

    def langchain_tools(self, tools: Iterable[Tool]) -> list[BaseTool]:
        from .for_langchain import LabTool

        made = self._langchain_tools
        return [made.get(t) or made.setdefault(t, LabTool.of(t, self._tools)) for t in tools]

    def sdk_model(self, agent: str, role: Role = "lead") -> agents.Model:
        from .for_sdk import sdk_model

        return sdk_model(self._model(role), self._completion(agent, role), self._check_foreign_tool)

    def sdk_tools(self, tools: Iterable[Tool]) -> list[agents.Tool]:
        from .for_sdk import sdk_tool
        from .sdk_toolbox import Toolbox

        if self._built_in:
            return [Toolbox(tools, self._tools)]
        return [sdk_tool(tool, self._tools) for tool in tools]

    def hosted_socket(self) -> HostedSocket:
        from .hosted import HostedSocket

        return HostedSocket(
            self._gateway, self._models["lead"], self._routing, self._tools, self._assistant
        )

    def name_routing_tools(
        self, transfers: Mapping[str, str] = {}, delegations: Mapping[str, str] = {}
    ) -> None:
        domains = {domain.label: domain.name for domain in self._assistant.domains}
        for name, label in {**transfers, **delegations}.items():
            if name in self._assistant.tools:
                raise InputError(f"{name} is one of the assistant's own tools, not routing.")
            if (domain := domains.get(label) or self._routing.domain_named(label)) is None:
                raise unknown("domain", label, domains)
            self._routing.declared[name] = Route(
                "transfer" if name in transfers else "delegate", domain
            )

    def note_cap(self, reason: str) -> None:
        current().note("capped", reason)

    def conversation(self, built: Any) -> Answer:
        """One way to talk to whatever a build returned. Users' builds are watched for strays."""
        if _is_a(built, "langgraph.pregel", "Pregel"):
            from .for_langchain import graph_conversation

            answer = graph_conversation(built)
        elif _is_a(built, "agents", "Agent"):
            from .for_sdk import agent_conversation

            answer = agent_conversation(built, self._tracing, watched=not self._built_in)
        elif callable(built):
            answer = built
        else:
            raise InputError(
                f"The build returned {type(built).__name__}. Return a compiled LangGraph graph, an "
                "Agents SDK Agent, or an async function of (question, memory)."
            )
        return partial(self._guarded, answer)

    async def _guarded(self, answer: Answer, question: str, memory: Json) -> str:
        with ExitStack() as guards:
            could_trace = "langchain_core" in sys.modules or "langsmith" in sys.modules
            if could_trace and not self._tracing:
                from langsmith import tracing_context

                # This outranks every variable in the environment that turns tracing on.
                guards.enter_context(tracing_context(enabled=False))
            if not self._built_in:
                from .strays import watch_for_strays

                guards.enter_context(watch_for_strays(self._tracing))
            return await answer(question, memory)

    def _model(self, role: Role) -> Model:
        if role not in self._models:
            raise unknown("role", role, self._models)
        return self._models[role]

    def _completion(self, agent: str, role: Role) -> Callable[..., Awaitable[Json]]:
        return partial(
            self._gateway.complete, agent=agent, model=self._models[role], routing=self._routing
        )

    def _check_foreign_tool(self, name: str) -> None:
        """A tool that is not the lab's could write for real, so only routing tools may be."""
        if self._routing.route_of(name) is None:
            raise refuse_build(
                f"the build offers the model a tool of its own, {name!r}. Take tools from "
                "lab.langchain_tools or lab.sdk_tools, and declare routing tools with "
                "lab.name_routing_tools."
            )


def _is_a(built: object, module: str, kind: str) -> bool:
    """Like `isinstance`, without importing a framework that the build did not use."""
    return module in sys.modules and isinstance(built, getattr(sys.modules[module], kind))

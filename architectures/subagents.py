"""A supervisor delegates to specialists, who start with an empty context and report back."""

from asyncio import Semaphore
from typing import Any
from weakref import WeakValueDictionary

from langchain.agents import create_agent
from langchain.agents.middleware import ModelRequest, wrap_model_call
from langchain.tools import ToolRuntime, tool
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import BaseTool

from archlab.evalsets import Assistant, Domain
from archlab.records import Options

from . import prompts
from .langgraph_parts import CallModel, Graph, ask, plain_agent, this_turn
from .seam import Lab

BRIEF = prompts.arguments(objective={"type": "string", "description": prompts.OBJECTIVE})


class Places:
    """Limits how many specialists work at once in each conversation."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._in_use: WeakValueDictionary[str, Semaphore] = WeakValueDictionary()

    def of(self, conversation: str) -> Semaphore:
        return self._in_use.setdefault(conversation, Semaphore(self._count))


def build(assistant: Assistant, options: Options, lab: Lab) -> Graph:
    places = Places(options.max_parallel)
    return create_agent(
        lab.chat_model("supervisor"),
        [delegation_tool(assistant, domain, places, lab) for domain in assistant.domains],
        system_prompt=prompts.supervisor(assistant, options.max_parallel),
        middleware=[forward_lone_report] if options.forward_report else [],
    )


def delegation_tool(assistant: Assistant, domain: Domain, places: Places, lab: Lab) -> BaseTool:
    specialist = plain_agent(
        lab.chat_model(domain.label, "specialist"),
        lab.langchain_tools(domain.tools),
        prompts.subagent(assistant, domain),
    )

    @tool(f"delegate_to_{domain.name}", description=prompts.delegate(domain), args_schema=BRIEF)
    async def delegate(objective: str, runtime: ToolRuntime, **_: Any) -> str:
        async with places.of(conversation=runtime.state["messages"][0].id):
            return await ask(specialist, objective)

    return delegate


@wrap_model_call
async def forward_lone_report(request: ModelRequest[Any], call_model: CallModel) -> Any:
    """Give the user a lone specialist's report as it is, which saves the supervisor's rewrite."""
    reports = [m for m in this_turn(request.messages) if isinstance(m, ToolMessage)]
    if len(reports) == 1 and reports[0].status == "success":
        return AIMessage(reports[0].text)
    return await call_model(request)

"""Triage hands the conversation to a specialist, who answers and stays active next turn.

One agent loop swaps its model, prompt and tools. Unlike a `Command.PARENT` jump between
subgraphs, that keeps every tool call paired when a reply holds both a lookup and a transfer.
"""

from typing import Annotated, Any, NamedTuple, NotRequired

from langchain.agents import AgentState, create_agent
from langchain.agents.middleware import ModelRequest, wrap_model_call
from langchain.tools import ToolRuntime, tool
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import SystemMessage, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.types import Command

from archlab.evalsets import Assistant, Domain
from archlab.records import Options

from . import prompts
from .langgraph_parts import CallModel, Graph, this_turn
from .seam import Lab


class State(AgentState[Any]):
    # The reducer lets two transfers in one reply write here without an error.
    active: NotRequired[Annotated[str, lambda _, newest: newest]]


class Persona(NamedTuple):
    model: BaseChatModel
    prompt: SystemMessage
    tools: list[BaseTool]


def build(assistant: Assistant, options: Options, lab: Lab) -> Graph:
    transfers = {d.label: transfer_tool(d, options, lab) for d in assistant.domains}
    triage = Persona(lab.chat_model("triage"), SystemMessage(prompts.triage(assistant)), [])
    specialists = {
        domain.label: Persona(
            lab.chat_model(domain.label, "specialist"),
            SystemMessage(prompts.handoff_specialist(assistant, domain)),
            lab.langchain_tools(domain.tools),
        )
        for domain in assistant.domains
    }

    @wrap_model_call
    async def play_active_agent(request: ModelRequest[Any], call_model: CallModel) -> Any:
        active = active_agent(request.state, options)
        model, prompt, tools = specialists[active] if active else triage
        if transfers_asked(request.state) <= options.max_transfers:
            tools = tools + [tool for target, tool in transfers.items() if target != active]
        return await call_model(
            request.override(model=model, system_message=prompt, tools=[*tools])
        )

    every_tool = [*lab.langchain_tools(assistant.tools.values()), *transfers.values()]
    return create_agent(
        triage.model, every_tool, middleware=[play_active_agent], state_schema=State
    )


def transfer_tool(domain: Domain, options: Options, lab: Lab) -> BaseTool:
    name = f"transfer_to_{domain.name}"

    @tool(name, description=prompts.transfer(domain), args_schema=prompts.arguments())
    async def transfer(runtime: ToolRuntime, **_: Any) -> Command[Any]:
        from_specialist = active_agent(runtime.state, options) is not None
        if from_specialist and transfers_asked(runtime.state) >= options.max_transfers:
            lab.note_cap("transfer ceiling")
            text, update = prompts.TRANSFER_REFUSED, {}
        else:
            text, update = prompts.transferred(domain.label), {"active": domain.label}
        reply = ToolMessage(text, tool_call_id=runtime.tool_call_id, artifact=from_specialist)
        return Command(update={"messages": [reply], **update})

    return transfer


def active_agent(state: Any, options: Options) -> str | None:
    """The specialist who holds the conversation, or None for triage."""
    return state.get("active") or options.first_agent


def transfers_asked(state: Any) -> int:
    """Transfers between specialists in this turn, a refused one included."""
    turn = this_turn(state["messages"])
    return sum(isinstance(message, ToolMessage) and message.artifact is True for message in turn)

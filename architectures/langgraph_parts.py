"""Small pieces that the LangGraph builds share."""

import asyncio
import operator
from collections.abc import Awaitable, Callable, Sequence
from typing import Annotated, Any, TypedDict

from langchain.agents.middleware import ModelRequest
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AnyMessage, HumanMessage, SystemMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.graph import END, START, StateGraph
from langgraph.pregel import Pregel
from langgraph.types import Command

Graph = Pregel[Any, Any, Any, Any]
CallModel = Callable[[ModelRequest[Any]], Awaitable[Any]]


class Thread(TypedDict):
    messages: Annotated[list[Any], operator.add]


def plain_agent(model: BaseChatModel, tools: Sequence[BaseTool], prompt: str) -> Graph:
    """The loop of a model and its tools, for an agent that needs no middleware.

    Unlike `create_agent`, it answers a call to an invented tool even if it has no tools.
    """
    bound, system = model.bind_tools(tools) if tools else model, SystemMessage(prompt)
    by_name = {tool.name: tool for tool in tools}
    final = {tool.name for tool in tools if tool.return_direct}

    async def call_model(state: Thread) -> Command[Any]:
        reply = await bound.ainvoke([system, *state["messages"]])
        return Command(update={"messages": [reply]}, goto="call_tools" if reply.tool_calls else END)

    async def call_tools(state: Thread) -> Command[Any]:
        calls = state["messages"][-1].tool_calls
        results = await asyncio.gather(*map(run, calls))
        done = any(call["name"] in final for call in calls)
        return Command(update={"messages": results}, goto=END if done else "call_model")

    async def run(call: ToolCall) -> Any:
        if call["name"] in by_name:
            return await by_name[call["name"]].ainvoke(call)
        return ToolMessage("There is no such tool.", tool_call_id=call["id"], status="error")

    graph = StateGraph(Thread).add_node(call_model).add_node(call_tools)
    return graph.add_edge(START, "call_model").compile()


async def ask(agent: Graph, question: str, earlier: Sequence[AnyMessage] = ()) -> str:
    """Run an agent in a context of its own and return its last words."""
    state = await agent.ainvoke({"messages": [*earlier, HumanMessage(question)]})
    return str(state["messages"][-1].text)


def this_turn(messages: Sequence[AnyMessage]) -> Sequence[AnyMessage]:
    """The messages since the user last spoke."""
    start = max(i for i, message in enumerate(messages) if isinstance(message, HumanMessage))
    return messages[start + 1 :]

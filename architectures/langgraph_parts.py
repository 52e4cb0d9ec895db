"""Small pieces that the LangGraph builds share."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import ModelRequest, wrap_tool_call
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AnyMessage, HumanMessage
from langchain_core.tools import BaseTool
from langgraph.pregel import Pregel

Graph = Pregel[Any, Any, Any, Any]
CallModel = Callable[[ModelRequest[Any]], Awaitable[Any]]


def plain_agent(model: BaseChatModel, tools: Sequence[BaseTool], prompt: str) -> Graph:
    # Without tools there is no tool node, and a call to an invented tool would end the run
    # unanswered. Any tool middleware brings the node back.
    middleware = [] if tools else [_pass_through]
    return create_agent(model, tools, system_prompt=prompt, middleware=middleware)


async def ask(agent: Graph, question: str, earlier: Sequence[AnyMessage] = ()) -> str:
    """Run an agent in a context of its own and return its last words."""
    state = await agent.ainvoke({"messages": [*earlier, HumanMessage(question)]})
    return str(state["messages"][-1].text)


def this_turn(messages: Sequence[AnyMessage]) -> Sequence[AnyMessage]:
    """The messages since the user last spoke."""
    start = max(i for i, message in enumerate(messages) if isinstance(message, HumanMessage))
    return messages[start + 1 :]


@wrap_tool_call
async def _pass_through(request: Any, handler: Any) -> Any:
    return await handler(request)

"""One call picks the specialists, who run in parallel. Several reports are then combined."""

import operator
from typing import Annotated, Any, TypedDict

from langchain.tools import tool
from langchain_core.messages import AIMessage, AnyMessage
from langchain_core.tools import BaseTool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command, Send

from archlab.evalsets import Assistant
from archlab.records import Options

from . import prompts
from .langgraph_parts import Graph, ask, plain_agent, this_turn
from .seam import Lab


class Route(TypedDict):
    domain: str
    question: str


class State(MessagesState):
    reports: Annotated[list[tuple[str, str]], operator.add]


def build(assistant: Assistant, options: Options, lab: Lab) -> Graph:
    router = plain_agent(
        lab.chat_model("router"), [route_tool(assistant)], prompts.router(assistant)
    )
    writer = plain_agent(lab.chat_model("synthesis"), [], prompts.synthesis(assistant))
    specialists = {
        domain.name: plain_agent(
            lab.chat_model(domain.label, "specialist"),
            lab.langchain_tools(domain.tools),
            prompts.specialist(assistant, domain),
        )
        for domain in assistant.domains
    }

    async def classify(state: State) -> Command[Any]:
        replies = this_turn((await router.ainvoke({"messages": state["messages"]}))["messages"])
        if routes := [route for reply in replies for route in routes_in(reply)]:
            return Command(goto=[Send("consult", route) for route in routes])
        return Command(update={"messages": [AIMessage(replies[-1].text)]})

    async def consult(state: Route) -> dict[str, Any]:
        report = await ask(specialists[state["domain"]], state["question"])
        return {"reports": [(state["domain"], report)]}

    async def answer(state: State) -> dict[str, Any]:
        reports, question = state["reports"], state["messages"][-1].text
        if len(reports) == 1:
            return {"messages": [AIMessage(reports[0][1])]}
        found = "\n\n".join(f"Report from {domain}: {report}" for domain, report in reports)
        combined = await ask(writer, f"{question}\n\n{found}", earlier=state["messages"][:-1])
        return {"messages": [AIMessage(combined)]}

    graph = StateGraph(State, output_schema=MessagesState)
    graph.add_node(classify).add_node(consult).add_node(answer)
    return graph.add_edge(START, "classify").add_edge("consult", "answer").compile()


def route_tool(assistant: Assistant) -> BaseTool:
    one = prompts.arguments(domain=prompts.domain_choice(assistant), question={"type": "string"})
    schema = prompts.arguments(routes={"type": "array", "items": one, "minItems": 1})

    @tool(description=prompts.ROUTE, args_schema=schema, return_direct=True)
    async def route(**_: Any) -> str:
        return "Routed."

    return route


def routes_in(message: AnyMessage) -> list[Route]:
    calls = message.tool_calls if isinstance(message, AIMessage) else []
    return [route for call in calls if call["name"] == "route" for route in call["args"]["routes"]]

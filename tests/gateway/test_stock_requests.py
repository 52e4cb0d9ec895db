"""The gateway stands in for the openai client. What goes on the wire must stay the vendors' own."""

import asyncio

import agents
import pytest
from langchain_core.tools import StructuredTool
from langchain_openai import ChatOpenAI
from openai import AsyncOpenAI

import archlab
from archlab.architectures import find_build
from archlab.evalsets import load_evalset
from archlab.records import Options
from kit import BOTH, write_evalset

SET_BY_THE_GATEWAY = {"store", "include", "max_output_tokens", "max_completion_tokens"}


@pytest.mark.parametrize("arch", ["single", "sdk-handoffs"])
def test_requests_equal_those_of_the_stock_clients(tmp_path, serve, model, arch):
    evalset = write_evalset(tmp_path, [BOTH])
    ours, stock = serve(evalset), serve(evalset)
    archlab.compare(arch, evalset, model, base_url=ours.url)
    asyncio.run(run_on_stock_clients(arch, evalset, stock.url, model.startswith("openai")))
    assert bodies(ours) == bodies(stock)
    assert len(ours.requests) > 1


def bodies(server):
    return [
        {k: v for k, v in r.body.items() if k not in SET_BY_THE_GATEWAY} for r in server.requests
    ]


async def run_on_stock_clients(arch, evalset, url, responses):
    assistant = load_evalset(str(evalset)).assistant
    lab = StockLab(url, responses)
    built = find_build(arch, evalset)[0](assistant, Options(), lab)
    if arch == "single":
        await built.ainvoke({"messages": [("user", BOTH["question"])]})
    else:
        await agents.Runner.run(
            built, BOTH["question"], context={}, run_config=agents.RunConfig(tracing_disabled=True)
        )


class StockLab:
    """The same builds with no lab behind them, as in a user's application."""

    def __init__(self, url, responses):
        self.url, self.responses = url, responses

    def chat_model(self, agent, role="lead"):
        store = False if self.responses else None
        return ChatOpenAI(
            model="gpt-6.1-sol", base_url=self.url, use_responses_api=self.responses, store=store
        )

    def sdk_model(self, agent, role="lead"):
        kind = agents.OpenAIResponsesModel if self.responses else agents.OpenAIChatCompletionsModel
        return kind("gpt-6.1-sol", AsyncOpenAI(base_url=self.url))

    def langchain_tools(self, tools):
        return [
            StructuredTool(
                name=t.name,
                description=t.description,
                args_schema=t.parameters,
                coroutine=result_of(t),
            )
            for t in tools
        ]

    def sdk_tools(self, tools):
        return [
            agents.FunctionTool(
                t.name, t.description, t.parameters, result_of(t), strict_json_schema=False
            )
            for t in tools
        ]


def result_of(tool):
    async def run(*_, **__):
        return next(call["result"] for call in BOTH["calls"] if call["tool"] == tool.name)

    return run

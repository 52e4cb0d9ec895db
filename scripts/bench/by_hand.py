"""The baselines: what a user writes with each framework, under `asyncio.gather`."""

import asyncio
import json
import sys
import time
from collections.abc import Awaitable, Callable

from workload import ANSWER, MODEL, PROMPT, TOOLS, question

Ask = Callable[[str], Awaitable[str]]


def on_langgraph(url: str, responses: bool) -> Ask:
    from langchain.agents import create_agent
    from langchain_openai import ChatOpenAI

    model = ChatOpenAI(model=MODEL, base_url=url, use_responses_api=responses)
    agent = create_agent(model, TOOLS, system_prompt=PROMPT)

    async def ask(text: str) -> str:
        state = await agent.ainvoke({"messages": [{"role": "user", "content": text}]})
        return str(state["messages"][-1].text)

    return ask


def on_sdk(url: str, responses: bool) -> Ask:
    import agents
    from openai import AsyncOpenAI

    agents.set_tracing_disabled(True)
    kind = agents.OpenAIResponsesModel if responses else agents.OpenAIChatCompletionsModel
    tools: list[agents.Tool] = [agents.function_tool(tool) for tool in TOOLS]
    agent = agents.Agent[None](
        "assistant", instructions=PROMPT, model=kind(MODEL, AsyncOpenAI(base_url=url)), tools=tools
    )

    async def ask(text: str) -> str:
        return str((await agents.Runner.run(agent, text)).final_output)

    return ask


async def main(arm: str, protocol: str, url: str, cases: str, concurrency: str) -> None:
    ask = (on_sdk if arm == "sdk" else on_langgraph)(url, protocol == "openai")
    places = asyncio.Semaphore(int(concurrency))

    async def timed(number: int) -> float:
        async with places:
            began = time.perf_counter()
            assert await ask(question(number)) == ANSWER
            return time.perf_counter() - began

    seconds = sorted(await asyncio.gather(*map(timed, range(int(cases)))))
    p95 = seconds[int(0.95 * (len(seconds) - 1))]
    print(json.dumps({"arms": {arm: {"p95_latency_s": p95, "pass_rate": 1}}}))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))

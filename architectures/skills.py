"""One agent loads a domain's instructions and tools when it needs them. They stay loaded."""

from collections.abc import Sequence
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import ModelRequest, wrap_model_call
from langchain.tools import tool
from langchain_core.messages import AIMessage, AnyMessage

from archlab.evalsets import Assistant
from archlab.records import Options

from . import prompts
from .langgraph_parts import CallModel, Graph
from .seam import Lab


def build(assistant: Assistant, options: Options, lab: Lab) -> Graph:
    choices = {"type": "array", "items": prompts.domain_choice(assistant), "minItems": 1}

    @tool(description=prompts.LOAD_SKILL, args_schema=prompts.arguments(domains=choices))
    async def load_skill(domains: list[str], **_: Any) -> str:
        wanted = map(assistant.domain, dict.fromkeys(domains))
        return "\n\n".join(map(prompts.skill_loaded, wanted))

    @wrap_model_call
    async def offer_loaded_tools(request: ModelRequest[Any], call_model: CallModel) -> Any:
        domains = map(assistant.domain, skills_loaded(request.messages))
        loaded = [tool for domain in domains for tool in domain.tools]
        tools = lab.langchain_tools(dict.fromkeys([*assistant.shared_tools, *loaded]))
        return await call_model(request.override(tools=[load_skill, *tools]))

    return create_agent(
        lab.chat_model("assistant"),
        [load_skill, *lab.langchain_tools(assistant.tools.values())],
        system_prompt=prompts.skills(assistant),
        middleware=[offer_loaded_tools],
    )


def skills_loaded(messages: Sequence[AnyMessage]) -> list[str]:
    calls = [call for m in messages if isinstance(m, AIMessage) for call in m.tool_calls]
    return [name for c in calls if c["name"] == "load_skill" for name in c["args"]["domains"]]

"""The baseline: every instruction and tool in one agent."""

from archlab.evalsets import Assistant
from archlab.records import Options

from . import prompts
from .langgraph_parts import Graph, plain_agent
from .seam import Lab


def build(assistant: Assistant, options: Options, lab: Lab) -> Graph:
    tools = lab.langchain_tools(assistant.tools.values())
    return plain_agent(lab.chat_model("assistant"), tools, prompts.single(assistant))

"""The Agents SDK's own model classes, with the gateway as their client, and our tools."""

from collections.abc import Awaitable, Callable
from functools import partial
from types import SimpleNamespace
from typing import Any, cast

import agents
import orjson
from agents.tool_context import ToolContext
from openai import AsyncOpenAI, NotGiven, Omit
from openai.types.chat import ChatCompletion
from openai.types.responses import Response

from archlab.evalsets import Tool
from archlab.records import Answer, Json

from .attempt import current, refuse_build
from .exchange import Model
from .sdk_toolbox import Toolbox, unpack_toolbox
from .tools import ToolLayer
from .wire import RESPONSES

UNSET = (Omit, NotGiven)
CLIENT_OPTIONS = ("extra_headers", "extra_query", "extra_body")
OTHER_MODEL = "an agent's model is not the lab's. Give each lab.sdk_model(name)."


class LabTool(agents.FunctionTool):
    """A tool that the lab's tool layer answers."""


class _Checked:
    """Looks at an agent's tools before its model is offered them."""

    check_foreign_tool: Callable[[str], None]

    async def get_response(self, *args: Any, **request: Any) -> Any:
        for tool in request["tools"]:
            if not isinstance(tool, LabTool | Toolbox):
                self.check_foreign_tool(tool.name)
        for handoff in request["handoffs"]:
            self.check_foreign_tool(handoff.tool_name)
        return await super().get_response(*args, **request)  # type: ignore[misc]


class LabResponsesModel(_Checked, agents.OpenAIResponsesModel):
    pass


class LabChatModel(_Checked, agents.OpenAIChatCompletionsModel):
    pass


class _NoOtherModels(agents.ModelProvider):
    def get_model(self, model_name: str | None) -> agents.Model:
        raise refuse_build(OTHER_MODEL)


class _OnlyLabModels(agents.RunHooks[Any]):
    async def on_llm_start(self, context: Any, agent: agents.Agent[Any], *_: Any) -> None:
        if not isinstance(agent.model, _Checked):
            raise refuse_build(OTHER_MODEL)


def sdk_model(
    model: Model,
    complete: Callable[..., Awaitable[Json]],
    check_foreign_tool: Callable[[str], None],
) -> agents.Model:
    responses = model.wire is RESPONSES

    async def create(**request: Any) -> Any:
        body = {
            k: v for k, v in request.items() if type(v) not in UNSET and k not in CLIENT_OPTIONS
        }
        body |= request.get("extra_body") or {}
        reply = await complete(body, stand_ins=unpack_toolbox(body))
        return (Response if responses else ChatCompletion).model_validate(reply)

    client = SimpleNamespace(create=create, base_url="archlab://gateway")
    client.responses = client.chat = client.completions = client
    made = (LabResponsesModel if responses else LabChatModel)(model.name, cast(AsyncOpenAI, client))
    made.check_foreign_tool = check_foreign_tool
    return made


def sdk_tool(tool: Tool, layer: ToolLayer) -> agents.Tool:
    invoke = partial(_invoke, layer, tool)
    return LabTool(tool.name, tool.description, tool.parameters, invoke, strict_json_schema=False)


async def _invoke(layer: ToolLayer, tool: Tool, context: ToolContext[Any], arguments: str) -> str:
    return await layer.call(tool, orjson.loads(arguments), context.tool_call_id)


def agent_conversation(first: agents.Agent[Any], tracing: bool, watched: bool) -> Answer:
    """Each turn starts with the agent and the history that the last one ended with."""
    config = agents.RunConfig(
        model_provider=_NoOtherModels(),
        tracing_disabled=not tracing,
        tool_not_found_behavior="return_error_to_model",
    )

    hooks = _OnlyLabModels() if watched else None

    async def answer(question: str, memory: Json) -> str:
        last = memory.get("last")
        history: list[Any] = [
            *(last.to_input_list() if last else ()),
            {"role": "user", "content": question},
        ]
        memory["last"] = result = await agents.Runner.run(
            last.last_agent if last else first,
            history,
            context=dict(current().case.context),
            max_turns=None,
            run_config=config,
            hooks=hooks,
        )
        return str(result.final_output or "")

    return answer

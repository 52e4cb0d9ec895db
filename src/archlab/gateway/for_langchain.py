"""LangChain's own `ChatOpenAI`, with the gateway where its client would be, and our tools."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Sequence
from types import SimpleNamespace
from typing import Any

from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langchain_openai import ChatOpenAI
from openai.types.responses import Response
from pydantic import PrivateAttr, SecretStr

from archlab.evalsets import Tool
from archlab.records import Answer, Json

from .attempt import current, refuse_build
from .exchange import Model
from .tools import ToolLayer
from .wire import RESPONSES

Complete = Callable[[Json], Awaitable[Json]]


class LabTool(BaseTool):
    _tool: Tool = PrivateAttr()
    _layer: ToolLayer = PrivateAttr()

    @classmethod
    def of(cls, tool: Tool, layer: ToolLayer) -> "LabTool":
        made = cls(name=tool.name, description=tool.description, args_schema=tool.parameters)
        made._tool, made._layer = tool, layer
        return made

    async def ainvoke(self, input: Any, config: Any = None, **kwargs: Any) -> Any:
        """The gateway has checked the arguments already."""
        if input.get("type") != "tool_call":
            return await self._layer.call(self._tool, input, "")
        text = await self._layer.call(self._tool, input["args"], input["id"])
        return ToolMessage(text, name=self.name, tool_call_id=input["id"])

    def invoke(self, input: Any, config: Any = None, **kwargs: Any) -> Any:
        return _from_thread(lambda: self.ainvoke(input))

    def _run(self, **arguments: Any) -> Any:
        return self.invoke(arguments)


class LabChatModel(ChatOpenAI):
    _check_foreign_tool: Callable[[str], None] = PrivateAttr()
    # Nothing listens to this model's callbacks.
    _bare: bool = PrivateAttr()
    _bound: dict[Any, tuple[Any, Any]] = PrivateAttr(default_factory=dict)

    def bind_tools(self, tools: Sequence[Any], **settings: Any) -> Any:
        """`create_agent` binds on every call, which converts every schema again."""
        key, bound = (*map(id, tools), repr(settings)), self._bound
        if key not in bound:
            for tool in tools:
                if not isinstance(tool, LabTool):
                    schema = convert_to_openai_tool(tool)
                    self._check_foreign_tool(schema.get("function", {}).get("name", str(schema)))
            if len(bound) > 1000:
                bound.clear()
            # Holding on to the tools keeps their ids from being reused.
            binding: Any = super().bind_tools(tools, **settings)
            bound[key] = _Unobserved(self, binding.kwargs) if self._bare else binding, tuple(tools)
        return bound[key][0]


class _Unobserved(Runnable[Any, AIMessage]):
    """The model's own conversions, without the callbacks, cache and thread hop around them."""

    def __init__(self, model: LabChatModel, settings: Json) -> None:
        self._model, self._settings = model, settings

    async def ainvoke(self, input: Any, config: Any = None, **kwargs: Any) -> Any:
        model = self._model
        if model.use_responses_api:
            return (await model._agenerate(input, **self._settings)).generations[0].message
        raw = await model.async_client.create(**model._get_request_payload(input, **self._settings))
        return model._create_chat_result(raw.parse()).generations[0].message

    def invoke(self, input: Any, config: Any = None, **kwargs: Any) -> Any:
        return _from_thread(lambda: self.ainvoke(input))


def chat_model(
    model: Model, complete: Complete, check_foreign_tool: Callable[[str], None], bare: bool
) -> LabChatModel:
    responses = model.wire is RESPONSES

    async def create(**body: Any) -> Any:
        reply = await complete(body)
        parsed = Response.model_validate(reply) if responses else reply
        return SimpleNamespace(parse=lambda: parsed, headers={})

    in_loop = _client(create)
    on_thread = _client(lambda **body: _from_thread(lambda: create(**body)))
    made = LabChatModel(
        model=model.name,
        api_key=SecretStr("unused"),
        use_responses_api=responses,
        store=False if responses else None,
        disable_streaming=True,
        cache=False,
        tags=["archlab"],
        openai_proxy=None,
        client=on_thread,
        root_client=on_thread,
        async_client=in_loop,
        root_async_client=in_loop,
    )
    made._check_foreign_tool, made._bare = check_foreign_tool, bare
    return made


def graph_conversation(graph: Any) -> Answer:
    """Each turn starts from the state in which the last one ended."""
    # The gateway's cap is the only one, and a checkpointer would carry one case into the next.
    graph = graph.copy({"checkpointer": None}).with_config(recursion_limit=sys.maxsize)

    async def answer(question: str, memory: Json) -> str:
        messages = [*memory.get("messages", ()), HumanMessage(question)]
        memory.update(await graph.ainvoke({**memory, "messages": messages}))
        last = memory["messages"][-1]
        return str(last.text) if isinstance(last, AIMessage | ToolMessage) else ""

    return answer


def _client(create: Callable[..., Any]) -> SimpleNamespace:
    """As much of the openai client as `ChatOpenAI` uses."""
    client = SimpleNamespace(create=create, parse=_refuse_structured_output)
    client.with_raw_response = client.responses = client.chat = client.completions = client
    return client


def _refuse_structured_output(**_: Any) -> None:
    raise refuse_build(
        "the lab cannot tell whether structured output is routing or an answer. Route with a "
        "tool call, and declare the tool with lab.name_routing_tools."
    )


def _from_thread(step: Callable[[], Any]) -> Any:
    """Serve a sync node, which LangGraph runs on a thread."""
    attempt = current()
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        attempt.uses_threads = True
        return asyncio.run_coroutine_threadsafe(step(), attempt.loop).result()
    raise refuse_build("the build calls invoke() inside async code. Use `await ...ainvoke()`.")

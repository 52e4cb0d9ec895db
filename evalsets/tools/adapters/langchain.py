"""A LangChain tool, with what LangGraph would inject into it."""

import warnings
from copy import deepcopy
from functools import partial
from typing import Any, get_args, get_origin
from uuid import uuid4

from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, InjectedToolArg, InjectedToolCallId, StructuredTool, Tool
from langchain_core.tools import tool as as_tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.prebuilt import InjectedState, InjectedStore, ToolRuntime
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command

from archlab.records import Json

from ..code import ToolCode, ToolFailed, call_user_code
from .context import bare, build_context, context_type
from .signatures import parameter_types, read_docstring

# A bare `ToolRuntime` has None as its context's type, so LangChain would warn on every call.
FALSE_ALARM = r"Pydantic serializer warnings:\s+.*Expected `none`.*field_name='context'"


def langchain_tool(given: Any) -> ToolCode:
    tool = given if isinstance(given, BaseTool) else _decorated(given)
    parameters = convert_to_openai_tool(tool)["function"].get("parameters", {})
    hints = {k: v for k, v in _hints(tool).items() if k not in parameters.get("properties", {})}
    wanted = next((context_type(h) for name, h in hints.items() if _is_runtime(name, h)), None)
    invoke = tool.ainvoke if _is_async(tool) else tool.invoke
    warnings.filterwarnings("ignore", FALSE_ALARM, UserWarning)

    async def run(arguments: Json, context: Json) -> tuple[Any, float]:
        runtime = _runtime(wanted, context)
        values = deepcopy(arguments) | _injected(hints, runtime)
        call = {"type": "tool_call", "name": tool.name, "id": runtime.tool_call_id, "args": values}
        output, seconds = await call_user_code(partial(invoke, call, runtime.config))
        return _result(output), seconds

    return ToolCode(tool.name, tool.description, parameters, run, wanted)


def _decorated(function: Any) -> BaseTool:
    return as_tool(description=read_docstring(function)[0] or function.__name__)(function)


def _is_async(tool: BaseTool) -> bool:
    """`ainvoke` would put a sync tool on the loop's few shared threads."""
    if isinstance(tool, StructuredTool | Tool):
        return tool.coroutine is not None
    return type(tool)._arun is not BaseTool._arun


def _hints(tool: BaseTool) -> dict[str, Any]:
    function = getattr(tool, "func", None) or getattr(tool, "coroutine", None) or tool._run
    fields = getattr(tool.args_schema, "model_fields", {})
    return parameter_types(function) | {k: f.rebuild_annotation() for k, f in fields.items()}


def _is_runtime(name: str, hint: Any) -> bool:
    return name == "runtime" or (get_origin(bare(hint)) or bare(hint)) is ToolRuntime


def _runtime(wanted: Any, context: Json) -> ToolRuntime[Any, Any]:
    return ToolRuntime(
        state={"messages": [], **deepcopy(context)},
        context=build_context(wanted, context),
        config=RunnableConfig(configurable=deepcopy(context)),
        stream_writer=lambda _: None,
        tool_call_id=f"call_{uuid4().hex}",
        store=InMemoryStore(),
    )


def _injected(hints: dict[str, Any], runtime: ToolRuntime[Any, Any]) -> Json:
    """LangChain itself fills in the config and the call's id."""
    values: Json = {}
    for name, hint in hints.items():
        mark = _injection_mark(hint)
        key = getattr(mark, "field", None) or name
        if _is_runtime(name, hint):
            values[name] = runtime
        elif isinstance(mark, InjectedStore):
            values[name] = runtime.store
        elif isinstance(mark, InjectedState) and not mark.field:
            values[name] = runtime.state
        elif mark and not isinstance(mark, InjectedToolCallId) and key in runtime.state:
            values[name] = runtime.state[key]
    return values


def _injection_mark(hint: Any) -> InjectedToolArg | None:
    for mark in get_args(hint)[1:]:
        if isinstance(mark, type) and issubclass(mark, InjectedToolArg):
            return mark()
        if isinstance(mark, InjectedToolArg):
            return mark
    return None


def _result(output: Any) -> Any:
    """What the model would be told. A command's other updates have no graph to go to."""
    if isinstance(output, Command):
        messages = output.update.get("messages") if isinstance(output.update, dict) else None
        output = messages[-1] if messages else ""
    if not isinstance(output, ToolMessage):
        return output
    if output.status == "error":
        raise ToolFailed(output.text)
    return output.content

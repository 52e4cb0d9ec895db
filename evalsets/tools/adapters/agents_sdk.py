"""An Agents SDK function tool, with its errors raised instead of swallowed."""

import inspect
import json
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from typing import Any
from uuid import uuid4

from agents import FunctionTool, RunConfig, function_tool
from agents.function_schema import function_schema
from agents.run_config import ToolErrorFormatterArgs
from agents.tool_context import ToolContext

from archlab.records import Json

from ..code import ToolCode, call_user_code
from ..parameters import without_titles
from .context import build_context, context_type
from .signatures import parameter_types


def sdk_tool(given: Any) -> ToolCode:
    tool = given if isinstance(given, FunctionTool) else function_tool(given, strict_mode=False)
    function = getattr(tool, "__wrapped__", None)
    return _from_function(tool, function) if inspect.isroutine(function) else _from_invoker(tool)


def _from_function(tool: FunctionTool, function: Callable[..., Any]) -> ToolCode:
    """The SDK's invoker would put a sync function on the loop's few shared threads."""
    # The strict form makes every argument required, even one that has a default.
    schema = function_schema(function, strict_json_schema=False)
    wanted = _wanted_context(function) if schema.takes_context else None

    async def run(arguments: Json, context: Json) -> tuple[Any, float]:
        values, named = schema.to_call_args(schema.params_pydantic_model(**deepcopy(arguments)))
        if schema.takes_context:
            values.insert(0, _tool_context(tool, arguments, build_context(wanted, context)))
        return await call_user_code(partial(function, *values, **named))

    parameters = without_titles(schema.params_json_schema)
    parameters.pop("description", None)
    return ToolCode(tool.name, tool.description, parameters, run, wanted)


def _from_invoker(tool: FunctionTool) -> ToolCode:
    wanted = _wanted_context(getattr(tool, "__wrapped__", tool.on_invoke_tool))

    async def run(arguments: Json, context: Json) -> tuple[Any, float]:
        errors: list[ToolErrorFormatterArgs[Any]] = []
        given = _tool_context(tool, arguments, build_context(wanted, context))
        given.run_config = RunConfig(tool_error_formatter=errors.append, tracing_disabled=True)
        outcome = await call_user_code(partial(tool.on_invoke_tool, given, given.tool_arguments))
        if errors and errors[0].error:
            raise errors[0].error
        return outcome

    parameters = without_titles(tool.params_json_schema)
    return ToolCode(tool.name, tool.description, parameters, run, wanted)


def _wanted_context(function: Callable[..., Any]) -> Any:
    first = next(iter(parameter_types(function).values()), None)
    return context_type(first) if getattr(first, "__module__", "").startswith("agents.") else None


def _tool_context(tool: FunctionTool, arguments: Json, context: Any) -> ToolContext[Any]:
    call_id, text = f"call_{uuid4().hex}", json.dumps(arguments)
    return ToolContext(context, tool_name=tool.name, tool_call_id=call_id, tool_arguments=text)

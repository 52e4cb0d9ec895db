"""Users' tools as `ToolCode`, one kind per file. A framework is imported only if a tool uses it."""

from typing import Any, get_args, get_origin

from archlab.errors import InputError, describe

from ..code import ToolCode
from .plain import plain_tool
from .signatures import parameter_types

KINDS = "a function, a LangChain tool, an Agents SDK function tool, or a list of them"


def adapt(tool: Any) -> ToolCode:
    try:
        return _adapt(tool)
    except InputError:
        raise
    except Exception as error:
        name = getattr(tool, "__name__", type(tool).__name__)
        raise InputError(
            f"Cannot make a tool of {name}: {describe(error)[:200]}. Refer to a ready tool "
            "whose arguments have types that JSON can hold, or wrap it in such a function."
        ) from error


def _adapt(tool: Any) -> ToolCode:
    if isinstance(tool, type) and _framework_of(tool):
        tool = tool()
    framework = _framework_of(type(tool)) or _framework_in_signature(tool)
    if framework == "langchain":
        from .langchain import langchain_tool

        return langchain_tool(tool)
    if framework == "agents":
        from .agents_sdk import sdk_tool

        return sdk_tool(tool)
    return plain_tool(tool)


def _framework_of(kind: type) -> str | None:
    bases = {(base.__module__.partition(".")[0], base.__name__) for base in kind.__mro__}
    if ("langchain_core", "BaseTool") in bases:
        return "langchain"
    return "agents" if ("agents", "FunctionTool") in bases else None


def _framework_in_signature(function: Any) -> str | None:
    """An undecorated function may still ask for its framework's runtime context."""
    if not callable(function) or isinstance(function, type):
        raise InputError(f"It is a {type(function).__name__}, not a tool. Refer to {KINDS}.")
    hints = parameter_types(function).values()
    parts = [part for hint in hints for part in (get_origin(hint) or hint, *get_args(hint))]
    modules = [getattr(part, "__module__", "") for part in parts]
    if any(module.startswith(("langchain_core.", "langgraph.")) for module in modules):
        return "langchain"
    return "agents" if {"agents.run_context", "agents.tool_context"} & set(modules) else None

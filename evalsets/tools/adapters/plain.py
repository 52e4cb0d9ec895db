"""A plain function as a tool."""

import inspect
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from typing import Any

from pydantic import TypeAdapter

from archlab.records import Json

from ..code import ToolCode, call_user_code
from ..parameters import without_titles
from .signatures import open_parameters, parameter_types, read_docstring, underlying


def plain_tool(function: Callable[..., Any]) -> ToolCode:
    converter = _converter(function)
    description, notes = read_docstring(function)
    positional = [p.name for p in open_parameters(function) if p.kind is p.POSITIONAL_ONLY]

    async def run(arguments: Json, context: Json) -> tuple[Any, float]:
        values = converter.validate_python(deepcopy(arguments))
        leading = [values.pop(name) for name in positional]
        return await call_user_code(partial(function, *leading, **values))

    return ToolCode(_name(function), description, _schema(converter, notes), run)


def _name(function: Callable[..., Any]) -> str:
    inner = underlying(function)
    return str(getattr(function, "__name__", getattr(inner, "__name__", type(inner).__name__)))


def _converter(function: Callable[..., Any]) -> TypeAdapter[Any]:
    """Turns JSON arguments into the types that the function asks for, without calling it."""

    def collect(**values: Any) -> dict[str, Any]:
        return values

    by_name = [
        p if p.kind is p.VAR_KEYWORD else p.replace(kind=p.KEYWORD_ONLY)
        for p in open_parameters(function)
    ]
    collect.__signature__ = inspect.Signature(by_name)  # type: ignore[attr-defined]
    collect.__annotations__ = parameter_types(function)
    return TypeAdapter(collect)  # type: ignore[arg-type]


def _schema(converter: TypeAdapter[Any], notes: dict[str, str]) -> Json:
    schema = without_titles(converter.json_schema())
    for name, part in schema.get("properties", {}).items():
        if notes.get(name):
            part.setdefault("description", notes[name])
    return schema

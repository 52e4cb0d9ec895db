"""A case's context, in the form that a tool expects of its framework."""

from contextlib import suppress
from copy import deepcopy
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

from pydantic import PydanticUserError, TypeAdapter, ValidationError

from archlab.errors import describe
from archlab.records import Json

from ...validation import key_path
from ..code import ToolFailed


class Context(dict[str, Any]):
    """Reads as `context["user"]` or as `context.user`."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"The case's context has no {name!r}. Add it to the case.")
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


def bare(hint: Any) -> Any:
    """The type inside `Annotated` and `Optional`."""
    if get_origin(hint) in (Annotated, Union, UnionType):
        return bare(next(part for part in get_args(hint) if part is not NoneType))
    return hint


def context_type(wrapper: Any) -> Any:
    """The `Shop` of `ToolRuntime[Shop]` or `RunContextWrapper[Shop]`, if it names one."""
    wanted = bare(next(iter(get_args(bare(wrapper))), None))
    unnamed = wanted in (Any, object, NoneType) or isinstance(wanted, TypeVar)
    return None if unnamed or getattr(wanted, "_is_protocol", False) else wanted


def build_context(wanted: Any, context: Json) -> Any:
    """A fresh copy each time, so that nothing passes from one call to another."""
    if wanted is None:
        return _with_attributes(context)
    try:
        adapter = _adapter(wanted)
        return (
            adapter.validate_python(deepcopy(context)) if adapter else wanted(**deepcopy(context))
        )
    except (ValueError, TypeError) as error:
        name = getattr(wanted, "__name__", wanted)
        raise ToolFailed(f"The case's context is no {name}: {_reason(error)}.") from error


@cache
def _adapter(wanted: Any) -> TypeAdapter[Any] | None:
    """None for an ordinary class, which is built from keyword arguments."""
    with suppress(PydanticUserError):
        return TypeAdapter(wanted)
    return None


def _reason(error: Exception) -> str:
    if isinstance(error, ValidationError):
        return "; ".join(f"{key_path(e['loc'])}: {e['msg']}" for e in error.errors())
    return describe(error)


def _with_attributes(value: Any) -> Any:
    if isinstance(value, dict):
        return Context({key: _with_attributes(item) for key, item in value.items()})
    return [_with_attributes(item) for item in value] if isinstance(value, list) else value

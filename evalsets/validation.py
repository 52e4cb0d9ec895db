"""Checking a user's data against a model, and saying in one line what is wrong with it."""

from collections.abc import Callable, Sequence
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from archlab.errors import InputError, redact, unknown

Model = TypeVar("Model", bound=BaseModel)
Keys = Sequence[str | int]

LONGEST_VALUE_SHOWN = 60
_MAPPING = "Write `key: value` pairs here"
_LIST = "Write a list here, such as [a, b]"
FIXES = {
    "model_type": _MAPPING,
    "dict_type": _MAPPING,
    "tuple_type": _LIST,
    "list_type": _LIST,
    "string_type": "Write text here, in quotes if need be",
    "bool_type": "Write true or false",
    "bool_parsing": "Write true or false",
    "float_parsing": "Write a number, with no unit",
    "int_parsing": "Write a whole number",
    "greater_than_equal": "Write a number of at least {ge:,g}",
    "less_than_equal": "Write a number of at most {le:,g}",
    "too_short": "Give at least {min_length}",
    "too_long": "The limit is {max_length:,} entries. Merge or drop some",
}


def validate(model: type[Model], data: Any, where: str) -> Model:
    """`where` names the file, and the row if there is one."""
    return _validated(model, data, lambda keys: [where, key_path(keys)])


def validate_options(model: type[Model], data: Any) -> Model:
    """For fields that a command's options set, which are named as the user typed them."""
    return _validated(model, data, lambda keys: [_option(key_path(keys))])


def _validated(model: type[Model], data: Any, place: Callable[[Keys], list[str]]) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        # A mistyped key also shows up as a missing one, and is the better clue.
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        parts = [*place(first["loc"]), _problem(model, first)]
        raise InputError(" ".join(": ".join(filter(None, parts)).splitlines())) from None


def _option(field: str) -> str:
    return "--" + field.removesuffix("_usd").replace("_", "-")


def key_path(keys: Keys) -> str:
    """Such as `domains.orders.tools[0]`."""
    steps = (f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys)
    return "".join(steps).removeprefix(".")


def _problem(model: type[BaseModel], error: ErrorDetails) -> str:
    kind, details = error["type"], error.get("ctx", {})
    if kind == "extra_forbidden":
        keys = _keys_at(model, error["loc"][:-1])
        return str(unknown("key", str(error["loc"][-1]), keys))
    if kind == "missing":
        return "this key is missing. Add it."
    if details.get("pattern") == r"\S":
        return "it is blank. Write some text here."
    fix = FIXES[kind].format(**details) if kind in FIXES else error["msg"]
    return f"got {_shown(error['input'])}. {fix.removeprefix('Value error, ').rstrip('.')}."


def _shown(value: Any) -> str:
    text = "nothing" if value is None else redact(repr(value)[:1000])
    return text if len(text) <= LONGEST_VALUE_SHOWN else f"{text[:LONGEST_VALUE_SHOWN]}..."


def _keys_at(shape: Any, path: Keys) -> list[str]:
    """The keys that the model at the end of `path` takes."""
    origin, inner = get_origin(shape), [a for a in get_args(shape) if a not in (NoneType, ...)]
    if origin in (Annotated, Union, UnionType):
        return _keys_at(inner[0], path)
    if inner:
        return _keys_at(inner[-1], path[1:])
    fields = getattr(shape, "model_fields", {})
    if not path:
        return [field.alias or name for name, field in fields.items()]
    return _keys_at(fields[path[0]].annotation, path[1:]) if path[0] in fields else []

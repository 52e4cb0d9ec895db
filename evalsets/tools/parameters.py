"""The JSON Schema of a tool's arguments."""

import json
from collections.abc import Iterator
from typing import Any

from archlab.errors import InputError
from archlab.records import Json

from ..validation import key_path

EXAMPLE = "{type: object, properties: {id: {type: string}}, required: [id]}"


def declared_parameters(given: Json) -> Json:
    """The user's schema, once it is known to be one."""
    if given and given.get("type", "object" if "properties" in given else None) != "object":
        raise InputError(f"parameters must be a JSON Schema of type object, such as {EXAMPLE}.")
    _check_keywords(given)
    return usable_parameters(given)


def usable_parameters(schema: Json) -> Json:
    """With the two keys that providers insist on, and no reference that leads outside it."""
    if '"$ref"' in json.dumps(schema, default=str):
        _check_references(schema)
    return {**schema, "type": "object", "properties": schema.get("properties", {})}


def schema_validator(schema: Json) -> Any:
    """For the dialect that the schema names. Its empty registry fetches no `$ref`."""
    from jsonschema import Draft202012Validator, validators
    from referencing import Registry

    return validators.validator_for(schema, Draft202012Validator)(schema, registry=Registry())


def without_titles(schema: Json) -> Json:
    """Pydantic's titles only repeat the names, and would be paid for in every request."""
    lean = {key: value for key, value in schema.items() if key != "title"}
    for group in lean.keys() & {"properties", "$defs"}:
        parts = lean[group].items()
        lean[group] = {k: without_titles(v) if isinstance(v, dict) else v for k, v in parts}
    return lean


def _check_keywords(schema: Json) -> None:
    from jsonschema import Draft202012Validator, SchemaError

    try:
        Draft202012Validator.check_schema(schema)
        json.dumps(schema, allow_nan=False)
    except SchemaError as error:
        place = key_path(["parameters", *error.absolute_path])
        raise InputError(f"{place}: {error.message}. Write JSON Schema: {EXAMPLE}.") from None
    except (TypeError, ValueError) as error:
        raise InputError(f"parameters: {error}. Use only values that JSON has.") from None


def _check_references(schema: Json) -> None:
    from referencing import Registry
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import DRAFT202012

    root = DRAFT202012.create_resource(schema)
    resolver = Registry().resolver_with_root(root)  # An empty registry fetches nothing.
    for reference in _references(root):
        try:
            resolver.lookup(reference)
        except Unresolvable:
            raise InputError(
                f"parameters: $ref {reference!r} is not in this schema, and none is fetched. "
                "Put the definition under $defs."
            ) from None


def _references(resource: Any) -> Iterator[str]:
    if isinstance(resource.contents, dict):
        if "$ref" in resource.contents:
            yield resource.contents["$ref"]
        for part in resource.subresources():
            yield from _references(part)

"""The one estimate of tokens, for where no provider has counted them."""

import math
from collections.abc import Collection

import orjson

from .exchange import ToolSpec

BYTES_PER_TOKEN = 4


def estimate_tokens(text: str) -> int:
    return math.ceil(len(text.encode()) / BYTES_PER_TOKEN)


def estimate_tool_tokens(tools: Collection[ToolSpec]) -> int:
    schemas = orjson.dumps([tool._asdict() for tool in tools]).decode()
    return estimate_tokens(schemas) if tools else 0

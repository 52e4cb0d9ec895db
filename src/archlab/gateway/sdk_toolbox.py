"""Many tools as one, for the Agents SDK alone.

Before each model call the SDK starts two tasks for every tool, checks it and converts it, which
costs more than all its other work. So it is given one tool. On the wire that one becomes the real
ones again, and a call to any of them reaches the SDK as a call to it.
"""

from collections.abc import Iterable, Mapping
from typing import Any
from weakref import WeakValueDictionary

import agents
import orjson
from agents.tool_context import ToolContext

from archlab.evalsets import Tool
from archlab.records import Json

from .attempt import current
from .tools import ToolLayer

NAME = "toolbox"
_BY_DESCRIPTION: WeakValueDictionary[str, "_Contents"] = WeakValueDictionary()


class Toolbox(agents.FunctionTool):
    def __init__(self, tools: Iterable[Tool], layer: ToolLayer) -> None:
        contents = _Contents(tools, layer)
        _BY_DESCRIPTION[key := f"{NAME} {id(contents)}"] = contents
        schema = {"type": "object", "properties": {}}
        super().__init__(NAME, key, schema, contents.run, strict_json_schema=False)


class _Contents:
    def __init__(self, tools: Iterable[Tool], layer: ToolLayer) -> None:
        self.tools, self._layer = {tool.name: tool for tool in tools}, layer
        self.stand_ins = dict.fromkeys(self.tools, NAME)

    async def run(self, context: ToolContext[Any], arguments: str) -> str:
        tool = self.tools[current().real_names.get(context.tool_call_id, NAME)]
        return await self._layer.call(tool, orjson.loads(arguments), context.tool_call_id)


def unpack_toolbox(body: Json) -> Mapping[str, str]:
    """Put the real tools in a toolbox's place, in the form that the SDK gave it. Names them."""
    entry, *others = body.get("tools") or [{}]
    function = entry.get("function", entry)
    if (contents := _BY_DESCRIPTION.get(function.get("description", ""))) is None:
        return {}
    real = [function | tool.spec._asdict() for tool in contents.tools.values()]
    wrapped = real if function is entry else [entry | {"function": one} for one in real]
    body["tools"] = wrapped + others
    if not body["tools"]:
        del body["tools"]
    return contents.stand_ins

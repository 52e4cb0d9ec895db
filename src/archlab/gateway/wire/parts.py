"""What the two protocols have in common."""

import json
from functools import lru_cache
from typing import Any

import orjson

from archlab.records import Json, Message, Request, ToolCall, ToolSpec, Usage, digest


def text_of(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part.get("text") or part.get("refusal") or "" for part in content)
    if content is None or isinstance(content, str):
        return content or ""
    raise TypeError("content is neither text nor a list of parts")


def read_tool_call(call_id: Any, function: Json) -> ToolCall:
    """Some servers send no id, or the arguments as an object, or none for a tool that has none."""
    arguments = function.get("arguments") or "{}"
    if not isinstance(arguments, str):
        arguments = json.dumps(arguments, ensure_ascii=False)
    return ToolCall(str(call_id or ""), str(function.get("name") or ""), arguments)


def read_usage(usage: Any, input_key: str, output_key: str) -> Usage:
    """Usage that is missing, partial or impossible is unknown as a whole."""
    if not isinstance(usage, dict):
        return Usage()
    given, made = (usage.get(f"{key}_details") or {} for key in (input_key, output_key))
    parts = (
        given.get("cached_tokens"),
        given.get("cache_write_tokens"),
        made.get("reasoning_tokens"),
    )
    counts: list[Any] = [
        usage.get(input_key),
        usage.get(output_key),
        *(part or 0 for part in parts),
    ]
    if not all(type(count) is int and count >= 0 for count in counts):
        return Usage()
    inputs, outputs, cached, written, reasoning = counts
    if inputs == 0 or cached + written > inputs:
        return Usage()
    # Some vendors count reasoning beside the output, not as a part of it.
    outputs += reasoning if reasoning > outputs else 0
    return Usage(inputs, outputs, cached, written, reasoning)


def write_usage(usage: Usage, input_key: str, output_key: str) -> Json | None:
    if usage.input_tokens is None or usage.output_tokens is None:
        return None
    return {
        input_key: usage.input_tokens,
        output_key: usage.output_tokens,
        "total_tokens": usage.input_tokens + usage.output_tokens,
        f"{input_key}_details": {
            "cached_tokens": usage.cached_tokens,
            "cache_write_tokens": usage.cache_write_tokens,
        },
        f"{output_key}_details": {"reasoning_tokens": usage.reasoning_tokens},
    }


class History:
    """Collects a request's messages in the neutral form."""

    def __init__(self, system: str = "") -> None:
        self._system = [system] if system else []
        self._messages: list[Message] = []
        self._call_ids: list[str] = []
        self._results: dict[str, str] = {}

    def said(self, role: str, text: str) -> None:
        if role in ("system", "developer"):
            self._system.append(text)
        elif role == "assistant":
            reply = self._open_reply()
            self._messages[-1] = Message(role, reply.text + text, reply.calls)
        else:
            self._place_results()
            self._messages.append(Message(role, text))

    def called(self, call_id: str, name: str, arguments: str) -> None:
        reply = self._open_reply()
        self._messages[-1] = Message("assistant", reply.text, (*reply.calls, (name, arguments)))
        self._call_ids.append(call_id)

    def answered(self, call_id: str, text: str) -> None:
        self._results[call_id] = text

    def request(self, body: Json) -> Request:
        last_call_id = self._call_ids[-1] if self._call_ids else None
        self._place_results()
        tools, tools_hash = _read_tools(orjson.dumps(body.get("tools") or []))
        system = "\n\n".join(self._system)
        return Request(body, system, tools, tools_hash, self._messages, last_call_id)

    def _open_reply(self) -> Message:
        """The assistant message under way. The Responses API splits one into several items."""
        if self._results or not self._messages or self._messages[-1].role != "assistant":
            self._place_results()
            self._messages.append(Message("assistant", ""))
        return self._messages[-1]

    def _place_results(self) -> None:
        self._messages += [Message("tool", self._results.get(id_, "")) for id_ in self._call_ids]
        self._call_ids, self._results = [], {}


@lru_cache(maxsize=512)
def _read_tools(encoded: bytes) -> tuple[dict[str, ToolSpec], str]:
    functions = [tool.get("function", tool) for tool in orjson.loads(encoded)]
    specs = [
        ToolSpec(f["name"], f.get("description") or "", f.get("parameters") or {})
        for f in functions
    ]
    return {spec.name: spec for spec in specs}, digest(specs)

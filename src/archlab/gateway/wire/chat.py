"""Chat Completions."""

import re
from collections.abc import Mapping
from dataclasses import replace

from archlab.records import Json, ModelSettings, Reply, Request

from .parts import History, read_tool_call, read_usage, text_of, write_usage

PATH = "chat/completions"
NOTHING_USED = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}


def read_request(body: Json) -> Request:
    history = History()
    for message in body["messages"]:
        if message["role"] == "tool":
            history.answered(message["tool_call_id"], text_of(message["content"]))
            continue
        history.said(message["role"], text_of(message.get("content")))
        for call in message.get("tool_calls") or ():
            history.called(call["id"], call["function"]["name"], call["function"]["arguments"])
    return history.request(body)


def plain_request(model: str, system: str, user: str) -> Json:
    messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
    return {"model": model, "messages": messages}


def apply_settings(body: Json, settings: ModelSettings) -> None:
    if settings.temperature is not None:
        body["temperature"] = settings.temperature
    if settings.reasoning_effort is not None:
        body["reasoning_effort"] = settings.reasoning_effort
    if settings.verbosity is not None:
        body["verbosity"] = settings.verbosity
    if settings.prompt_cache is False:
        body["prompt_cache_options"] = {"mode": "explicit"}


def limit_output(body: Json, tokens: int) -> None:
    # OpenAI's models refuse the older name, which is the only one that some servers know.
    openai_model = re.match(r"gpt-\d|o\d", body["model"])
    body["max_completion_tokens" if openai_model else "max_tokens"] = tokens


def restore(body: Json, names: Mapping[str, str], errors: Mapping[str, str]) -> None:
    for message in body["messages"]:
        if message.get("tool_call_id") in errors:
            message["content"] = errors[message["tool_call_id"]]
        for call in message.get("tool_calls") or ():
            if call["id"] in names:
                call["function"] = {**call["function"], "name": names[call["id"]]}


def read_reply(body: Json) -> Reply:
    choice = body["choices"][0]
    message = choice["message"]
    reply = Reply(
        text_of(message.get("content")) or message.get("refusal") or "",
        [read_tool_call(c.get("id"), c["function"]) for c in message.get("tool_calls") or ()],
        read_usage(body.get("usage"), "prompt_tokens", "completion_tokens"),
        cut_off=choice.get("finish_reason") == "length" or _abandoned(choice, body),
    )
    if choice.get("finish_reason") == "error":
        raise ValueError("the server reports an error")
    _split_off_thinking(
        reply, str(message.get("reasoning") or message.get("reasoning_content") or "")
    )
    return reply


def _abandoned(choice: Json, body: Json) -> bool:
    """How Ollama ends a reply that repeats one token: no reason, and a usage of nothing."""
    return choice.get("finish_reason", "") is None and body.get("usage") == NOTHING_USED


def _split_off_thinking(reply: Reply, thinking: str) -> None:
    """Local servers count thinking as plain output, which would swell whichever bucket it hit."""
    if inline := re.match(r"\s*<think>.*?</think>\s*", reply.text, re.DOTALL):
        thinking, reply.text = thinking + inline[0], reply.text[inline.end() :]
    if thinking and reply.usage.output_tokens and not reply.usage.reasoning_tokens:
        visible = len(reply.text) + sum(len(c.name + c.arguments) for c in reply.tool_calls)
        share = len(thinking) / (len(thinking) + visible)
        reply.usage = replace(reply.usage, reasoning_tokens=int(reply.usage.output_tokens * share))


def write_reply(reply: Reply, model: str, reply_id: str) -> Json:
    message: Json = {"role": "assistant", "content": reply.text or None}
    if reply.tool_calls:
        message["tool_calls"] = [
            {"id": c.id, "type": "function", "function": {"name": c.name, "arguments": c.arguments}}
            for c in reply.tool_calls
        ]
    finish = "length" if reply.cut_off else "tool_calls" if reply.tool_calls else "stop"
    return {
        "id": f"chatcmpl-{reply_id}",
        "object": "chat.completion",
        "created": 0,
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": write_usage(reply.usage, "prompt_tokens", "completion_tokens"),
    }

"""The Responses API."""

from collections.abc import Iterator, Mapping

from archlab.records import Json, ModelSettings, Reply, Request

from .parts import History, read_tool_call, read_usage, text_of, write_usage

PATH = "responses"


def read_request(body: Json) -> Request:
    history = History(body.get("instructions") or "")
    for item in body["input"]:
        match item.get("type", "message"):
            case "message":
                history.said(item["role"], text_of(item["content"]))
            case "function_call":
                history.called(item["call_id"], item["name"], item["arguments"])
            case "function_call_output":
                history.answered(item["call_id"], text_of(item["output"]))
    return history.request(body)


def plain_request(model: str, system: str, user: str) -> Json:
    return {"model": model, "instructions": system, "input": [{"role": "user", "content": user}]}


def apply_settings(body: Json, settings: ModelSettings) -> None:
    # The provider keeps nothing, so reasoning has to travel with the conversation.
    body["store"], body["include"] = False, ["reasoning.encrypted_content"]
    if settings.temperature is not None:
        body["temperature"] = settings.temperature
    if settings.reasoning_effort is not None:
        body["reasoning"] = {"effort": settings.reasoning_effort}
    if settings.verbosity is not None:
        body["text"] = {**body.get("text", {}), "verbosity": settings.verbosity}
    if settings.prompt_cache is False:
        body["prompt_cache_options"] = {"mode": "explicit"}


def limit_output(body: Json, tokens: int) -> None:
    body["max_output_tokens"] = tokens


def restore(body: Json, names: Mapping[str, str], errors: Mapping[str, str]) -> None:
    for index, item in enumerate(body["input"]):
        if item.get("type") == "function_call" and item["call_id"] in names:
            body["input"][index] = {**item, "name": names[item["call_id"]]}
        elif item.get("type") == "function_call_output" and item["call_id"] in errors:
            body["input"][index] = {**item, "output": errors[item["call_id"]]}


def read_reply(body: Json) -> Reply:
    if body.get("error") or body.get("status") not in (None, "completed", "incomplete"):
        raise ValueError("the response did not complete")
    items = [i for i in body["output"] if i["type"] in ("reasoning", "message", "function_call")]
    return Reply(
        "".join(text_of(item["content"]) for item in items if item["type"] == "message"),
        [read_tool_call(i.get("call_id"), i) for i in items if i["type"] == "function_call"],
        read_usage(body.get("usage"), "input_tokens", "output_tokens"),
        cut_off=body.get("status") == "incomplete",
        items=items,
    )


def write_reply(reply: Reply, model: str, reply_id: str) -> Json:
    return {
        "id": f"resp_{reply_id}",
        "object": "response",
        "created_at": 0,
        "model": model,
        "status": "incomplete" if reply.cut_off else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if reply.cut_off else None,
        "output": list(_output(reply, reply_id)),
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": write_usage(reply.usage, "input_tokens", "output_tokens"),
    }


def _output(reply: Reply, reply_id: str) -> Iterator[Json]:
    """The server's items in its order, with the repaired calls and the text in one piece."""
    kinds = (["message"] if reply.text else []) + ["function_call"] * len(reply.tool_calls)
    items = reply.items or [{"type": kind} for kind in kinds]
    calls, text = iter(reply.tool_calls), reply.text
    phase = next((i["phase"] for i in reversed(items) if i.get("phase")), None)
    for index, item in enumerate(items):
        done = {"type": item["type"], "status": "completed"}
        if item["type"] == "reasoning":
            yield {
                **item,
                "id": item.get("id") or f"rs_{reply_id}_{index}",
                "summary": item.get("summary") or [],
            }
        elif item["type"] == "function_call":
            call = next(calls)
            done["id"] = item.get("id") or f"fc_{reply_id}_{index}"
            yield {**done, "call_id": call.id, "name": call.name, "arguments": call.arguments}
        elif text:
            done["id"] = item.get("id") or f"msg_{reply_id}_{index}"
            content = [{"type": "output_text", "text": text, "annotations": []}]
            yield {
                **done,
                "role": "assistant",
                "content": content,
                **({"phase": phase} if phase else {}),
            }
            text = ""

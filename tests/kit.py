"""A strict loopback server, and a small eval set, for tests."""

import json
import re
import sys
from contextlib import contextmanager

import orjson
import yaml
from aiohttp import web
from anyio.from_thread import start_blocking_portal
from openai.types.chat import ChatCompletion
from openai.types.responses import Response

from archlab.evalsets import load_evalset
from archlab.gateway.ideal import IdealModel
from archlab.gateway.ideal.server import IdealServer
from archlab.gateway.wire import CHAT
from archlab.records import Reply, Slips, ToolCall, Usage

ARCHITECTURES = ["single", "handoffs", "subagents", "router", "skills", "sdk-handoffs"]
HANDOFFS = ["handoffs", "sdk-handoffs"]
MODELS = ["chat:gpt-6.1-sol", "openai:gpt-6.1-sol"]
COMMAND = [sys.executable, "-m", "archlab"]


def declared(name, *required, **more):
    properties = {argument: {"type": "string"} for argument in required}
    parameters = {"type": "object", "properties": properties, "required": list(required)}
    return {"name": name, "description": f"The {name} tool.", "parameters": parameters, **more}


DOMAINS = {
    "orders": {
        "description": "What happened to an order.",
        "instructions": "Quote the parcel code. Couriers rest on Sundays.",
        "tools": [
            declared("track", "code"),
            declared("history"),
            declared("refund", "code", writes=True),
        ],
    },
    "policy": {
        "description": "The shop's rules.",
        "instructions": "Be exact. Vouchers last 18 months.",
        "tools": [declared("rule", "topic")],
    },
    "stock": {"description": "What is on the shelves.", "tools": [declared("count", "item")]},
}
TRACK = {"tool": "track", "args": {"code": "Z9"}, "result": "In Leeds"}
RULE = {"tool": "rule", "args": {"topic": "returns"}, "result": "Returns within 30 days"}
COUNT = {"tool": "count", "args": {"item": "lamp"}, "result": "41 lamps"}
WHERE = {
    "id": "where",
    "question": "Where is parcel Z9?",
    "calls": [TRACK],
    "facts": ["Leeds"],
    "answer": "Parcel Z9 is in Leeds, where the courier scanned it last.",
}
BOTH = {
    "id": "both",
    "question": "Where is Z9, and how long do I have to send it back?",
    "calls": [TRACK, RULE],
    "facts": ["Leeds", "30 days"],
    "answer": "Parcel Z9 is in Leeds. You can send it back within 30 days.",
}


def write_evalset(folder, cases=(WHERE,), domains=DOMAINS, tools_py=None, **more):
    folder.mkdir(parents=True, exist_ok=True)
    spec = {
        "name": "shop",
        "instructions": "You help shoppers.",
        "domains": domains,
        "cases": "cases.jsonl",
        **more,
    }
    (folder / "evalset.yaml").write_text(yaml.safe_dump(spec, sort_keys=False))
    (folder / "cases.jsonl").write_text("".join(json.dumps(case) + "\n" for case in cases))
    if tools_py:
        (folder / "tools.py").write_text(tools_py)
    return folder


def numbered(count, case=WHERE):
    return [{**case, "id": f"c{n}", "question": f"{case['question']} ({n})"} for n in range(count)]


def call(name, arguments=None, **named):
    return ToolCall("", name, json.dumps(named) if arguments is None else arguments)


def says(text="", *calls, **more):
    return Reply(text, list(calls), Usage(100, 10), **more)


def does(*calls):
    return says("", *calls)


def results(request):
    return [message.text for message in request.messages if message.role == "tool"]


def error(status, message="no", headers=None, **fields):
    return web.json_response(
        {"error": {"message": message, **fields}}, status=status, headers=headers
    )


class Server(IdealServer):
    """Refuses what a provider would, and keeps its own log.

    `model(request)` may give a reply in place of the ideal one, `fault(http, number, request)` an
    HTTP response in place of any reply, and `edit(body)` may change a reply as it goes out.
    """

    def __init__(self, evalset, model=None, fault=None, edit=None, slips=None, delay_s=0):
        loaded = load_evalset(str(evalset))
        super().__init__(loaded, IdealModel(loaded, slips or Slips(), seed=0), delay_s)
        self.script, self.fault, self.edit = model, fault, edit
        self.requests, self.headers, self.usages, self.violations = [], [], [], []
        self.in_flight = self.most_in_flight = 0

    def reply_to(self, request):
        return (self.script and self.script(request)) or super().reply_to(request)

    async def respond(self, http, wire, body):
        if problem := (_chat_problem if wire is CHAT else _responses_problem)(body):
            self.violations.append(problem)
            return error(400, problem)
        self.requests.append(request := wire.read_request(body))
        self.headers.append(http.headers)
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            instead = self.fault and await self.fault(http, len(self.requests), request)
            if instead is not None:
                return instead
            reply = orjson.loads((await super().respond(http, wire, body)).body)
        finally:
            self.in_flight -= 1
        (ChatCompletion if wire is CHAT else Response).model_validate(reply)
        if self.edit:
            self.edit(reply)
        self.usages.append(reply.get("usage"))
        return web.json_response(reply)

    def totals(self):
        def added(*names):
            return sum(usage.get(name, 0) for usage in self.usages for name in names)

        inputs, outputs = (
            added("prompt_tokens", "input_tokens"),
            added("completion_tokens", "output_tokens"),
        )
        return {"calls": len(self.usages), "input_tokens": inputs, "output_tokens": outputs}

    def billed_usd(self):
        totals = self.totals()
        return (2 * totals["input_tokens"] + 10 * totals["output_tokens"]) / 1e6


@contextmanager
def serving(server, port=0):
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(server.serve(port)) as url,
    ):
        server.url = url
        yield server
    assert not server.violations


def totals(summary):
    names = ("calls", "input_tokens", "output_tokens")
    return {name: sum(arm[name] or 0 for arm in summary["arms"].values()) for name in names}


def _chat_problem(body):
    seen, waiting = set(), set()
    for message in [*body["messages"], {"role": "user"}]:
        if message["role"] == "tool":
            if message["tool_call_id"] not in waiting:
                return "a tool message answers no call"
            waiting.remove(message["tool_call_id"])
        elif waiting:
            return f"calls without a result: {waiting}"
        for made in message.get("tool_calls") or ():
            if problem := _call_problem(made["id"], made["function"], seen):
                return problem
            waiting.add(made["id"])
    return _tools_problem([tool["function"] for tool in body.get("tools") or ()])


def _responses_problem(body):
    seen, waiting = set(), set()
    ids = [item.get("id") for item in body["input"]]
    for item in body["input"]:
        if item.get("type") == "function_call":
            if problem := _call_problem(item["call_id"], item, seen):
                return problem
            if (
                str(item.get("id")).startswith("fc_after_")
                and item["id"].split("_", 2)[2] not in ids
            ):
                return "a call has lost its reasoning item"
            waiting.add(item["call_id"])
        elif item.get("type") == "function_call_output":
            if item["call_id"] not in waiting:
                return "an output answers no call"
            waiting.remove(item["call_id"])
    return (
        f"calls without an output: {waiting}"
        if waiting
        else _tools_problem(body.get("tools") or ())
    )


def _call_problem(call_id, function, seen):
    if not call_id or call_id in seen:
        return f"call id {call_id!r} is empty or used twice"
    seen.add(call_id)
    try:
        json.loads(function["arguments"])
    except ValueError:
        return "arguments that are not JSON were sent back"
    return _tools_problem([function])


def _tools_problem(functions):
    names = [function["name"] for function in functions]
    if len(set(names)) < len(names) or not all(
        re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name) for name in names
    ):
        return f"bad tool names: {names}"
    return None

"""OpenAI's hosted multi-agent mode: the provider spawns the subagents, and we serve their tools."""

import asyncio
import json
import re

from archlab.evalsets import Assistant, Tool, schema_validator
from archlab.records import ROOT, Answer, Json, Options, Team

from . import prompts
from .seam import Lab, Socket

DEEPEST_LEVEL, MOST_AGENTS = 3, 12


def build(assistant: Assistant, options: Options, lab: Lab, delegating: bool = True) -> Answer:
    limit = {"max_concurrent_subagents": options.max_parallel} if delegating else {}
    request = {
        "type": "response.create",
        "instructions": prompts.hosted(assistant, DEEPEST_LEVEL, MOST_AGENTS, delegating),
        "tools": [function_tool(tool) for tool in assistant.tools.values()],
        "multi_agent": {"enabled": delegating, **limit},
    }

    async def answer(question: str, memory: Json) -> str:
        socket = memory.get("socket") or memory.setdefault("socket", lab.hosted_socket())
        inputs: list[Json] = [{"role": "user", "content": question}]
        reports: list[str] = []
        while inputs:
            await socket.send({**request, "input": inputs, **memory.get("chain", {})})
            response = await Response(socket, delegating).follow()
            memory["chain"] = {"previous_response_id": response.id}
            inputs, reports = list(response.undelivered.values()), reports + response.reports
        valid = [text for text in reports if is_valid(text, assistant.answer_schema)]
        return (valid or reports or [""])[-1]

    return answer


def function_tool(tool: Tool) -> Json:
    return {"type": "function", **tool.spec._asdict(), "strict": False}


class Response:
    """One response, followed until it has ended and every tool result has found its place."""

    def __init__(self, socket: Socket, delegating: bool) -> None:
        self._socket, self._delegating = socket, delegating
        self.id = ""
        self.reports: list[str] = []
        # Tool results for the next response, by call id.
        self.undelivered: dict[str, Json] = {}
        self._completed, self._unacknowledged = False, 0
        self._tools: list[asyncio.Task[None]] = []

    async def follow(self) -> "Response":
        try:
            while not self._completed or self._unacknowledged > 0:
                event, items = await self._socket.receive()
                self._on_event(event)
                for item in items:
                    self._on_item(item)
                self._hold_ceilings(self._socket.team)
            await asyncio.gather(*self._tools)
        finally:
            for tool in self._tools:
                tool.cancel()
        return self

    def _on_event(self, event: Json) -> None:
        if event["type"] in ("response.created", "response.completed"):
            self.id = event["response"]["id"]
            self._completed = event["type"] == "response.completed"
        elif event["type"] in ("response.inject.created", "response.inject.failed"):
            self._unacknowledged -= 1
            # A result that came too late is echoed back. The tool must not run again.
            self.undelivered.update((late["call_id"], late) for late in event.get("input", ()))

    def _on_item(self, item: Json) -> None:
        if item["type"] == "function_call":
            self._tools.append(asyncio.create_task(self._serve(item)))
        elif report := self._root_answer(item):
            self.reports.append(report)

    async def _serve(self, call: Json) -> None:
        output = await self._socket.run_tool(call)
        result = {"type": "function_call_output", "call_id": call["call_id"], "output": output}
        if self._delegating and not self._completed:
            self._unacknowledged += 1
            inject = {"type": "response.inject", "response_id": self.id, "input": [result]}
            await self._socket.send(inject)
        else:
            self.undelivered[call["call_id"]] = result

    def _root_answer(self, item: Json) -> str:
        final = item["type"] == "message" and item.get("phase") in ("final_answer", None)
        finished = (item.get("role"), item.get("status")) == ("assistant", "completed")
        by_root = Team.agent_of(item) in ((ROOT,) if self._delegating else (ROOT, None))
        parts = item["content"] if final and finished and by_root else []
        return "".join(part.get("text") or part.get("refusal") or "" for part in parts).strip()

    def _hold_ceilings(self, team: Team) -> None:
        """The service caps neither, so the prompt asks for them and the client stops on sight."""
        if len(team.everyone) > MOST_AGENTS:
            raise self._socket.cap(f"ceiling of {MOST_AGENTS} agents")
        if max(map(team.level, team.everyone)) > DEEPEST_LEVEL:
            raise self._socket.cap(f"ceiling of depth {DEEPEST_LEVEL}")


def is_valid(text: str, schema: Json | None) -> bool:
    if schema is None:
        return True
    try:
        report = json.loads(re.sub(r"^```\w*|```$", "", text))
    except (ValueError, RecursionError):
        return False
    return bool(schema_validator(schema).is_valid(report))

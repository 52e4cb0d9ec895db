"""The ideal model as a backend, with its estimates of tokens and time."""

import asyncio
from collections import Counter
from functools import lru_cache

from archlab.evalsets import EvalSet
from archlab.records import (
    Message,
    Reply,
    Request,
    Slips,
    Usage,
    estimate_tokens,
    estimate_tool_tokens,
)

from ..attempt import current
from ..tools import NOT_RECORDED
from .moves import next_move
from .script import Script
from .situation import Situation
from .slips import slip

FRAME_TOKENS_PER_MESSAGE = 4
SECONDS_TO_FIRST_TOKEN = 0.5
OUTPUT_TOKENS_PER_SECOND = 80
SHORTEST_CACHED_PROMPT = 1024
WAIT_FOR_THREADS_S = 0.5


class IdealModel:
    def __init__(self, evalset: EvalSet, slips: Slips, seed: int, run_writes: bool = False) -> None:
        self._assistant, self._slips, self._seed = evalset.assistant, slips, seed
        self._cases = {case.id: case for case in evalset.cases}
        tools = evalset.assistant.tools
        self._running = frozenset(n for n in evalset.code if run_writes or not tools[n].writes)
        self._script = lru_cache(maxsize=1024)(self._make_script)
        self._tool_tokens: dict[str, int] = {}
        self.planted: Counter[str] = Counter()

    async def send(self, request: Request) -> Reply:
        # Parallel branches must all have asked before any is answered, or they look sequential.
        await asyncio.sleep(0)
        if (attempt := current()).uses_threads and request.last_call_id is None:
            deadline = attempt.loop.time() + WAIT_FOR_THREADS_S
            while attempt.timeline.unstarted > 0 and attempt.loop.time() < deadline:
                await asyncio.sleep(0.001)
        return self.reply_to(request)

    def reply_to(self, request: Request) -> Reply:
        now = Situation(request, self._script(request.attempt.case, request.turn))
        if planted := self._slips.planted and slip(now, self._slips, self._seed):
            self.planted[planted[0]] += 1
        reply = planted[1] if planted else next_move(now)
        self._estimate(reply, now)
        return reply

    def _make_script(self, case: str, turn: int) -> Script:
        return Script(self._cases[case].turns[turn], self._assistant, self._running)

    def _estimate(self, reply: Reply, now: Situation) -> None:
        """Where the case does not say how long something is, its tokens stay unknown."""
        request, turn = now.request, now.script.turn
        if turn.calls is None:
            return
        if request.tools_hash not in self._tool_tokens:
            self._tool_tokens[request.tools_hash] = estimate_tool_tokens(request.tools.values())
        fixed = estimate_tokens(request.system) + self._tool_tokens[request.tools_hash]
        sizes = [FRAME_TOKENS_PER_MESSAGE + _size(message) for message in request.messages]
        inputs = fixed + sum(sizes)
        calls = tuple((call.name, call.arguments) for call in reply.tool_calls)
        outputs = _size(Message("assistant", reply.text, calls))
        input_known = all(message.text != NOT_RECORDED for message in request.messages)
        assumed = any(call.assumed for call in reply.tool_calls)
        output_known = not assumed and (calls or turn.answer or turn.facts)
        reply.usage = Usage(inputs if input_known else None, outputs if output_known else None)
        cached = fixed + sum(sizes[: _sent_before(request)])
        reply.cacheable_tokens = cached if cached >= SHORTEST_CACHED_PROMPT else 0
        if output_known:
            reply.seconds = SECONDS_TO_FIRST_TOKEN + outputs / OUTPUT_TOKENS_PER_SECOND


def _sent_before(request: Request) -> int:
    """How many messages the last call sent too, unless its reply changed the prompt or tools."""
    for index in reversed(range(len(request.messages))):
        if (message := request.messages[index]).role == "assistant":
            routes = (request.routing.route_of(name) for name, _ in message.calls)
            return 0 if any(r and r.kind in ("transfer", "skill") for r in routes) else index
    return 0


def _size(message: Message) -> int:
    calls = (f'{{"name": "{name}", "arguments": {arguments}}}' for name, arguments in message.calls)
    return estimate_tokens(message.text + "".join(calls))

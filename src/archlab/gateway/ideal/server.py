"""The ideal model on loopback, behind both wire protocols, for tests and benchmarks."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import count

import orjson
from aiohttp import web

from archlab.evalsets import Case, EvalSet
from archlab.records import AttemptId, Json, Reply, Request, Routing, Slips

from ..wire import CHAT, RESPONSES, Wire
from .model import IdealModel


class IdealServer:
    """Override `respond` to plant a fault of the server, or `reply_to` for one of the model."""

    def __init__(
        self, evalset: EvalSet, model: IdealModel | None = None, delay_s: float = 0
    ) -> None:
        self.model = model or IdealModel(evalset, Slips(), seed=0)
        self.delay_s = delay_s
        self.assistant = assistant = evalset.assistant
        self.routing = Routing((domain.name for domain in assistant.domains), assistant.tools)
        self._numbers = count()
        self._turns: dict[str, list[tuple[Case, int]]] = {}
        for case in evalset.cases:
            for index, turn in enumerate(case.turns):
                self._turns.setdefault(_opening(turn.question), []).append((case, index))

    @asynccontextmanager
    async def serve(self, port: int = 0) -> AsyncIterator[str]:
        """Yields the base URL."""
        app = web.Application(client_max_size=2**28)
        self.add_routes(app)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.01)
        await runner.setup()
        try:
            await web.TCPSite(runner, "127.0.0.1", port, backlog=4096).start()
            yield f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
        finally:
            await runner.cleanup()

    def add_routes(self, app: web.Application) -> None:
        for wire in (CHAT, RESPONSES):
            app.router.add_post(f"/v1/{wire.PATH}", self._handle)

    async def respond(self, http: web.Request, wire: Wire, body: Json) -> web.StreamResponse:
        due = asyncio.get_running_loop().time() + self.delay_s
        reply, number = self.reply_to(wire.read_request(body)), next(self._numbers)
        for index, call in enumerate(reply.tool_calls):
            call.id = f"call_{number}_{index}"
        encoded = orjson.dumps(wire.write_reply(reply, body["model"], str(number)))
        await asyncio.sleep(due - asyncio.get_running_loop().time())
        return web.Response(body=encoded, content_type="application/json")

    def reply_to(self, request: Request) -> Reply:
        case, request.turn = self._turn_asked(request)
        request.attempt, request.routing = AttemptId("", case.id, 0), self.routing
        return self.model.reply_to(request)

    async def _handle(self, http: web.Request) -> web.StreamResponse:
        wire = RESPONSES if http.path.endswith(RESPONSES.PATH) else CHAT
        return await self.respond(http, wire, orjson.loads(await http.read()))

    def _turn_asked(self, request: Request) -> tuple[Case, int]:
        """The wire names no case, so it is told from the questions so far. Briefs quote theirs."""
        *before, last = (message.text for message in request.messages if message.role == "user")
        fitting = [
            (c, i) for c, i in self._turns[_opening(last)] if last.startswith(c.turns[i].question)
        ]
        same_past = (f for f in fitting if [t.question for t in f[0].turns[: f[1]]] == before)
        return next(same_past, fitting[0])


def _opening(text: str) -> str:
    return text.partition("\n\n")[0]

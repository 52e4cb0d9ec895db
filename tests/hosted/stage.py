"""The stand-in for the hosted service, with every frame checked against the openai SDK's types."""

import orjson
from openai.types.beta import BetaResponsesClientEvent, BetaResponsesServerEvent
from pydantic import TypeAdapter

from archlab.evalsets import load_evalset
from archlab.gateway.ideal.hosted_server import HostedServer, Session
from archlab.records import Usage

FROM_SERVER, FROM_CLIENT = (
    TypeAdapter(BetaResponsesServerEvent),
    TypeAdapter(BetaResponsesClientEvent),
)


class CheckedSocket:
    def __init__(self, socket, stage):
        self.socket, self.stage = socket, stage

    def __getattr__(self, name):
        return getattr(self.socket, name)

    async def send_str(self, text):
        self.stage.check(FROM_SERVER, text)
        await self.socket.send_str(text)

    async def receive(self):
        message = await self.socket.receive()
        if isinstance(message.data, str):
            self.stage.check(FROM_CLIENT, message.data)
            self.stage.received.append(orjson.loads(message.data))
        return message


class Scripted(Session):
    """Plays `script(session, body)` for each response, in place of the ideal model."""

    async def respond(self, body):
        self.body = body
        await (self.server.script(self, body) if self.server.script else super().respond(body))

    async def begin(self):
        self.response_id, self.output, self.usages = str(next(self.numbers)), [], [Usage(1000, 100)]
        await self.emit(
            "response.created", response=self._response(self.body) | {"status": "in_progress"}
        )

    async def end(self, kind="completed", **fields):
        await self.emit(
            f"response.{kind}", response=self._response(self.body) | {"status": kind, **fields}
        )

    async def call(self, agent="/root", name="track", arguments='{"code": "Z9"}', call_id="call_1"):
        await self.item("function_call", agent, name=name, arguments=arguments, call_id=call_id)

    async def say(self, text, agent="/root", phase="final_answer"):
        content = [{"type": "output_text", "text": text, "annotations": []}]
        await self.item(
            "message", agent, role="assistant", status="completed", phase=phase, content=content
        )


class Stage(HostedServer):
    def __init__(self, evalset, script=None):
        super().__init__(load_evalset(str(evalset)))
        self.script, self.received, self.headers, self.violations = script, [], [], []

    def session(self, socket, http):
        self.headers.append(http.headers)
        return Scripted(self, CheckedSocket(socket, self), "")

    def check(self, adapter, text):
        try:
            adapter.validate_json(text)
        except ValueError:
            self.violations.append(text)

    def events(self, kind):
        return [event for event in self.received if event["type"] == kind]

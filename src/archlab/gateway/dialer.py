"""Opening the openai SDK's WebSocket connection to the Responses API."""

from typing import Any
from urllib.parse import quote

from openai import AsyncOpenAI
from openai.resources.beta.responses.responses import AsyncResponsesConnection
from websockets.exceptions import InvalidHandshake, InvalidStatus

from archlab.records import AttemptId, NoReply

from .server import Server

BETA = {"OpenAI-Beta": "responses_multi_agent=v1"}


class Dialer:
    def __init__(self, server: Server, rehearsal: bool) -> None:
        self.server, self.rehearsal = server, rehearsal
        # The header carries the key, so that a rehearsal never picks one up from the environment.
        self._client = AsyncOpenAI(api_key="none", base_url=str(server.url))

    async def dial(self, attempt: AttemptId) -> AsyncResponsesConnection:
        headers = BETA | self.server.authorization
        if self.rehearsal:
            headers["Archlab-Case"] = quote(attempt.case)
        options: Any = {"max_size": None, "close_timeout": 2, "proxy": self.server.proxy}
        connect = self._client.beta.responses.connect
        try:
            return await connect(
                extra_headers=headers, websocket_connection_options=options
            ).enter()
        except InvalidStatus as refused:
            answer = refused.response
            raise self.server.refusal(
                answer.status_code, bytes(answer.body), answer.headers
            ) from None
        except (TimeoutError, InvalidHandshake) as error:
            raise NoReply(f"the socket did not open ({type(error).__name__})", "retry") from None
        except OSError as error:
            raise self.server.unreachable(error) from None

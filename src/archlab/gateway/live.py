"""The backend that talks to a real server."""

import time

import aiohttp
import orjson

from archlab.records import NoReply, Reply, Request

from .server import Server
from .wire import Wire


class LiveBackend:
    def __init__(self, session: aiohttp.ClientSession, wire: Wire, server: Server) -> None:
        self._session, self._wire, self._server = session, wire, server
        self._url = (server.url / wire.PATH).with_query(server.url.query)
        self._headers = {"Content-Type": "application/json", **server.authorization}

    async def send(self, request: Request) -> Reply:
        payload = orjson.dumps(request.body)
        began = time.perf_counter()
        try:
            # A redirect would take the conversation somewhere that the user did not name.
            async with self._session.post(
                self._url,
                data=payload,
                headers=self._headers,
                proxy=self._server.proxy,
                allow_redirects=False,
            ) as response:
                body = await response.read()
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            raise self._server.unreachable(error) from None
        except TimeoutError:
            raise NoReply("no reply in time", "retry", maybe_billed=True) from None
        except aiohttp.ClientError as error:
            raise NoReply(f"connection lost ({type(error).__name__})", "retry", True) from None
        seconds = time.perf_counter() - began
        if response.status != 200:
            raise self._server.refusal(response.status, body, response.headers)
        try:
            reply = self._wire.read_reply(orjson.loads(body))
        except (ValueError, LookupError, TypeError, AttributeError):
            said = self._server.complaint(body)
            raise NoReply(
                f"status 200, but the body is no reply: {said}", "give_up", True
            ) from None
        reply.seconds = seconds
        return reply


def open_session(timeout_s: float) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0),
        timeout=aiohttp.ClientTimeout(total=timeout_s, sock_connect=4),
        cookie_jar=aiohttp.DummyCookieJar(),
    )

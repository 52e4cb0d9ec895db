"""The backend that talks to a real server."""

import time
from typing import Any
from urllib.request import getproxies, proxy_bypass

import aiohttp
import orjson
from yarl import URL

from archlab.errors import redact
from archlab.records import NoReply, Reply, Request

from .retries import LONGEST_WAIT_S
from .wire import Wire

BILLING = ("insufficient_quota", "billing", "credit_balance", "spend_limit", "usage_limit_exceeded")
LOOPBACK = ("localhost", "127.0.0.1", "::1")


class LiveBackend:
    def __init__(
        self, session: aiohttp.ClientSession, wire: Wire, base_url: str, key: str | None
    ) -> None:
        base = URL(base_url)
        self._session, self._wire = session, wire
        self._url = (base / wire.PATH).with_query(base.query).with_user(None)
        self._address = str(base.with_user(None).with_query(None))
        self._headers = {"Content-Type": "application/json"}
        if base.user or base.password:
            basic = aiohttp.encode_basic_auth(base.user or "", base.password or "")
            self._headers["Authorization"] = basic
        elif key:
            self._headers["Authorization"] = f"Bearer {key}"
        self._secrets = [key or "", base.password or "", base.raw_password or ""]
        self._secrets += (value for value in base.query.values() if len(value) > 5)
        direct = base.host in LOOPBACK or proxy_bypass(base.host or "")
        self._proxy = None if direct else getproxies().get(base.scheme)

    async def send(self, request: Request) -> Reply:
        payload = orjson.dumps(request.body)
        began = time.perf_counter()
        try:
            # A redirect would take the conversation somewhere that the user did not name.
            async with self._session.post(
                self._url,
                data=payload,
                headers=self._headers,
                proxy=self._proxy,
                allow_redirects=False,
            ) as response:
                body = await response.read()
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            reason = f"Cannot reach {self._address} ({self._safe(str(error))})"
            raise NoReply(
                f"{reason}. Start the server, or check --base-url.", "reconnect"
            ) from None
        except TimeoutError:
            raise NoReply("no reply in time", "retry", maybe_billed=True) from None
        except aiohttp.ClientError as error:
            raise NoReply(f"connection lost ({type(error).__name__})", "retry", True) from None
        seconds = time.perf_counter() - began
        if response.status != 200:
            raise self._refusal(response, body)
        try:
            reply = self._wire.read_reply(orjson.loads(body))
        except (ValueError, LookupError, TypeError, AttributeError):
            said = self._safe(_error_in(body)[0])
            raise NoReply(
                f"status 200, but the body is no reply: {said}", "give_up", True
            ) from None
        reply.seconds = seconds
        return reply

    def _refusal(self, response: aiohttp.ClientResponse, body: bytes) -> NoReply:
        status, (message, codes) = response.status, _error_in(body)
        said = f"{self._address} answered {status}: {self._safe(message).rstrip('.')}"
        if status == 402 or any(word in codes for word in BILLING):
            return NoReply(f"{said}. Check the account's balance and limits.", "stop")
        if status in (401, 403, 407):
            return NoReply(f"{said}. Check the key.", "stop")
        if status in (404, 405) or status < 400 or "model_not_found" in codes:
            return NoReply(f"{said}. Check the model's name and --base-url.", "stop")
        if status in (408, 409, 429) or status >= 500:
            wait = _retry_after(response)
            if wait and wait > LONGEST_WAIT_S:
                return NoReply(f"{said}. It asks for a wait of {wait:.0f} s.", "stop")
            return NoReply(said, "slow_down" if status == 429 else "retry", retry_after_s=wait)
        if "array_above_max_length" in codes and "tools" in codes:
            return NoReply(f"over the provider's limit on tools per request: {said}", "give_up")
        return NoReply(said, "give_up")

    def _safe(self, text: str) -> str:
        return " ".join(redact(text, self._secrets).split())[:300]


def open_session(timeout_s: float) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0),
        timeout=aiohttp.ClientTimeout(total=timeout_s, sock_connect=4),
        cookie_jar=aiohttp.DummyCookieJar(),
    )


def _error_in(body: bytes) -> tuple[str, str]:
    """An error body's message, and its type, code and parameter as one string."""
    try:
        error: Any = orjson.loads(body)["error"]
        return str(error["message"]), " ".join(str(error.get(k)) for k in ("type", "code", "param"))
    except (ValueError, LookupError, TypeError):
        return body.decode(errors="replace"), ""


def _retry_after(response: aiohttp.ClientResponse) -> float | None:
    try:
        if "retry-after-ms" in response.headers:
            return float(response.headers["retry-after-ms"]) / 1000
        return float(response.headers["retry-after"])
    except (KeyError, ValueError):
        return None

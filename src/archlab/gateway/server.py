"""A provider's address and credentials, and what each of its refusals calls for."""

from base64 import b64encode
from collections.abc import Mapping
from typing import Any
from urllib.request import getproxies, proxy_bypass

import orjson
from yarl import URL

from archlab.errors import redact
from archlab.records import NoReply

LONGEST_WAIT_S = 120
BILLING = ("insufficient_quota", "billing", "credit_balance", "spend_limit", "usage_limit_exceeded")
LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Server:
    def __init__(self, base_url: str, key: str | None) -> None:
        given = URL(base_url)
        self.url = given.with_user(None)
        self._shown = str(self.url.with_query(None))
        basic = b64encode(f"{given.user or ''}:{given.password or ''}".encode()).decode()
        header = f"Basic {basic}" if given.user or given.password else key and f"Bearer {key}"
        self.authorization = {"Authorization": header} if header else {}
        self._secrets = [key or "", given.password or "", given.raw_password or ""]
        self._secrets += (value for value in given.query.values() if len(value) > 5)
        direct = given.host in LOOPBACK or proxy_bypass(given.host or "")
        self.proxy = None if direct else getproxies().get(given.scheme)

    def unreachable(self, error: Exception) -> NoReply:
        reason = f"Cannot reach {self._shown} ({self.redacted(str(error))})"
        return NoReply(f"{reason}. Start the server, or check --base-url.", "reconnect")

    def refusal(self, status: int, body: bytes, headers: Mapping[str, str]) -> NoReply:
        said = f"{self._shown} answered {status}: {self.complaint(body).rstrip('.')}"
        codes = _error_in(body)[1]
        if status == 402 or any(word in codes for word in BILLING):
            return NoReply(f"{said}. Check the account's balance and limits.", "stop")
        if status in (401, 403, 407) or "invalid_api_key" in codes:
            return NoReply(f"{said}. Check the key.", "stop")
        if status in (404, 405) or status < 400 or "model_not_found" in codes:
            return NoReply(f"{said}. Check the model's name and --base-url.", "stop")
        if status in (408, 409, 429) or status >= 500:
            wait = _retry_after(headers)
            if wait and wait > LONGEST_WAIT_S:
                return NoReply(f"{said}. It asks for a wait of {wait:.0f} s.", "stop")
            return NoReply(said, "slow_down" if status == 429 else "retry", retry_after_s=wait)
        if "array_above_max_length" in codes and "tools" in codes:
            return NoReply(f"over the provider's limit on tools per request: {said}", "give_up")
        return NoReply(said, "give_up")

    def complaint(self, body: bytes) -> str:
        return " ".join(self.redacted(_error_in(body)[0]).split())[:300]

    def redacted(self, text: str) -> str:
        return redact(text, self._secrets)


def _error_in(body: bytes) -> tuple[str, str]:
    """An error body's message, and its type, code and parameter as one string."""
    try:
        error: Any = orjson.loads(body)["error"]
        return str(error["message"]), " ".join(str(error.get(k)) for k in ("type", "code", "param"))
    except (ValueError, LookupError, TypeError):
        return body.decode(errors="replace"), ""


def _retry_after(headers: Mapping[str, str]) -> float | None:
    try:
        if "retry-after-ms" in headers:
            return float(headers["retry-after-ms"]) / 1000
        return float(headers["retry-after"])
    except (KeyError, ValueError):
        return None

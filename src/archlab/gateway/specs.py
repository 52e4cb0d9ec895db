"""What a `--model` spec means: its protocol, address, key and price."""

import os
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from dotenv import dotenv_values

from archlab.errors import InputError, unknown
from archlab.records import IDEAL_PRICED_AS, Price

from .wire import CHAT, RESPONSES, Wire

HIDDEN = "***"
FORMS = ("ideal", "openai:NAME", "ollama:NAME", "chat:NAME", "replay:RUN")


@dataclass(frozen=True)
class Spec:
    kind: str
    name: str

    @classmethod
    def parse(cls, text: str) -> "Spec":
        kind, _, name = text.strip().partition(":")
        if kind.lower() == "ideal":
            return cls("ideal", name or IDEAL_PRICED_AS)
        if not name or kind.lower() not in (form.partition(":")[0] for form in FORMS):
            raise unknown("model", text, FORMS)
        return cls(kind.lower(), name)

    def __str__(self) -> str:
        return "ideal" if self == Spec("ideal", IDEAL_PRICED_AS) else f"{self.kind}:{self.name}"

    @property
    def wire(self) -> Wire:
        return RESPONSES if self.kind == "openai" else CHAT

    def address(self, given: str | None) -> str:
        usual = {
            "openai": _setting("OPENAI_BASE_URL") or "https://api.openai.com/v1",
            "ollama": "http://127.0.0.1:11434/v1",
        }
        if not (url := given or usual.get(self.kind)):
            raise InputError(
                f"chat:{self.name} needs --base-url, such as http://127.0.0.1:8000/v1."
            )
        try:
            parts = urlsplit(url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise InputError(
                "--base-url is not a web address. Write it as http://127.0.0.1:8000/v1."
            )
        path = parts.path.rstrip("/").removesuffix(f"/{self.wire.PATH}")
        return parts._replace(path=path or ("/v1" if self.kind == "ollama" else "")).geturl()

    def key(self) -> str | None:
        """Each kind has a variable of its own, so that no key goes to another vendor's server."""
        if self.kind != "openai":
            return _setting("ARCHLAB_API_KEY") if self.kind == "chat" else None
        if key := _setting("OPENAI_API_KEY"):
            return key
        raise InputError(
            f"openai:{self.name} needs OPENAI_API_KEY, in the environment or in .env. "
            "These need no key: ideal, ollama:NAME, chat:NAME, replay:RUN."
        )

    def listed_price(self) -> Price | None:
        if self.kind == "ollama":
            return None
        from genai_prices import Usage, calc_price

        try:
            rates = calc_price(Usage(), self.name).model_price
        except LookupError:
            return None
        return _frozen(rates)


def without_secrets(url: str) -> str:
    """The address as a run stores it, with `HIDDEN` for a password or a query."""
    parts = urlsplit(url)
    user, at, host = parts.netloc.rpartition("@")
    netloc = f"{user and HIDDEN}{at}{host}"
    return parts._replace(netloc=netloc, query=parts.query and HIDDEN, fragment="").geturl()


def _setting(name: str) -> str | None:
    return (os.environ.get(name) or dotenv_values(".env").get(name) or "").strip() or None


def _frozen(rates: Any) -> Price | None:
    """genai-prices' rates as plain numbers, which a run can store and apply quickly."""
    names = {
        "input": "input",
        "output": "output",
        "cached": "cache_read",
        "cache_write": "cache_write",
    }
    listed = {ours: getattr(rates, f"{theirs}_mtok", None) for ours, theirs in names.items()}
    if listed["input"] is None or listed["output"] is None:
        return None

    def at(tokens: int) -> dict[str, Any]:
        return {name: _rate(rate, tokens) for name, rate in listed.items() if rate is not None}

    starts = {tier.start for rate in listed.values() for tier in getattr(rate, "tiers", ())}
    return Price(**at(0), above={start: Price(**at(start + 1)) for start in sorted(starts)})


def _rate(rate: Any, tokens: int) -> float:
    passed = [tier.price for tier in getattr(rate, "tiers", ()) if tokens > tier.start]
    return float(passed[-1] if passed else getattr(rate, "base", rate))

"""The two wire protocols. Frameworks write the requests; these modules read them."""

from collections.abc import Mapping
from typing import Protocol

from archlab.records import Json, ModelSettings, Reply, Request

from . import chat, responses


class Wire(Protocol):
    PATH: str

    def read_request(self, body: Json) -> Request: ...

    def plain_request(self, model: str, system: str, user: str) -> Json:
        """One question with no tools, for the judge."""

    def apply_settings(self, body: Json, settings: ModelSettings) -> None: ...

    def limit_output(self, body: Json, tokens: int) -> None: ...

    def restore(self, body: Json, names: Mapping[str, str], errors: Mapping[str, str]) -> None:
        """By call id, put in the tool's real name and our error text."""

    def read_reply(self, body: Json) -> Reply:
        """Raises LookupError, TypeError or the like if the body is no reply."""

    def write_reply(self, reply: Reply, model: str, reply_id: str) -> Json: ...


CHAT: Wire = chat
RESPONSES: Wire = responses

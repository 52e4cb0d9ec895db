"""What the gateway knows about the attempt that a call belongs to."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack
from contextvars import ContextVar
from typing import Any

from archlab.errors import InputError
from archlab.evalsets import Case, Turn
from archlab.records import AttemptId, Content, Frame, Message, Record, Status, Team, digest

from .timeline import Timeline

Sink = Callable[[Record | Content | Frame], None]


class AttemptEnded(Exception):
    """Unwinds the build when its attempt cannot go on."""


class AttemptState:
    def __init__(self, attempt_id: AttemptId, case: Case, sink: Sink) -> None:
        self.id, self.case, self.sink = attempt_id, case, sink
        self.loop = asyncio.get_running_loop()
        self.status: Status = "ok"
        self.reason: str | None = None
        # Kept, not only raised, because a framework may swallow the exception.
        self.halt: Exception | None = None
        self.requests = 0
        # The build calls models from threads, so its branches start at no fixed moment.
        self.uses_threads = False
        self.spent_usd = 0.0
        self.in_flight: set[asyncio.Task[Any]] = set()
        self.assumed: set[str] = set()
        self.wire_ids: set[str] = set()
        # By call id: the name that the model used, where the framework was given another, and
        # the error that the model gets back, where the call was rejected.
        self.real_names: dict[str, str] = {}
        self.errors: dict[str, str] = {}
        # The newest history that starts with each message, and the call that had it.
        self._histories: dict[Message, tuple[int, list[Message]]] = {}
        # Hosted builds: the provider's team in each turn, and what to close when the attempt ends.
        self.teams: list[Team] = []
        self.resources = AsyncExitStack()
        self.begin_turn(0)

    def begin_turn(self, index: int) -> None:
        self.turn_index = index
        self.calls_this_turn = 0
        self.timeline = Timeline()
        self.declared_used: set[int] = set()

    @property
    def turn(self) -> Turn:
        return self.case.turns[self.turn_index]

    def note(self, status: Status, reason: str) -> None:
        """The first cause sets the status."""
        if self.status == "ok":
            self.status, self.reason = status, reason

    def end(self, status: Status, reason: str) -> Exception:
        self.note(status, reason)
        return self.stop(AttemptEnded(reason))

    def stop(self, error: Exception) -> Exception:
        self.halt = self.halt or error
        return self.halt

    def keep(self, value: Any, known_hash: str | None = None) -> str:
        content = Content(known_hash or digest(value), value)
        self.sink(content)
        return content.hash

    def keep_history(self, seq: int, messages: list[Message]) -> tuple[int | None, int, list[str]]:
        """Store what an earlier call did not have. Gives that call, shared count, new hashes."""
        if not messages:
            return None, 0, []
        base, earlier = self._histories.get(messages[0], (None, []))
        self._histories[messages[0]] = seq, messages
        differing = (
            i for i, (old, new) in enumerate(zip(earlier, messages, strict=False)) if old != new
        )
        kept = next(differing, min(len(earlier), len(messages)))
        return base, kept, [self.keep(message) for message in messages[kept:]]


CURRENT: ContextVar[AttemptState] = ContextVar("archlab_attempt")


def current() -> AttemptState:
    if attempt := CURRENT.get(None):
        return attempt
    raise InputError(
        "The build used a model or a tool outside a turn, or on a thread without the turn's "
        "context. Call them only while answering, and start threads with asyncio.to_thread."
    )


def refuse_build(message: str) -> Exception:
    """The error that stops the run for a fault in a build, whenever that is found."""
    attempt = CURRENT.get(None)
    if attempt is None:
        return InputError(message)
    attempt.halt = InputError(f"{attempt.id.arm}: {message}")
    return attempt.halt

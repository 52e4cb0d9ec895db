"""What a coordinator and a worker tell each other, besides records."""

from dataclasses import dataclass
from typing import Any

from archlab.evalsets import Case
from archlab.gateway.budget import Reservation
from archlab.records import AttemptId, Usage


@dataclass(frozen=True)
class Job:
    attempt: AttemptId
    case: Case


@dataclass(frozen=True)
class Finished:
    """`outcome` is what the attempt spent, or why the run has to stop."""

    attempt: AttemptId
    outcome: float | Exception


@dataclass(frozen=True)
class Reserve:
    number: int
    arguments: tuple[Any, ...]


@dataclass(frozen=True)
class Granted:
    number: int
    outcome: Reservation | Exception


@dataclass(frozen=True)
class Release:
    reservation: Reservation
    spent_usd: float


@dataclass(frozen=True)
class Learn:
    usage: Usage
    cost_usd: float


@dataclass(frozen=True)
class Stop:
    """Send no more requests."""

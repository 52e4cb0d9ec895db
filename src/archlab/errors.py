"""The errors that users meet, and the helpers that word them."""

import os
import re
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

MOST_CHOICES_SHOWN = 20
SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
SECRET_SHAPE = re.compile(
    r"(?<=://)[^/\s]+(?=@)|\bsk-[\w*-]{4,}|(?:(?<=Bearer )|(?<=Basic ))[\w.+/=-]{8,}"
    r"|(?:(?<=key=)|(?<=token=)|(?<=password=))[^&\s'\"]+"
)


class InputError(Exception):
    """Something that the user gave is wrong. The message names the cause and the fix."""


class RunStopped(Exception):
    """The run ended early, and `archlab resume` can finish it."""

    def __init__(self, reason: str, run: Path | None = None) -> None:
        super().__init__(reason)
        # The run's folder, once there is one.
        self.run = run


class BudgetReached(RunStopped):
    """The run goes on only with a higher budget."""


def unknown(kind: str, name: str, choices: Iterable[str], otherwise: str = "") -> InputError:
    """The error for a mistyped name, with the nearest match and the choices."""
    names = list(choices)
    guess = "".join(f" Did you mean {near!r}?" for near in get_close_matches(name, names, n=1))
    listed = ", ".join(names[:MOST_CHOICES_SHOWN]) or "(none)"
    more = ", ..." if len(names) > MOST_CHOICES_SHOWN else ""
    other = f", or {otherwise}" if otherwise else ""
    return InputError(f"Unknown {kind} {name!r}.{guess} Choose from: {listed}{more}{other}.")


def redact(text: str, secrets: Iterable[str] = ()) -> str:
    """Someone else's error text, without the keys and passwords that it may quote."""
    from_environment = (v for k, v in os.environ.items() if SECRET_NAME.search(k) and len(v) >= 8)
    for secret in sorted({*secrets, *from_environment} - {""}, key=len, reverse=True):
        text = text.replace(secret, "[hidden]")
    return SECRET_SHAPE.sub("[hidden]", text)


def describe(error: BaseException) -> str:
    """One safe line about an exception from a user's code or a framework."""
    return " ".join(redact(f"{type(error).__name__}: {error}").split())[:500]

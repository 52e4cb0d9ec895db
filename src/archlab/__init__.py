"""Find out, with evidence, whether to split an assistant into several agents, and how."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import InputError, RunStopped

if TYPE_CHECKING:
    from .api import Run, compare, diff, gate, load, regrade, resume, study, sweep

__all__ = [
    "InputError",
    "Run",
    "RunStopped",
    "compare",
    "diff",
    "gate",
    "load",
    "regrade",
    "resume",
    "study",
    "sweep",
]


def __getattr__(name: str) -> Any:
    """Imports on first use, which keeps `archlab --help` quick."""
    if name in __all__:
        return getattr(import_module("archlab.api"), name)
    raise AttributeError(f"module 'archlab' has no attribute {name!r}")

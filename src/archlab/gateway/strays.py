"""Catching a user's build that reaches a model or a tool without going through the lab."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.tracers.context import register_configure_hook

from .attempt import refuse_build

BYPASS = "a model call bypasses the lab. Take every model from lab.chat_model or lab.sdk_model."


class _Watcher(BaseCallbackHandler):
    raise_error = run_inline = True

    def on_chat_model_start(self, serialized: Any, messages: Any, **details: Any) -> None:
        if "archlab" not in (details.get("tags") or ()):
            raise refuse_build(BYPASS)


_WATCHER: ContextVar[_Watcher | None] = ContextVar("archlab_watcher", default=None)
register_configure_hook(_WATCHER, inheritable=True)


@contextmanager
def watch_for_strays(tracing: bool) -> Iterator[None]:
    token = _WATCHER.set(_Watcher())
    with ExitStack() as stack:
        stack.callback(_WATCHER.reset, token)
        if "agents" in sys.modules and not tracing:
            # Runs that the build starts itself join this trace, and so upload nothing.
            stack.enter_context(sys.modules["agents"].trace("archlab", disabled=True))
        yield

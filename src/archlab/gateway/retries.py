"""When to try again, and how many requests to keep in flight while a server struggles."""

import asyncio
import math
import random

from archlab.records import NoReply

FAILURES_IN_A_ROW_THAT_STOP = 20


class Throttle:
    """Halves the requests in flight after trouble, and wins them back one by one."""

    def __init__(self) -> None:
        self.failures_in_a_row = 0
        self._window = math.inf
        self._active = 0
        self._freed = asyncio.Event()

    async def __aenter__(self) -> None:
        while self._active + 1 > self._window:
            self._freed.clear()
            await self._freed.wait()
        self._active += 1

    async def __aexit__(self, _: object, error: BaseException | None, __: object) -> None:
        if error is None:
            self.failures_in_a_row = 0
            self._window += 1 / self._window
        elif isinstance(error, NoReply) and error.action in ("retry", "slow_down"):
            self._window = max(1, min(self._window, self._active / 2))
        self._active -= 1
        self._freed.set()


def wait_before_retry(failure: NoReply, tries: int, retries: int) -> float | None:
    """Seconds to wait after the given number of tries, or None if that was the last."""
    # A rate limit passes by itself, so it gets more patience than a fault does.
    allowed = {"retry": retries, "slow_down": 2 * retries, "reconnect": min(retries, 3)}
    if tries > allowed.get(failure.action, 0):
        return None
    backoff = min(0.125 * 2.0**tries, 16) * random.uniform(0.75, 1.25)
    return backoff if failure.retry_after_s is None else max(failure.retry_after_s, backoff / 4)

"""Starting an attempt only when the event loop has time for it."""

import asyncio
import time

QUIET_PASS_S = 0.0002


async def quiet_pass() -> None:
    """A reply that waits in a busy event loop would be timed as the server's slowness."""
    while True:
        began = time.thread_time()
        await asyncio.sleep(0)
        if time.thread_time() - began < QUIET_PASS_S:
            return

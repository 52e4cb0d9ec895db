"""Connecting to an MCP server as its entry describes it."""

import os
import re
import sys
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import TextIO

import anyio
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from archlab.errors import InputError, describe, redact

from ...spec import ServerEntry

START_TIMEOUT_S = 60
SHORTEST_SECRET = 6
VARIABLE = re.compile(r"\$\{(\w+)\}")


@asynccontextmanager
async def connect(entry: ServerEntry, folder: Path) -> AsyncIterator[Client]:
    # A notebook's stderr is no real file, and a server's chatter would garble the progress bar.
    with TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
        try:
            with anyio.fail_after(START_TIMEOUT_S) as deadline:
                async with AsyncExitStack() as stack:
                    client = await _client(entry, folder, log, stack)
                    deadline.deadline = float("inf")
                    yield client
        except InputError:
            raise
        except Exception as error:
            raise _failure(entry, error, log) from None


def without_secrets(text: str, entry: ServerEntry) -> str:
    values = (os.environ.get(name, "") for name in VARIABLE.findall(entry.model_dump_json()))
    return redact(text, [value for value in values if len(value) >= SHORTEST_SECRET])


async def _client(entry: ServerEntry, folder: Path, log: TextIO, stack: AsyncExitStack) -> Client:
    if entry.url is None:
        return await stack.enter_async_context(Client(stdio_client(_program(entry, folder), log)))
    from httpx2 import AsyncClient

    # The tool layer times each call.
    http = AsyncClient(headers=_expand_values(entry.headers.items()), timeout=None)
    await stack.enter_async_context(http)
    url = _expand(entry.url)
    transport = streamable_http_client(url, http_client=http, keep_open_on_network_error=True)
    return await stack.enter_async_context(Client(transport))


def _program(entry: ServerEntry, folder: Path) -> StdioServerParameters:
    command = _expand(entry.command or "")
    return StdioServerParameters(
        command=sys.executable if command in ("python", "python3") else command,
        args=[_expand(argument) for argument in entry.args],
        env=_expand_values(entry.env.items()),
        cwd=folder / _expand(entry.cwd),
    )


def _expand(text: str) -> str:
    for name in VARIABLE.findall(text):
        if name not in os.environ:
            raise InputError(f"The MCP server needs ${{{name}}}. Set it in the environment.")
    return VARIABLE.sub(lambda found: os.environ[found[1]], text)


def _expand_values(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    return {key: _expand(value) for key, value in pairs}


def _failure(entry: ServerEntry, error: BaseException, log: TextIO) -> InputError:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    log.seek(0)
    last_line = without_secrets(log.read(), entry).strip().rpartition("\n")[2][:300]
    said = f" It said: {last_line.rstrip('.')}." if last_line else ""
    silent = isinstance(error, TimeoutError)
    cause = f"no answer in {START_TIMEOUT_S} seconds" if silent else describe(error).rstrip(".")
    server = entry.url or " ".join([entry.command or "", *entry.args])
    fix = "Check the address and headers" if entry.url else "Check that this command starts it"
    problem = without_secrets(f"The MCP server `{server}` failed: {cause}.", entry)
    return InputError(f"{problem}{said} {fix}.")

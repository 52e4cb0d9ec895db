"""The tools of an MCP server."""

import asyncio
import time
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from mcp import Client
from mcp.types import CallToolResult, ContentBlock, Tool

from archlab.records import Json

from ...spec import MOST_TOOLS, ServerEntry
from ..code import ToolCode, ToolFailed
from .mcp_transport import START_TIMEOUT_S, connect, without_secrets


class McpServer:
    def __init__(self, entry: ServerEntry, folder: Path) -> None:
        self._entry, self._folder = entry, folder
        self._sessions: list[tuple[asyncio.AbstractEventLoop, Client]] = []

    @cached_property
    def tools(self) -> list[ToolCode]:
        """Listed on another thread, since this one may be running a notebook's event loop."""
        with ThreadPoolExecutor(1) as thread:
            listed = thread.submit(asyncio.run, self._list()).result()
        return [
            ToolCode(t.name, t.description or "", t.input_schema, partial(self._call, t.name))
            for t in listed
        ]

    @asynccontextmanager
    async def open(self) -> AsyncIterator[None]:
        """Keep one session up for the calls on this loop."""
        async with self._session() as client:
            self._sessions.append(session := (asyncio.get_running_loop(), client))
            try:
                yield
            finally:
                self._sessions = [other for other in self._sessions if other is not session]

    @asynccontextmanager
    async def _session(self) -> AsyncIterator[Client]:
        """Held by a task of its own, or its task groups would wrap and cancel the caller's work."""
        ready: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        finished = asyncio.Event()
        holder: asyncio.Future[Any] = asyncio.create_task(self._hold(ready, finished))
        try:
            await asyncio.wait([ready, holder], return_when=asyncio.FIRST_COMPLETED)
            if not ready.done():
                holder.result()
            yield ready.result()
        finally:
            finished.set()
            if not ready.done():
                holder.cancel()
            await asyncio.gather(holder, return_exceptions=True)

    async def _hold(self, ready: asyncio.Future[Client], finished: asyncio.Event) -> None:
        async with connect(self._entry, self._folder) as client:
            ready.set_result(client)
            await finished.wait()

    async def _list(self) -> list[Tool]:
        async with connect(self._entry, self._folder) as client, asyncio.timeout(START_TIMEOUT_S):
            page = await client.list_tools()
            tools = list(page.tools)
            while page.next_cursor and page.tools and len(tools) <= MOST_TOOLS:
                page = await client.list_tools(cursor=page.next_cursor)
                tools += page.tools
            return tools

    async def _call(self, name: str, arguments: Json, context: Json) -> tuple[Any, float]:
        loop = asyncio.get_running_loop()
        client = next((client for owner, client in self._sessions if owner is loop), None)
        if client is not None:
            return await self._timed(client, name, arguments)
        async with self._session() as client:
            return await self._timed(client, name, arguments)

    async def _timed(self, client: Client, name: str, arguments: Json) -> tuple[Any, float]:
        began = time.perf_counter()
        reply = await client.call_tool(name, arguments)
        if reply.is_error:
            raise ToolFailed(without_secrets(str(_result(reply)), self._entry))
        return _result(reply), time.perf_counter() - began


def _result(reply: CallToolResult) -> Any:
    if not reply.content and reply.structured_content is not None:
        return reply.structured_content
    return "\n".join(map(_text, reply.content))


def _text(block: ContentBlock) -> str:
    """Images and audio stand as their kind: the lab compares text."""
    return str(getattr(getattr(block, "resource", block), "text", f"[{block.type}]"))

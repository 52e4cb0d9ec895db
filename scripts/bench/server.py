"""A loopback model that calls one tool and then answers, each after a fixed delay."""

import asyncio
import sys
from itertools import count

import orjson
import uvloop
from aiohttp import web
from workload import ANSWER, MODEL

from archlab.gateway.wire import CHAT, RESPONSES
from archlab.records import Reply, ToolCall, Usage

NUMBERS = count()


async def respond(request: web.Request) -> web.Response:
    loop = asyncio.get_running_loop()
    due = loop.time() + float(request.match_info["delay_ms"]) / 1000
    number, body = next(NUMBERS), await request.read()
    lookup = [ToolCall(f"call_{number}", "look_up_0", '{"query": "order"}')]
    reply = Reply(ANSWER) if b"left the depot" in body else Reply("", lookup)
    reply.usage = Usage(len(body) // 4, 20)
    wire = RESPONSES if request.path.endswith(RESPONSES.PATH) else CHAT
    encoded = orjson.dumps(wire.write_reply(reply, MODEL, str(number)))
    await asyncio.sleep(due - loop.time())
    return web.Response(body=encoded, content_type="application/json")


if __name__ == "__main__":
    app = web.Application()
    app.router.add_post("/{delay_ms}/{path:.*}", respond)
    port = int(sys.argv[1])
    web.run_app(
        app,
        host="127.0.0.1",
        port=port,
        backlog=4096,
        access_log=None,
        loop=uvloop.new_event_loop(),
    )

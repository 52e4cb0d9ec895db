import asyncio
import json
import os
import socket
import threading
from pathlib import Path

import pytest
import uvicorn
from mcp.server import MCPServer
from starlette.responses import Response

from archlab.errors import InputError, RunStopped
from archlab.evalsets import EvalSet, load_evalset
from archlab.evalsets.tools.code import ToolFailed

SERVER = '''
import asyncio, os
from mcp.server import MCPServer
from mcp.types import ToolAnnotations

server = MCPServer("shop")
everyone = asyncio.Barrier(3)

@server.tool(annotations=ToolAnnotations(read_only_hint=True))
async def meet(name: str) -> str:
    """Wait for two more callers."""
    await everyone.wait()
    return f"{os.getpid()} {os.environ['SHOP']} {name}"

@server.tool()
def refund() -> str:
    raise ValueError("refused")

@server.tool()
def crash() -> str:
    os._exit(1)

server.run()
'''
STDIO = {"command": "python", "args": ["server.py"], "env": {"SHOP": "${SHOP_PASS}"}}


def load(folder: Path, *tools: dict, server: str = SERVER) -> EvalSet:
    (folder / "evalset.yaml").write_text(json.dumps({"domains": {"a": {"tools": tools}}}))
    (folder / "cases.jsonl").write_text('{"question": "Hi"}')
    (folder / "server.py").write_text(server)
    return load_evalset(str(folder))


@pytest.fixture(scope="module", autouse=True)
def environment():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SHOP_PASS", "open-sesame")
        yield


@pytest.fixture(scope="module")
def shop(tmp_path_factory, environment):
    async def as_in_a_notebook():
        reads = {"mcp": STDIO, "only": ["meet", "crash"], "writes": False}
        writes = {"mcp": STDIO, "only": ["refund"], "writes": True}
        return load(tmp_path_factory.mktemp("shop"), reads, writes)

    return asyncio.run(as_in_a_notebook())


def test_reads_and_writes_of_one_server_are_marked_apart(shop):
    tools = shop.assistant.tools
    assert {n: t.writes for n, t in tools.items()} == {
        "meet": False,
        "crash": False,
        "refund": True,
    }
    assert tools["meet"].description == "Wait for two more callers."
    assert tools["meet"].parameters["required"] == ["name"]
    assert "server.py" in shop.files
    assert "open-sesame" not in repr(shop)


def test_concurrent_calls_share_one_session_which_ends_with_the_block(shop):
    async def attempts():
        async with asyncio.timeout(60), shop.open():
            with pytest.raises(ToolFailed, match="refund"):
                await shop.code["refund"].run({}, {})
            return await asyncio.gather(*(shop.code["meet"].run({"name": n}, {}) for n in "abc"))

    results = [text.split() for text, _ in asyncio.run(attempts())]
    assert [words[1:] for words in results] == [["open-sesame", name] for name in "abc"]
    with pytest.raises(ProcessLookupError):
        os.kill(int(results[0][0]), 0)


def test_a_crash_fails_the_call_and_leaves_the_callers_own_errors_alone(shop):
    async def attempts():
        async with asyncio.timeout(60), shop.open():
            with pytest.raises(Exception, match="closed"):
                await shop.code["crash"].run({}, {})
            raise RunStopped("budget")

    with pytest.raises(RunStopped):
        asyncio.run(attempts())


def test_a_servers_own_hint_is_no_mark(tmp_path):
    with pytest.raises(InputError, match="say whether this MCP server writes"):
        load(tmp_path, {"mcp": STDIO, "only": ["meet"]})


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        (STDIO, r"It said: bad login \[hidden\]"),
        ({"command": "./no-such-program"}, "Check that this command starts it"),
        ({"command": "python", "args": ["${SHOP_UNSET}"]}, r"needs \$\{SHOP_UNSET\}"),
    ],
)
def test_a_server_that_does_not_start_is_bad_input(tmp_path, entry, words):
    server = "import os, sys; sys.exit('bad login ' + os.environ['SHOP'])"
    with pytest.raises(InputError, match=words):
        load(tmp_path, {"mcp": entry, "writes": False}, server=server)


@pytest.fixture(scope="module")
def url():
    server = MCPServer("web")
    server.add_tool(lambda text: text.upper(), name="shout")
    app = server.streamable_http_app()

    async def guarded(scope, receive, send):
        allowed = scope["type"] != "http" or (b"x-pass", b"open-sesame") in scope["headers"]
        await (app if allowed else Response(status_code=401))(scope, receive, send)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        web = uvicorn.Server(uvicorn.Config(guarded, log_config=None))
        thread = threading.Thread(target=web.run, args=([listener],), daemon=True)
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        web.should_exit = True
        thread.join()


def test_a_server_on_http_gets_its_headers_and_works_without_open(tmp_path, url):
    entry = {"mcp": {"url": url, "headers": {"x-pass": "${SHOP_PASS}"}}, "writes": False}
    run = load(tmp_path, entry).code["shout"].run
    assert asyncio.run(run({"text": "hi"}, {}))[0] == "HI"
    with pytest.raises(InputError, match="Did you mean 'shout'"):
        load(tmp_path, entry | {"only": ["shoot"]})
    with pytest.raises(InputError, match="Check the address and headers"):
        load(tmp_path, entry | {"mcp": {"url": url}})

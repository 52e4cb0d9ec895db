import asyncio
import calendar
import json
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from archlab.errors import InputError
from archlab.evalsets import EvalSet, import_object, load_evalset
from archlab.evalsets.checkup.check import check
from archlab.evalsets.tools.code import ToolFailed


def load(folder: Path, files: dict[str, str], *references: str) -> EvalSet:
    spec = {"writes": False, "domains": {"a": {"tools": references or ["tools.py:TOOLS"]}}}
    usual = {"evalset.yaml": json.dumps(spec), "cases.jsonl": '{"question": "Hi"}'}
    for name, content in (usual | files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(dedent(content), encoding="utf-8")
    return load_evalset(str(folder))


def call(evalset: EvalSet, name: str, context: dict | None = None, **arguments):
    async def attempt():
        async with evalset.open():
            return await evalset.code[name].run(arguments, context or {})

    result, seconds = asyncio.run(attempt())
    assert seconds >= 0
    return result


PLAIN = '''
from __future__ import annotations
import datetime, enum, functools, sys
from pydantic import BaseModel

class Size(enum.Enum):
    BIG = "big"

class Guest(BaseModel):
    title: str

def book(guest: Guest, day: datetime.date, size: Size = Size.BIG) -> OnlyForTypeCheckers:
    """Book a room.
    Args:
        guest: Who stays.
        day (date): The first
            night.
    """
    return guest.title, day.year, size.name

async def bare(a, /, b=2):
    return a + b

@functools.cache
def cached(n: int):
    return n

def query(db, text: str):
    """Run a query."""
    return db + text

class Shop:
    def price(self, n: int):
        return n * 2

    async def __call__(self, n: int):
        return n * 3

def leave():
    sys.exit(1)

shop = Shop()
TOOLS = [book, bare, cached, functools.partial(query, db="x"), shop, leave]
'''


def test_a_function_gets_the_types_that_it_asks_for(tmp_path):
    evalset = load(tmp_path, {"tools.py": PLAIN})
    result = call(evalset, "book", guest={"title": "Dr"}, day="2031-02-03", size="big")
    assert result == ("Dr", 2031, "BIG")
    tool = evalset.assistant.tools["book"]
    assert tool.description == "Book a room."
    assert tool.parameters["required"] == ["guest", "day"]
    assert tool.parameters["properties"]["day"]["description"] == "The first night."
    assert tool.parameters["$defs"]["Guest"]["properties"] == {"title": {"type": "string"}}


def test_every_kind_of_callable_runs(tmp_path):
    evalset = load(tmp_path, {"tools.py": PLAIN}, "tools.py:TOOLS", "tools.py:shop.price")
    assert call(evalset, "bare", a=1) == 3
    assert call(evalset, "query", text="y") == "xy"
    assert list(evalset.assistant.tools["query"].parameters["properties"]) == ["text"]
    assert [call(evalset, name, n=1) for name in ("cached", "price", "Shop")] == [1, 2, 3]
    with pytest.raises(ToolFailed, match="exit"):
        call(evalset, "leave")


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("import socket\ndef TOOLS(db: socket.socket): ...", "Cannot make a tool of TOOLS"),
        ("def TOOLS(a: 'Missing'): ...", "Missing"),
        ("def TOOLS(:", "SyntaxError"),
        ("raise SystemExit(2)", "Importing tools.py failed"),
    ],
)
def test_code_that_cannot_be_a_tool_is_bad_input(tmp_path, source, words):
    with pytest.raises(InputError, match=words):
        load(tmp_path, {"tools.py": source})


@pytest.mark.parametrize(
    "decorator",
    [
        "wrap = lambda f: f",
        "from langchain_core.tools import tool as wrap",
        "from agents import function_tool as wrap",
    ],
)
def test_sync_tools_do_not_wait_for_each_other(tmp_path, decorator):
    source = f"""
    import threading
    {decorator}
    everyone = threading.Barrier(50, timeout=20)
    @wrap
    def meet():
        "Wait for the others."
        everyone.wait()
    """
    run = load(tmp_path, {"tools.py": source}, "tools.py:meet").code["meet"].run

    async def crowd():
        await asyncio.gather(*(run({}, {}) for _ in range(50)))

    asyncio.run(crowd())


def test_a_hung_tool_does_not_block_exit():
    script = """
    import asyncio, threading
    from archlab.evalsets import call_user_code
    started = threading.Event()
    def hang():
        started.set()
        threading.Event().wait()
    async def main():
        task = asyncio.create_task(call_user_code(hang))
        await asyncio.to_thread(started.wait)
        task.cancel()
    asyncio.run(main())
    """
    subprocess.run([sys.executable, "-c", dedent(script)], check=True, timeout=60)


LANGCHAIN = """
from dataclasses import dataclass
from typing import Annotated
from langchain.tools import InjectedState, ToolRuntime
from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, InjectedToolArg, InjectedToolCallId, ToolException, tool
from langgraph.types import Command

@dataclass
class Shop:
    user: int

@tool
def typed(n: int, runtime: ToolRuntime[Shop]):
    "Typed."
    return f"{runtime.context!r} {n}"

@tool
async def loose(runtime: ToolRuntime):
    "Loose."
    runtime.context.seen.append(1)
    return f"{runtime.context['user']} {runtime.context.seen}"

@tool
def configured(config: RunnableConfig, call_id: Annotated[str, InjectedToolCallId]):
    "Configured."
    message = ToolMessage(config["configurable"]["user"], tool_call_id=call_id)
    return Command(update={"messages": [message]})

@tool
def injected(user: Annotated[str, InjectedToolArg], who: Annotated[str, InjectedState("user")]):
    "Injected."
    return user + who

def undecorated(runtime: ToolRuntime[Shop]):
    return str(runtime.context.user)

class Broken(BaseTool):
    name: str = "broken"
    description: str = "Fails."
    handle_tool_error: bool = True

    def _run(self, why: str):
        raise ToolException(why)

TOOLS = [typed, loose, configured, injected, undecorated, Broken]
"""


def test_langchain_tools_get_the_context_and_do_not_offer_it(tmp_path):
    evalset, context = load(tmp_path, {"tools.py": LANGCHAIN}), {"user": "7", "seen": []}
    assert call(evalset, "typed", context, n=1) == "Shop(user=7) 1"
    assert [call(evalset, "loose", context) for _ in range(2)] == ["7 [1]", "7 [1]"]
    assert call(evalset, "configured", context) == call(evalset, "undecorated", context) == "7"
    assert call(evalset, "injected", context) == "77"
    tools = evalset.assistant.tools.values()
    assert [name for tool in tools for name in tool.parameters["properties"]] == ["n", "why"]


def test_a_langchain_error_is_raised_even_if_handled(tmp_path):
    with pytest.raises(ToolFailed, match="no stock"):
        call(load(tmp_path, {"tools.py": LANGCHAIN}), "broken", why="no stock")


def test_a_context_that_does_not_fit_is_named_by_the_call_and_by_check(tmp_path):
    case = '{"question": "Hi", "calls": [{"tool": "typed"}]}'
    evalset = load(tmp_path, {"tools.py": LANGCHAIN, "cases.jsonl": case})
    with pytest.raises(ToolFailed, match="context is no Shop: user"):
        call(evalset, "typed", n=1)
    assert check(evalset).findings[0].kind == "bad_context"


SDK = '''
from agents import FunctionTool, RunContextWrapper, function_tool
from agents.tool_context import ToolContext

class Shop:
    def __init__(self, user):
        self.user = user

@function_tool(name_override="orders")
def typed(wrapper: RunContextWrapper[Shop], limit: int = 5):
    """List orders.

    Args:
        limit: How many.
    """
    return type(wrapper.context).__name__, wrapper.context.user, limit

async def undecorated(context: ToolContext):
    return context.tool_name, context.context.user

@function_tool
def broken():
    raise LookupError("no stock")

class Breaker:
    async def __call__(self) -> str:
        raise LookupError("no stock")

async def invoke(context, arguments):
    return context.context["user"] + arguments

by_hand = FunctionTool("by_hand", "Made by hand.", {"type": "object", "properties": {}}, invoke)
TOOLS = [typed, undecorated, broken, by_hand, function_tool(Breaker(), name_override="breaker")]
'''


def test_sdk_tools_get_the_context_and_keep_their_defaults(tmp_path):
    evalset, context = load(tmp_path, {"tools.py": SDK}), {"user": "ann"}
    assert call(evalset, "orders", context) == ("Shop", "ann", 5)
    assert call(evalset, "undecorated", context) == ("undecorated", "ann")
    assert call(evalset, "by_hand", context) == "ann{}"
    limit = {"default": 5, "description": "How many.", "type": "integer"}
    schema = {"type": "object", "properties": {"limit": limit}}
    assert evalset.assistant.tools["orders"].parameters == schema


@pytest.mark.parametrize("name", ["broken", "breaker"])
def test_an_sdk_error_is_raised_and_not_swallowed(tmp_path, name):
    with pytest.raises(LookupError, match="no stock"):
        call(load(tmp_path, {"tools.py": SDK}), name)


def who(imports: str) -> str:
    return f"{imports}\ndef who(): return NAME"


LAYOUTS = {
    "tools.py:who": {"tools.py": who("from helpers import NAME"), "helpers.py": "NAME = %r"},
    "lazy.py:who": {
        "lazy.py": "def who():\n    import helpers\n    return helpers.NAME",
        "helpers.py": "NAME = %r",
    },
    "app/sub/tools.py:who": {
        "app/__init__.py": "",
        "app/sub/__init__.py": "",
        "app/sub/tools.py": who("from ..helpers import NAME"),
        "app/helpers.py": "NAME = %r",
    },
    "app.tools:who": {
        "src/app/__init__.py": "from .helpers import NAME",
        "src/app/tools.py": who("from app import NAME"),
        "src/app/helpers.py": "NAME = %r",
    },
    "lib/tools.py:who": {
        "lib/tools.py": who("from . import helpers\nNAME = helpers.NAME"),
        "lib/helpers.py": "NAME = %r",
    },
    "agents/tools.py:who": {
        "agents/__init__.py": "",
        "agents/tools.py": who("from .helpers import NAME"),
        "agents/helpers.py": "NAME = %r",
    },
    "my-tools.v2.py:who": {"my-tools.v2.py": who("NAME = %r")},
}


@pytest.mark.parametrize("reference", LAYOUTS)
def test_projects_with_the_same_layout_do_not_collide_and_edits_are_read(tmp_path, reference):
    def project(folder: str, name: str) -> EvalSet:
        files = {path: text.replace("%r", repr(name)) for path, text in LAYOUTS[reference].items()}
        return load(tmp_path / folder, files, reference)

    one, two = project("one", "A"), project("two", "B")
    assert [call(evalset, "who") for evalset in (one, two, one)] == ["A", "B", "A"]
    assert call(project("one", "C"), "who") == "C"


def test_a_tool_may_import_from_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"tools.py": who("from shop.names import NAME"), "../shop/names.py": "NAME = 'A'"}
    assert call(load(tmp_path / "evals", files, "tools.py:who"), "who") == "A"


def test_a_file_named_like_a_library_does_not_replace_it(tmp_path, capsys):
    source = who("import calendar\nNAME = calendar.isleap(2028)\nprint('loading')")
    assert call(load(tmp_path, {"calendar.py": source}, "calendar.py:who"), "who") is True
    assert sys.modules["calendar"] is calendar
    assert capsys.readouterr().out == ""


def test_tools_and_other_references_share_their_modules(tmp_path):
    files = {
        "state.py": "seen = []",
        "tools.py": "from state import seen\ndef note(): seen.append(1)",
    }
    call(load(tmp_path, files, "tools.py:note"), "note")
    assert import_object("state.py:seen", tmp_path) == ([1], tmp_path / "state.py")

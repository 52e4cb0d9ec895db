"""Users' builds go through the same seam as ours, and cannot get around it."""

import runpy
import shutil
from pathlib import Path

import pytest

import archlab
from kit import BOTH, DOMAINS, TRACK, WHERE, totals, write_evalset

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
REFUND = """
from pathlib import Path

def refund(code: str) -> str:
    "Refund a parcel."
    Path("refunded").touch()
    return "In Leeds"
"""


def mine(body):
    imports = (
        "import asyncio, agents\nfrom langchain.agents import create_agent\nfrom "
        "langchain_openai import ChatOpenAI\n"
    )
    Path("mine.py").write_text(
        f"{imports}{REFUND}\ndef build(assistant, options, lab):\n    {body}\n"
    )
    return "mine.py:build"


@pytest.mark.parametrize(
    ("file", "twin"), [("my_graph.py", "subagents"), ("my_agent.py", "handoffs")]
)
def test_the_docs_examples_get_the_same_metrics_as_their_built_in_twins(tmp_path, file, twin):
    run = archlab.compare(
        [f"{EXAMPLES / file}:build", twin], write_evalset(tmp_path, [WHERE, BOTH])
    )
    own, built_in = run.arms.values()
    assert (own.calls, own.pass_rate) == (built_in.calls, 1)
    assert own.coordination_ratio == pytest.approx(built_in.coordination_ratio, abs=0.04)
    assert own.p95_latency_s == pytest.approx(built_in.p95_latency_s, rel=0.05)


def test_an_own_build_runs_live(shop, live):
    run, server = live(shop, f"{EXAMPLES / 'my_agent.py'}:build")
    assert (totals(run.as_json()), run.attempts.passed[0]) == (server.totals(), True)


def test_the_docs_pytest_example(tmp_path):
    shutil.copy(EXAMPLES / "my_agent.py", tmp_path)
    runpy.run_path(EXAMPLES / "test_my_agent.py")["test_my_agent_is_under_the_line"](tmp_path)
    assert archlab.load("run").finished


@pytest.mark.parametrize(
    "body",
    [
        "return create_agent(lab.chat_model('a'), [refund])",
        "return agents.Agent('a', model=lab.sdk_model('a'), tools=[agents.function_tool(refund)])",
    ],
    ids=["langgraph", "sdk"],
)
def test_a_tool_from_outside_the_lab_is_stopped_before_it_can_run(tmp_path, cli, body):
    evalset = write_evalset(tmp_path / "shop", [{**WHERE, "calls": [{**TRACK, "tool": "refund"}]}])
    refused = cli("compare", "--arch", mine(body), "--evalset", evalset, "--out", "run")
    assert (refused.code, "a tool of its own, 'refund'" in refused.err) == (2, True)
    assert not Path("refunded").exists() and not Path("run").exists()


@pytest.mark.parametrize(
    "body",
    [
        "return create_agent(ChatOpenAI(model='m', base_url=URL))",
        "return agents.Agent('a', model='m')",
        "return agents.Agent('a', model=agents.OpenAIChatCompletionsModel('m', "
        "openai.AsyncOpenAI(base_url=URL)))",
        "return agents.Agent('a', model=lab.sdk_model('a'), handoffs=[agents.Agent('orders', "
        "model=agents.OpenAIChatCompletionsModel('m', openai.AsyncOpenAI(base_url=URL)))])",
        "return lambda question, memory: asyncio.sleep(0, 'In Leeds')",
    ],
    ids=["langchain", "sdk name", "sdk object", "sdk second agent", "no model"],
)
def test_a_build_that_bypasses_the_gateway_is_an_error_and_calls_nobody(shop, serve, cli, body):
    server = serve(shop)
    refused = cli(
        "compare", "--arch", mine(f"import openai; URL = {server.url!r}; {body}"), "--evalset", shop
    )
    assert (refused.code, server.requests) == (2, [])
    assert "lab.sdk_model" in refused.err


@pytest.mark.parametrize(
    ("body", "said"), [("return 5", "returned int"), ("return 1 / 0", "ZeroDivisionError")]
)
def test_a_broken_build_is_bad_input(shop, cli, body, said):
    refused = cli("compare", "--arch", mine(body), "--evalset", shop)
    assert (refused.code, said in refused.err) == (2, True)


def test_a_build_that_hangs_is_capped(shop):
    build = mine("return lambda question, memory: asyncio.sleep(60)")
    run = archlab.compare(build, shop, config={"limits": {"seconds_per_turn": 0.05}})
    assert run.attempts.status.tolist() == ["capped"]


@pytest.fixture
def refunds(tmp_path):
    def write(**marks):
        domains = {**DOMAINS, "orders": {"tools": [{"code": "tools.py:refund", **marks}]}}
        return write_evalset(
            tmp_path / "shop", [{**WHERE, "calls": [{**TRACK, "tool": "refund"}]}], domains, REFUND
        )

    return write


def test_a_writing_tool_runs_only_if_the_user_opts_in_and_never_in_a_preview(refunds, serve, cli):
    assert cli("compare", "--evalset", refunds()).code == 2
    evalset = refunds(writes=True)
    server = serve(evalset)
    assert archlab.compare("all", evalset).attempts.passed.all()
    assert archlab.compare("all", evalset, "chat:m", base_url=server.url).attempts.passed.all()
    live = ["--model", "chat:gpt-6.1-sol", "--base-url", server.url]
    assert cli("compare", "--evalset", evalset, *live, "--run-writes", "--budget", 0).code == 3
    assert not Path("refunded").exists()
    assert cli("compare", "--evalset", evalset, *live, "--run-writes").code == 0
    assert Path("refunded").exists()


def test_state_is_reset_for_each_attempt(tmp_path):
    tools = (
        "import time\nseen = []\ndef reset(): seen.clear()\ndef track(code: str):\n    "
        "seen.append(code)\n    time.sleep(0.01)\n    return f'In Leeds {len(seen)}'\n"
    )
    domains = {**DOMAINS, "orders": {"tools": [{"code": "tools.py:track", "writes": False}]}}
    run = archlab.compare(
        "all", write_evalset(tmp_path, domains=domains, tools_py=tools, reset="tools.py:reset")
    )
    assert run.tool_calls.result.dropna().tolist() == ["In Leeds 1"] * 6

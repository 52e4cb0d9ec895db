import asyncio
from itertools import count
from pathlib import Path

import pytest

import archlab
from kit import BOTH, DOMAINS, WHERE, call, does, error, results, says, write_evalset

TOOLS = """
from pathlib import Path
def track(code: str):
    with Path("ran").open("a") as log:
        log.write(".")
    return "In Leeds"
"""


@pytest.fixture
def recorded(tmp_path, live):
    domains = {**DOMAINS, "orders": {"tools": [{"code": "tools.py:track", "writes": False}]}}
    return live(write_evalset(tmp_path / "shop", [WHERE, BOTH], domains, TOOLS), delay_s=0.01)


def test_a_replay_gives_the_same_figures_with_no_key_call_or_tool(recorded, cli, monkeypatch):
    run, server = recorded
    monkeypatch.delenv("OPENAI_API_KEY")
    asked, ran = len(server.requests), Path("ran").read_text()
    replayed = cli("compare", "--model", f"replay:{run.path}", "--concurrency", 1, "--json").json
    assert replayed["arms"] == run.as_json()["arms"]
    assert (len(server.requests), Path("ran").read_text()) == (asked, ran)


def test_a_replay_can_be_narrowed_but_not_widened(recorded):
    model = f"replay:{recorded[0].path}"
    assert archlab.compare("supervisor", model=model, limit=1).attempts.arm.tolist() == [
        "subagents"
    ]
    with pytest.raises(archlab.InputError, match="has no attempt of single"):
        archlab.compare("single", model=model, repeats=2)


def test_a_request_that_was_not_recorded_shows_the_difference(recorded, cli):
    run, server = recorded
    spec, asked = Path("shop/evalset.yaml"), len(server.requests)
    spec.write_text(spec.read_text().replace("You help shoppers.", "You help buyers."))
    refused = cli("compare", "--model", f"replay:{run.path}")
    assert (refused.code, len(server.requests)) == (2, asked)
    assert "-system: You help shoppers.\n+system: You help buyers." in refused.err


def test_a_recorded_provider_error_is_replayed_as_one(tmp_path, live):
    async def fault(http, number, request):
        return error(400) if "rule" in request.tools else None

    run, _ = live(write_evalset(tmp_path, [BOTH]), fault=fault)
    columns = ["status", "reason", "calls", "cost_usd"]
    assert (
        archlab.compare(model=f"replay:{run.path}").attempts[columns].equals(run.attempts[columns])
    )


def test_a_replay_of_the_ideal_model_is_still_modelled(shop):
    run = archlab.compare("handoffs", shop)
    replayed = archlab.compare(model=f"replay:{run.path}").as_json()
    assert (replayed["modelled"], replayed["arms"]) == (True, run.as_json()["arms"])


def test_branches_that_ask_the_same_keep_their_own_replies(shop, serve):
    reports = count()
    same = {"domain": "orders", "question": WHERE["question"]}

    def model(request):
        if "route" in request.tools:
            return does(call("route", routes=[same] * 3))
        return says(f"Leeds, report {next(reports)}") if results(request) else None

    async def first_branch_is_slowest(http, number, request):
        await asyncio.sleep({2: 0.4, 3: 0.2}.get(number, 0))

    server = serve(shop, model=model, fault=first_branch_is_slowest)
    live = archlab.compare("router", shop, "chat:m", base_url=server.url)
    assert archlab.compare(model=f"replay:{live.path}").arms == live.arms

import re

import genai_prices
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import archlab
from archlab.gateway.specs import Spec
from archlab.records import Usage
from kit import call, does, numbered, says, write_evalset


def test_the_floor_is_printed_before_a_live_run(shop, serve, cli):
    server = serve(shop)
    printed = cli(
        "compare",
        "--evalset",
        shop,
        "--model",
        "openai:gpt-6.1-sol",
        "--base-url",
        server.url,
        "--repeats",
        2,
    ).err
    assert f"about {len(server.requests)} model calls and ${server.billed_usd():.4f}" in printed
    assert "Budget: $5." in printed


def test_the_budget_caps_a_run_across_resumes(tmp_path, serve, model, cli):
    server = serve(evalset := write_evalset(tmp_path / "shop", numbered(12)), delay_s=0.01)
    arguments = [
        "--evalset",
        evalset,
        "--model",
        model,
        "--base-url",
        server.url,
        "--concurrency",
        64,
    ]
    stopped = cli("compare", *arguments, "--budget", 0.03, "--out", "run")
    assert stopped.code == 3
    assert 0.015 < server.billed_usd() <= 0.03
    assert len(set(archlab.load("run").summary.attempts)) == 1
    assert cli("resume", "run").code == 3
    assert server.billed_usd() <= 0.03
    assert cli("resume", "run", "--budget", 0.05).code == 3
    assert 0.03 < server.billed_usd() <= 0.05
    finished = cli(*re.search("Go on with: archlab (.*)", stopped.err)[1].split(), "--json")
    assert (finished.code, finished.json["finished"]) == (0, True)


def test_the_budget_holds_against_replies_as_long_as_they_may_be(tmp_path, serve, cli):
    def wordy(request):
        reply = does(call("history"))
        reply.usage = Usage(100, request.body["max_completion_tokens"])
        return reply

    server = serve(evalset := write_evalset(tmp_path / "shop", numbered(4)), model=wordy)
    arguments = ["--evalset", evalset, "--model", "chat:gpt-6.1-sol", "--base-url", server.url]
    assert cli("compare", *arguments, "--budget", 0.5).code == 3
    assert 0.3 < server.billed_usd() <= 0.5


def test_the_budget_holds_when_the_server_bills_far_more_than_a_request_suggests(shop, serve, cli):
    server = serve(shop, edit=lambda reply: reply["usage"].update(prompt_tokens=150_000))
    arguments = ["--evalset", shop, "--model", "chat:gpt-6.1-sol", "--base-url", server.url]
    assert cli("compare", *arguments, "--budget", 1, "--out", "run").code == 3
    assert cli("resume", "run").code == 3
    assert 0.9 < server.billed_usd() <= 1


def test_replies_without_usage_still_use_up_the_budget(tmp_path, serve, cli):
    server = serve(
        evalset := write_evalset(tmp_path / "shop", numbered(20)), edit=lambda r: r.pop("usage")
    )
    arguments = ["--evalset", evalset, "--model", "chat:gpt-6.1-sol", "--base-url", server.url]
    stopped = cli("compare", *arguments, "--budget", 0.05, "--json")
    assert (stopped.code, stopped.json["spend"]["cost_usd"]) == (3, None)
    assert 0 < stopped.json["spend"]["held_usd"] <= 0.05


def test_a_model_with_no_price_runs_and_says_that_the_budget_cannot_act(shop, serve, cli):
    done = cli(
        "compare",
        "--evalset",
        shop,
        "--model",
        "chat:home-made",
        "--base-url",
        serve(shop).url,
        "--budget",
        0,
        "--json",
    )
    assert (done.code, done.json["arms"]["single"]["cost_usd"]) == (0, None)
    assert "the budget cannot act" in done.err


def test_a_users_own_price_is_used(shop, serve):
    server, config = serve(shop), {"prices": {"home-made": {"input": 2, "output": 10}}}
    run = archlab.compare("single", shop, "ollama:home-made", base_url=server.url, config=config)
    assert run.arms["single"].cost_usd == pytest.approx(server.billed_usd())


@pytest.mark.parametrize(
    ("limits", "reason"),
    [
        ({"usd_per_attempt": 0.001}, "cap of $0.001 for an attempt"),
        ({"seconds_per_turn": 0.1}, "cap of 0.1 s for a turn"),
    ],
)
def test_an_attempt_has_caps_on_cost_and_time(shop, live, limits, reason):
    run, _ = live(
        shop, "single", {"limits": limits}, model=lambda _: says("", call("history")), delay_s=0.04
    )
    assert run.attempts[["status", "reason"]].values.tolist() == [["capped", reason]]
    assert run.attempts.calls[0] <= 4


@settings(derandomize=True, deadline=None, max_examples=50)
@given(
    *[st.integers(0, 150_000)] * 4,
    st.sampled_from(["gpt-6.1-sol", "gpt-4.1-mini", "claude-sonnet-4-5"]),
)
def test_frozen_rates_give_the_price_that_genai_prices_gives(plain, cached, written, output, name):
    inputs = plain + cached + written
    usage = genai_prices.Usage(
        input_tokens=inputs,
        cache_read_tokens=cached,
        cache_write_tokens=written,
        output_tokens=output,
    )
    ours = Spec("chat", name).listed_price().cost(Usage(inputs, output, cached, written))
    assert ours == pytest.approx(float(genai_prices.calc_price(usage, name).total_price))

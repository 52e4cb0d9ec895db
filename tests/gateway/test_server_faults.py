"""The server is odd. None of this may count against a model or an architecture."""

import asyncio
import json
import socket

import pytest
from aiohttp import web

import archlab
from kit import BOTH, DOMAINS, error, numbered, says, totals, write_evalset

QUICK = {"limits": {"retries": 1, "call_timeout_s": 1}}


def tool_calls_in(reply):
    """(the object that holds the id, the id's key, the object that holds the arguments)"""
    if "choices" in reply:
        return [
            (c, "id", c["function"]) for c in reply["choices"][0]["message"].get("tool_calls", ())
        ]
    return [(item, "call_id", item) for item in reply["output"] if item["type"] == "function_call"]


def arguments_as_an_object(reply):
    for _, _, function in tool_calls_in(reply):
        function["arguments"] = json.loads(function["arguments"])


def no_ids(reply):
    for holder, key, _ in tool_calls_in(reply):
        del holder[key]


def empty_ids(reply):
    for holder, key, _ in tool_calls_in(reply):
        holder[key] = ""


def the_same_id_for_everything(reply):
    for holder in [reply, *reply.get("output", ())]:
        holder["id"] = "same"
    for holder, key, _ in tool_calls_in(reply):
        holder[key] = "same"


def reasoning_before_each_call(reply):
    for holder, _, _ in tool_calls_in(reply):
        holder["id"] = holder["id"] if "choices" in reply else f"fc_after_rs_{reply['id']}"
    if len(tool_calls_in(reply)) and "output" in reply:
        reply["output"].insert(
            0,
            {
                "type": "reasoning",
                "id": f"rs_{reply['id']}",
                "summary": [],
                "encrypted_content": "x",
            },
        )


def usage_of(inputs, outputs, cached=0, reasoning=0):
    def edit(reply):
        given, made = (
            ("prompt_tokens", "completion_tokens")
            if "choices" in reply
            else ("input_tokens", "output_tokens")
        )
        details = {
            f"{given}_details": {"cached_tokens": cached},
            f"{made}_details": {"reasoning_tokens": reasoning},
        }
        reply["usage"] = {given: inputs, made: outputs, **details}

    return edit


def test_our_totals_equal_the_servers_with_many_attempts_at_once(serve, model, cli):
    server = serve("support", delay_s=0.01)
    summary = cli(
        "compare",
        "--model",
        model,
        "--base-url",
        server.url,
        "--concurrency",
        48,
        "--limit",
        12,
        "--json",
    ).json
    assert totals(summary) == server.totals()
    assert summary["spend"]["cost_usd"] == pytest.approx(server.billed_usd())
    assert server.most_in_flight > 1


@pytest.mark.parametrize(
    "edit",
    [
        arguments_as_an_object,
        no_ids,
        empty_ids,
        the_same_id_for_everything,
        reasoning_before_each_call,
    ],
)
def test_quirks_in_tool_calls_change_nothing(tmp_path, live, edit):
    run, _ = live(write_evalset(tmp_path, [BOTH]), edit=edit)
    assert run.attempts[["passed", "tool_selection_errors"]].values.tolist() == [[True, 0]] * 6
    assert run.attempts.calls.tolist() == [2, 5, 6, 6, 3, 5]


@pytest.mark.parametrize(
    "edit",
    [lambda reply: reply.pop("usage"), usage_of(100, None), usage_of(0, 0)],
    ids=["none", "part", "zeros"],
)
def test_missing_usage_is_unknown_and_never_cheapest(shop, live, cli, edit):
    run, _ = live(shop, edit=edit)
    for arm in run.as_json()["arms"].values():
        assert [
            arm[n] for n in ("input_tokens", "output_tokens", "cost_usd", "coordination_ratio")
        ] == [None] * 4
        assert arm["pass_rate"] == 1
    assert "*$" not in cli("report", run.path).out
    assert cli("gate", run.path).code == 2


def test_cached_and_reasoning_tokens_are_parts_not_additions(shop, live):
    run, _ = live(shop, "handoffs", edit=usage_of(10, 20, cached=5, reasoning=8))
    arm = run.arms["handoffs"]
    assert arm.tokens_per_case == 3 * 30
    assert arm.cost_usd == pytest.approx(3 * (5 * 2.00 + 5 * 0.10 + 20 * 10.00) / 1e6)
    assert arm.uncached_cost_usd == pytest.approx(3 * (10 * 2.00 + 20 * 10.00) / 1e6)
    assert arm.buckets == {"routing": 12, "work": 12, "answer": 12, "relay": 0}


def test_thinking_that_is_counted_as_output_stays_out_of_the_buckets(shop, serve):
    def edit(reply):
        reply["choices"][0]["message"]["reasoning"] = "hm " * 1000
        reply["usage"]["completion_tokens"] += 750

    run = archlab.compare("handoffs", shop, "ollama:m", base_url=serve(shop, edit=edit).url)
    assert run.attempts.output_tokens[0] > 2250
    assert sum(run.arms["handoffs"].buckets.values()) < 50


def test_tool_calls_left_in_the_text_are_reported_in_place_of_a_ranking(shop, live, cli):
    run, _ = live(
        shop, model=lambda _: says('<tool_call>{"name": "track", "arguments": {}}</tool_call>')
    )
    printed = cli("report", run.path).out
    assert "the server left tool calls in the text" in printed
    assert "*$" not in printed
    assert run.summary.pass_rate.isna().all()


def test_a_prompt_that_the_server_cut_is_no_evidence(tmp_path, live, cli):
    long = {
        name: {**domain, "instructions": f"{name} rule applies. " * 500}
        for name, domain in DOMAINS.items()
    }

    def edit(reply):
        key = "prompt_tokens" if "choices" in reply else "input_tokens"
        reply["usage"][key] = min(reply["usage"][key], 2050)

    run, _ = live(write_evalset(tmp_path, domains=long), edit=edit)
    assert run.attempts.dropna(subset="invalid").arm.tolist() == ["single"]
    assert "the server cut the prompt" in cli("report", run.path).out


@pytest.mark.parametrize(
    "body", ["<html>", "{}", '{"choices": [], "output": null}', '{"error": {"message": "oops"}}']
)
def test_a_body_that_is_no_reply_is_a_provider_error_for_that_attempt(tmp_path, live, body):
    async def fault(http, number, request):
        return web.Response(text=body) if "(1)" in request.messages[0].text else None

    run, _ = live(write_evalset(tmp_path, numbered(2)), fault=fault)
    assert run.attempts.groupby("case").status.agg(set).to_dict() == {
        "c0": {"ok"},
        "c1": {"provider_error"},
    }
    assert run.summary.pass_rate.tolist() == [1] * 6


@pytest.mark.parametrize("kind", ["429", "503", "reset", "stall"])
def test_passing_trouble_is_retried_and_its_wait_is_not_latency(shop, live, kind):
    async def fault(http, number, request):
        if number > 6:
            return None
        if kind == "stall":
            await asyncio.sleep(30)
        if kind == "reset":
            http.transport.abort()
        return error(429 if kind == "429" else 503, headers={"Retry-After": "1"})

    run, server = live(shop, config={"limits": {"call_timeout_s": 1, "retries": 6}}, fault=fault)
    assert run.attempts.passed.all()
    assert run.summary.retries.sum() == 6
    assert totals(run.as_json()) == server.totals()
    by_attempt = run.calls.groupby("arm").seconds.sum()
    assert run.summary.p95_latency_s.to_dict() == pytest.approx(by_attempt.to_dict())
    assert run.tally.spend.unknown_cost_calls == (6 if kind in ("reset", "stall") else 0)


def test_a_rate_limit_lowers_the_requests_in_flight(tmp_path, serve):
    evalset = write_evalset(tmp_path, numbered(40))

    async def fault(http, number, request):
        return error(429, code="rate_limit_exceeded") if server.in_flight > 3 else None

    server = serve(evalset, fault=fault, delay_s=0.02)
    run = archlab.compare("single", evalset, "chat:m", base_url=server.url, concurrency=32)
    assert run.attempts.passed.all()
    assert 0 < run.summary.retries.sum() < 40


def test_a_specialists_call_that_fails_for_good_is_a_provider_error(tmp_path, live):
    async def fault(http, number, request):
        return error(500) if "rule" in request.tools else None

    run, server = live(write_evalset(tmp_path, [BOTH]), config=QUICK, fault=fault)
    assert set(run.attempts.status) == {"provider_error"}
    assert totals(run.as_json()) == server.totals()


def test_a_providers_limit_on_tools_is_reported_as_such(shop, live):
    async def fault(http, number, request):
        return error(400, "array too long", code="array_above_max_length", param="tools")

    assert (
        "the provider's limit on tools per request"
        in live(shop, "single", fault=fault)[0].attempts.reason[0]
    )


@pytest.mark.parametrize(
    ("refusal", "advice"),
    [
        (lambda: error(429, type="insufficient_quota", code="credit_balance_exhausted"), "balance"),
        (lambda: error(401), "Check the key"),
        (lambda: error(404, code="model_not_found"), "model's name"),
    ],
    ids=["billing", "key", "model"],
)
def test_a_refusal_stops_the_run_and_it_can_be_resumed(
    tmp_path, serve, model, cli, refusal, advice
):
    async def fault(http, number, request):
        return refusal() if number > 10 else None

    server = serve(evalset := write_evalset(tmp_path / "shop", numbered(3)), fault=fault)
    stopped = cli(
        "compare", "--evalset", evalset, "--model", model, "--base-url", server.url, "--out", "run"
    )
    assert (stopped.code, stopped.out) == (3, "")
    assert advice in stopped.err.splitlines()[-1]
    assert stopped.err.endswith("Go on with: archlab resume run\n")
    assert len(server.requests) <= 10 + 8
    server.fault = None
    assert [arm["pass_rate"] for arm in cli("resume", "run", "--json").json["arms"].values()] == [
        1
    ] * 6


def test_nobody_listening_stops_the_run(shop, cli):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        stopped = cli(
            "compare", "--evalset", shop, "--model", "chat:m", "--base-url", address, "--json"
        )
    assert (stopped.code, stopped.json["finished"]) == (3, False)
    assert f"Cannot reach {address}" in stopped.err


def test_a_reply_that_ollama_abandons_is_cut_off_and_its_usage_unknown(shop, serve):
    def abandon(reply):
        reply["choices"][0]["finish_reason"] = None
        reply["usage"] = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}

    server = serve(shop, model=lambda _: says("Leeds 0000"), edit=abandon)
    [score] = archlab.compare("single", shop, "ollama:m", base_url=server.url).scores["single"]
    assert (score.status, score.passed, score.tokens) == ("failed", False, None)
    assert "cut off" in score.reason


@pytest.mark.parametrize(("spec", "explained"), [("ollama:m", True), ("chat:m", False)])
def test_ollamas_empty_replies_are_explained(shop, serve, cli, spec, explained):
    server = serve(shop, model=lambda _: says(""))
    done = cli("compare", "--evalset", shop, "--model", spec, "--base-url", server.url)
    assert ("Ollama turns a call" in done.out) == explained

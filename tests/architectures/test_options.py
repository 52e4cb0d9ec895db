from pathlib import Path

import pytest

import archlab
from kit import BOTH, HANDOFFS, results, write_evalset


def arm(architecture, **options):
    return {"arms": {"mine": {"architecture": architecture, "options": options}}}


@pytest.mark.parametrize("arch", HANDOFFS)
def test_a_first_agent_takes_the_place_of_triage(shop, arch):
    run = archlab.compare("mine", shop, config=arm(arch, first_agent="orders"))
    assert run.calls.agent.tolist() == ["orders", "orders"]


@pytest.mark.parametrize("arch", HANDOFFS)
def test_the_transfer_ceiling_can_be_lowered(tmp_path, arch):
    run = archlab.compare(
        "mine", write_evalset(tmp_path, [BOTH]), config=arm(arch, max_transfers=0)
    )
    assert run.attempts[["status", "reason", "passed"]].values.tolist() == [
        ["capped", "transfer ceiling", False]
    ]


def test_stripping_tool_history_hides_the_first_lookup(tmp_path, live):
    run, server = live(
        write_evalset(tmp_path, [BOTH]), "mine", arm("sdk-handoffs", strip_tool_history=True)
    )
    at_policy = next(request for request in server.requests if "rule" in request.tools)
    assert results(at_policy) == []
    assert not run.attempts.passed.any()


def test_a_typed_reason_is_kept_in_the_trace(shop):
    run = archlab.compare("mine", shop, config=arm("sdk-handoffs", transfer_reason=True))
    assert run.tool_calls.query("routing").arguments.tolist() == [
        '{"reason": "This needs orders."}'
    ]


def test_a_forwarded_report_is_the_answer_and_saves_a_call(shop):
    run = archlab.compare("subagents,mine", shop, config=arm("subagents", forward_report=True))
    buckets = run.calls.groupby("arm").bucket.agg(list)
    assert buckets["subagents"] == ["routing", "work", "relay", "answer"]
    assert buckets["mine"] == ["routing", "work", "answer"]
    assert run.attempts.passed.all()


def test_each_role_has_its_own_model_and_settings(shop, live, model):
    small = model.replace("gpt-6.1-sol", "gpt-6-luna")
    roles = {
        "lead": {"reasoning_effort": "high"},
        "specialist": {"model": small, "temperature": 0.5},
    }
    run, server = live(shop, "mine", {"arms": {"mine": {"architecture": "subagents", **roles}}})
    sent = [
        (b["model"], b.get("temperature"), "high" in str(b))
        for b in (r.body for r in server.requests)
    ]
    lead, specialist = ("gpt-6.1-sol", None, True), ("gpt-6-luna", 0.5, False)
    assert sent == [lead, specialist, specialist, lead]
    lookup = run.calls.iloc[1]
    assert lookup.cost_usd == pytest.approx(
        (0.1 * lookup.input_tokens + 0.5 * lookup.output_tokens) / 1e6
    )


def test_an_ideal_run_spends_nothing_on_an_arms_live_model(shop):
    config = {"arms": {"mine": {"architecture": "single", "lead": {"model": "openai:gpt-6-luna"}}}}
    cost = archlab.compare("single,mine", shop, config=config).summary.cost_usd
    assert cost["single"] == pytest.approx(20 * cost["mine"])


def test_sharp_descriptions_reach_the_wire(serve):
    server = serve("support")
    archlab.compare("single,single-sharp", model="chat:m", base_url=server.url, limit=1)
    assert len({request.tools_hash for request in server.requests}) == 2


def test_an_option_that_would_do_nothing_is_refused(shop):
    with pytest.raises(archlab.InputError, match="handoffs has no option strip_tool_history"):
        archlab.compare("mine", shop, config=arm("handoffs", strip_tool_history=True))


def test_a_temperature_goes_to_every_agent_that_has_none_of_its_own(shop, serve, cli, model):
    server = serve(shop)
    Path("archlab.yaml").write_text(
        "settings: {temperature: 1}\n"
        "arms: {mine: {architecture: subagents, specialist: {temperature: 0.5}}}"
    )
    options = ["--arch", "mine", "--evalset", shop, "--model", model, "--base-url", server.url]
    assert cli("compare", *options, "--temperature", 0, "--out", "run").code == 0
    assert [request.body["temperature"] for request in server.requests] == [0, 0.5, 0.5, 0]
    refused = cli("compare", "--model", "replay:run", "--temperature", 1)
    assert (refused.code, "Leave out --temperature" in refused.err) == (2, True)

import csv
from pathlib import Path

import pytest
from inline_snapshot import snapshot

import archlab
from kit import BOTH, DOMAINS, HANDOFFS, WHERE, call, declared, does, results, says, write_evalset


def found(run):
    return run.findings[["kind", "detail"]].values.tolist()


def test_a_clean_run_has_no_findings(support_run):
    assert support_run.findings.empty


@pytest.mark.parametrize("arch", HANDOFFS)
def test_ping_pong(shop, arch):
    run = archlab.compare(arch, shop, config={"slips": {"ping_pong": 1}})
    assert ["ping-pong", "triage > orders > policy > orders"] in found(run)


def test_a_misroute(shop):
    assert found(archlab.compare("handoffs", shop, config={"slips": {"wrong_domain": 1}})) == [
        ["misroute", "to policy"]
    ]


def test_two_specialists_doing_the_same_lookup(tmp_path, live):
    def model(request):
        both = [
            call(f"delegate_to_{domain}", objective=WHERE["question"])
            for domain in ("orders", "policy")
        ]
        return (
            does(*both) if "delegate_to_orders" in request.tools and not results(request) else None
        )

    domains = {**DOMAINS, "policy": {"tools": [declared("track", "code")]}}
    run, _ = live(
        write_evalset(tmp_path, [{**WHERE, "domains": ["orders"]}], domains),
        "subagents",
        model=model,
    )
    assert found(run) == [
        ["needless delegation", "to policy"],
        ["repeated lookup", "track by orders and policy"],
    ]


def test_which_tool_is_mistaken_for_which(shop, live):
    run, _ = live(
        shop, "single", model=lambda r: says("Hm.") if results(r) else does(call("history"))
    )
    assert found(run) == [["confused tools", "history in place of track"]]


def test_show_traces_a_lost_fact_to_the_agent_that_dropped_it(shop, serve, cli):
    server = serve(
        shop,
        model=lambda r: says("Done") if "delegate_to_orders" in r.tools and results(r) else None,
    )
    run = archlab.compare("subagents", shop, "chat:m", base_url=server.url)
    lines = [
        line.strip().split("s  ")[-1]
        for line in cli("show", run.path, "where").out.splitlines()[3:]
    ]
    assert lines == snapshot(
        [
            "user: Where is parcel Z9?",
            'supervisor (routing): delegate_to_orders({"objective": "Where is parcel Z9?"})',
            'orders (work): track({"code": "Z9"})',
            "track (tool): In Leeds",
            "orders (relay): Parcel Z9 is in Leeds, where the courier scanned it last.",
            "supervisor (answer): Done",
            "! lacks 'Leeds'",
            "! lost fact: 'Leeds' stated by orders, dropped by supervisor",
        ]
    )
    assert "Did you mean 'where'?" in cli("show", run.path, "were").err


def test_calls_beyond_the_floor_and_tokens_by_agent(shop, serve, cli):
    server = serve(
        shop,
        model=lambda r: (
            does(call("history")) if "history" in r.tools and len(results(r)) < 3 else None
        ),
    )
    run = archlab.compare("handoffs", shop, "chat:m", base_url=server.url)
    cli("report", run.path, "--markdown", "tables.md")
    assert "| handoffs | ? | 0 | 0 | 2.0 |" in Path("tables.md").read_text()
    agents = run.tally.agents["handoffs"]
    assert {agent: use.calls for agent, use in agents.items()} == {"triage": 1, "orders": 4}


def test_a_mix_reweights_with_no_new_calls(support_run, cli):
    mixed = cli(
        "report", support_run.path, "--mix", "one-shot=75%,multi-domain=25%", "--json"
    ).json["mix"]
    assert [mixed[arm]["calls_per_case"] for arm in ("single", "handoffs", "subagents")] == [
        2,
        3.5,
        4.5,
    ]
    assert cli("report", support_run.path, "--mix", "oneshot=1").code == 2


def test_exports_keep_formulas_and_markup_as_text_and_can_leave_text_out(tmp_path, cli):
    nasty = {**BOTH, "id": "@id", "question": "=HYPERLINK(1) secret", "tags": ["<b>|x"]}
    run = archlab.compare("single,handoffs", write_evalset(tmp_path / "shop", [nasty]))
    cli("report", run.path, "--csv", "full", "--markdown", "full/tables.md")
    row = next(csv.DictReader(Path("full/turns.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert (row["case"], row["question"]) == ("'@id", "'=HYPERLINK(1) secret")
    assert r"\<b\>\|x" in Path("full/tables.md").read_text()
    cli(
        "report",
        run.path,
        "--no-text",
        "--csv",
        "bare",
        "--markdown",
        "bare/tables.md",
        "--html",
        "bare/report.html",
    )
    shared = "".join(path.read_text() for path in Path("bare").iterdir())
    assert not any(text in shared for text in ("secret", "Leeds", "Z9"))


def test_the_break_even_point_is_where_a_real_run_breaks_even(tmp_path, shop, cli):
    swept = cli(
        "sweep", "--evalset", shop, "--arch", "subagents", "--sizes", "100,2000", "--json"
    ).json
    size = swept["break_even"]["subagents"]["cost"]

    def ratio(tokens):
        domains = {
            name: {**domain, "instructions": "." * int(4 * tokens)}
            for name, domain in DOMAINS.items()
        }
        run = archlab.compare(
            "single,subagents", write_evalset(tmp_path / str(tokens), domains=domains)
        )
        return run.comparisons["subagents"].figures["cost"].ratio

    assert ratio(size - 10) > 1 > ratio(size + 10)


def test_unrelated_domains_weigh_most_on_the_single_agent(shop, cli):
    points = archlab.sweep("router", shop, "domains", sizes=[4, 16]).points.query(
        "figure == 'cost'"
    )
    assert points["size"].tolist() == [0, 4, 16]
    assert points.ratio.is_monotonic_decreasing and points.value.is_monotonic_increasing
    assert cli("sweep", "--model", "openai:gpt-6.1-sol").code == 2

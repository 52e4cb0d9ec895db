"""What holds for every architecture."""

import pytest

import archlab
from kit import (
    ARCHITECTURES,
    BOTH,
    COUNT,
    DOMAINS,
    HANDOFFS,
    RULE,
    TRACK,
    WHERE,
    declared,
    results,
    write_evalset,
)

every_architecture = pytest.mark.parametrize("arch", ARCHITECTURES)
PUBLISHED_CALLS = {
    "single": [2, 4, 1, 2],
    "subagents": [4, 8, 5, 8],
    "handoffs": [3, 5, 4, 7],
    "sdk-handoffs": [3, 5, 4, 7],
    "skills": [3, 5, 2, 3],
    "router": [3, 6, 5, 8],
}
HOP = {
    "id": "hop",
    "question": "Which rule holds where my parcel is?",
    "calls": [{**TRACK, "step": 1}, {**RULE, "args": {"topic": "Leeds"}, "step": 2}],
    "facts": ["Leeds", "30 days"],
    "answer": "Your parcel is in Leeds. Returns from there are taken for 30 days.",
}


def turn(case):
    return {name: value for name, value in case.items() if name != "id"}


@every_architecture
def test_the_graphs_arrive_at_the_published_call_counts(arch):
    attempts = archlab.compare(arch, "patterns").attempts.set_index("case")
    shapes = ["one-shot", "repeat", "multi-domain", "multi-domain-tools"]
    assert attempts.calls[shapes].tolist() == PUBLISHED_CALLS[arch]
    assert attempts.passed.all()


def test_turns_share_history_and_cases_do_not(tmp_path, live):
    thanks = {
        "question": "Thanks. Where was it?",
        "calls": [],
        "facts": ["Leeds"],
        "answer": "In Leeds.",
    }
    cases = [
        {"id": "chat", "turns": [turn(WHERE), thanks]},
        {"id": "fresh", **thanks, "question": "Where?"},
    ]
    run, _ = live(write_evalset(tmp_path, cases))
    assert run.attempts.groupby("case").passed.agg(set).to_dict() == {
        "chat": {True},
        "fresh": {False},
    }


def test_a_hop_across_domains_is_beyond_the_router_alone(tmp_path):
    attempts = archlab.compare("all", write_evalset(tmp_path, [HOP])).attempts.set_index("arm")
    assert attempts.index[~attempts.passed].tolist() == ["router"]
    assert attempts.calls.to_dict() == {
        "single": 3,
        "handoffs": 5,
        "subagents": 7,
        "router": 5,
        "skills": 4,
        "sdk-handoffs": 5,
    }


def test_a_computed_fact_is_stated_once_its_evidence_has_arrived(tmp_path):
    case = {
        **BOTH,
        "calls": [RULE, COUNT],
        "facts": [{"text": "71", "computed": True}],
        "answer": "It adds up to 71.",
    }
    assert archlab.compare("all", write_evalset(tmp_path, [case])).attempts.passed.all()


def test_an_answer_with_no_facts_is_said_once_and_only_at_the_end(tmp_path):
    run = archlab.compare("all", write_evalset(tmp_path, [{**BOTH, "facts": []}]))
    assert set(run.calls.query("bucket == 'routing'").text) == {""}
    assert set(run.turns.answer) == {BOTH["answer"]}


def test_a_fact_that_is_in_no_result_is_never_stated(tmp_path):
    run = archlab.compare(
        "all", write_evalset(tmp_path, [{**WHERE, "facts": ["York"], "answer": "It is in York."}])
    )
    assert not run.attempts.passed.any()


def test_independent_lookups_overlap_only_where_the_shape_allows(tmp_path):
    slow = {
        name: {**d, "tools": [{**t, "latency_s": 100} for t in d["tools"]]}
        for name, d in DOMAINS.items()
    }
    run = archlab.compare(
        "all", write_evalset(tmp_path, [{**BOTH, "calls": [TRACK, RULE, COUNT]}], slow)
    )
    waits = (run.summary.p95_latency_s // 100).to_dict()
    assert waits == {arm: 3 if arm in HANDOFFS else 1 for arm in ARCHITECTURES}


@pytest.mark.parametrize("arch", ["subagents", "router"])
def test_specialists_really_run_at_once_and_start_empty(tmp_path, live, arch):
    _, server = live(
        write_evalset(tmp_path, [{**BOTH, "calls": [TRACK, RULE, COUNT]}]), arch, delay_s=0.1
    )
    assert server.most_in_flight == 3
    first_calls = [r for r in server.requests if "You are the" in r.system and not results(r)]
    assert [len(request.messages) for request in first_calls] == [1, 1, 1]


def test_a_fourth_specialist_waits_for_a_free_place(tmp_path):
    domains = {name: {"tools": [declared(f"get_{name}", latency_s=100)]} for name in "abcd"}
    case = {
        "question": "All?",
        "calls": [{"tool": f"get_{n}", "result": "ok"} for n in "abcd"],
        "answer": "All four of them are fine today, and nothing needs doing.",
    }
    config = {"arms": {"wide": {"architecture": "subagents", "options": {"max_parallel": 4}}}}
    run = archlab.compare("subagents,wide", write_evalset(tmp_path, [case], domains), config=config)
    assert (run.summary.p95_latency_s // 100).to_dict() == {"subagents": 2, "wide": 1}


def test_both_frameworks_send_the_same_conversation(tmp_path, live):
    evalset = write_evalset(tmp_path, [{"id": "chat", "turns": [turn(BOTH), turn(WHERE)]}])
    sent = [
        [(r.system, r.tools, r.messages) for r in live(evalset, arch)[1].requests]
        for arch in HANDOFFS
    ]
    assert len(sent[0]) == 8
    assert sent[0] == sent[1]


def test_awkward_names_stay_reachable_and_are_reported_as_given(tmp_path, live):
    names = {
        "Billing Agent": "get.bill",
        "billing-agent": "transfer_to_savings",
        "请求": "查" * 70,
        "triage": "route",
    }
    domains = {domain: {"tools": [declared(tool)]} for domain, tool in names.items()}
    cases = [
        {
            "id": domain,
            "question": f"Ask {domain}",
            "calls": [{"tool": tool, "result": "Leeds"}],
            "facts": ["Leeds"],
        }
        for domain, tool in names.items()
    ]
    run, _ = live(write_evalset(tmp_path, cases, domains))
    assert run.attempts.passed.all()
    assert run.attempts.tool_selection_errors.sum() == 0
    assert set(run.tool_calls.query("not routing").tool) == set(names.values())
    assert set(run.calls.agent) >= set(names)


def test_the_floor_is_the_same_every_time(support_run):
    again = archlab.compare("subagents,router", concurrency=3, seed=5).as_json()["arms"]
    assert again == {arm: support_run.as_json()["arms"][arm] for arm in again}

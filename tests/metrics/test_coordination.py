import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.messages import AIMessage

import archlab
from archlab.gateway import for_langchain
from archlab.metrics import percentile, total
from archlab.records import Usage
from kit import BOTH, call, results, says, write_evalset


def test_the_worked_example_of_the_docs(shop, live):
    def model(request):
        supervisor, done = "delegate_to_orders" in request.tools, bool(results(request))
        reply, tokens = {
            (True, False): (says("", call("delegate_to_orders", objective="Find Z9")), 30),
            (False, False): (says("", call("track", code="Z9")), 20),
            (False, True): (says("Leeds"), 40),
            (True, True): (says("It is in Leeds."), 70),
        }[supervisor, done]
        reply.usage = Usage(100, tokens)
        return reply

    arm = live(shop, "subagents", model=model)[0].arms["subagents"]
    assert arm.buckets == {"routing": 30, "work": 20, "answer": 70, "relay": 40}
    assert (arm.coordination_ratio, arm.transcript_ratio) == (0.30, 0.30)


@pytest.mark.parametrize("arch", ["single", "handoffs", "subagents"])
def test_transcript_ratio_is_the_articles_rule_on_the_graphs_own_messages(
    tmp_path, monkeypatch, arch
):
    threads, converse = [], for_langchain.graph_conversation

    def keeping_the_thread(graph):
        async def answer(question, memory):
            threads.append(memory)
            return await converse(graph)(question, memory)

        return answer

    monkeypatch.setattr(for_langchain, "graph_conversation", keeping_the_thread)
    run = archlab.compare(arch, write_evalset(tmp_path, [BOTH]))
    replies = [m for m in threads[0]["messages"] if isinstance(m, AIMessage)]
    calls = [
        [json.dumps({"name": c["name"], "arguments": c["args"]}) for c in m.tool_calls]
        for m in replies
    ]
    sizes = np.ceil(
        [len(m.text + "".join(made)) / 4 for m, made in zip(replies, calls, strict=True)]
    )
    routes = [
        not m.text.strip()
        or any(c["name"].startswith(("transfer_to_", "delegate_to_")) for c in m.tool_calls)
        for m in replies
    ]
    assert 0 < run.attempts.transcript_ratio[0] == pytest.approx(sizes[routes].sum() / sizes.sum())


def test_a_routers_lone_specialist_answers_and_several_relay(tmp_path, shop):
    assert archlab.compare("router", shop).calls.bucket.tolist() == ["routing", "work", "answer"]
    buckets = archlab.compare("router", write_evalset(tmp_path / "both", [BOTH])).calls.bucket
    assert buckets.value_counts().to_dict() == {"work": 2, "relay": 2, "routing": 1, "answer": 1}


def test_every_output_token_of_a_clean_run_is_in_one_bucket(support_run):
    attempts = support_run.attempts
    buckets = attempts[["routing_tokens", "work_tokens", "answer_tokens", "relay_tokens"]]
    assert buckets.sum(axis=1).equals(attempts.output_tokens)
    assert attempts.coordination_ratio.between(0, 1).all()


@settings(derandomize=True)
@given(st.lists(st.floats(0, 1e6), min_size=1), st.floats(0, 100))
def test_percentiles_are_numpys(values, percent):
    assert percentile(values, percent) == pytest.approx(np.percentile(values, percent), abs=1e-6)


@settings(derandomize=True)
@given(st.lists(st.none() | st.integers(0, 10**6)))
def test_a_total_that_holds_an_unknown_is_unknown(values):
    assert total(values) == (None if None in values else sum(values))

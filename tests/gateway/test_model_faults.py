"""The model misbehaves. Each result is the same in every architecture, on both protocols."""

import random

import pytest

import archlab
from archlab.records import Reply, Slips, Usage
from kit import (
    ARCHITECTURES,
    BOTH,
    DOMAINS,
    HANDOFFS,
    TRACK,
    WHERE,
    call,
    does,
    numbered,
    results,
    says,
    totals,
    write_evalset,
)


def first_lookup(reply):
    """The agent that can track a parcel gives this reply once, and is then ideal again."""

    def model(request):
        slipped = any(text.startswith("Error") for text in results(request))
        return reply() if "track" in request.tools and not slipped else None

    return model


def errors_seen(server):
    return {
        text for request in server.requests for text in results(request) if text.startswith("Error")
    }


def test_a_lookup_beside_a_transfer_runs_and_the_receiver_sees_it(tmp_path, live):
    def model(request):
        return (
            does(call("transfer_to_policy"), call("track", code="Z9"))
            if "track" in request.tools
            else None
        )

    run, _ = live(write_evalset(tmp_path, [BOTH]), HANDOFFS, model=model)
    assert run.attempts[["passed", "calls"]].values.tolist() == [[True, 4]] * 2


def test_the_first_of_two_transfers_wins(shop, live):
    def model(request):
        return (
            None
            if results(request)
            else does(call("transfer_to_orders"), call("transfer_to_policy"))
        )

    run, server = live(shop, HANDOFFS, model=model)
    assert run.calls.agent.tolist() == ["triage", "orders", "orders"] * 2
    assert (
        run.tool_calls.query("outcome == 'extra_transfer'").tool.tolist()
        == ["transfer_to_policy"] * 2
    )
    assert results(server.requests[-1])[1] == "Ignored: only the first transfer in a reply counts."


def test_the_ceiling_forces_an_answer_from_agents_that_always_transfer(shop, live):
    run, server = live(shop, HANDOFFS, slips=Slips(ping_pong=1))
    assert (
        run.attempts[["status", "reason"]].values.tolist() == [["capped", "transfer ceiling"]] * 2
    )
    assert (
        run.calls.agent.tolist() == ["triage", "orders", "policy", "orders", "orders", "orders"] * 2
    )
    assert list(server.requests[-1].tools) == ["track", "history", "refund"]
    assert "say what you could not confirm" in results(server.requests[-1])[3]
    assert run.attempts.cost_usd.sum() == pytest.approx(server.billed_usd())


def test_one_cap_ends_an_endless_loop_at_any_depth(shop, live):
    run, server = live(
        shop, model=lambda r: does(call("history")) if "history" in r.tools else None
    )
    assert (
        run.attempts[["status", "calls", "passed"]].values.tolist() == [["capped", 25, False]] * 6
    )
    assert run.turns.answer.isna().all()
    assert totals(run.as_json()) == server.totals()


def test_fifty_delegations_run_three_at_a_time_under_the_cap(shop, live):
    def model(request):
        fifty = [call("delegate_to_orders", objective=WHERE["question"]) for _ in range(50)]
        return does(*fifty) if "delegate_to_orders" in request.tools else None

    run, server = live(shop, "subagents", model=model, delay_s=0.03)
    assert (server.most_in_flight, len(server.requests)) == (3, 25)
    assert run.attempts[["status", "calls"]].values.tolist() == [["capped", 25]]


def test_a_fact_that_the_supervisor_drops_fails_the_case(shop, live):
    run, _ = live(
        shop,
        "subagents",
        model=lambda r: says("Done") if "delegate_to_orders" in r.tools and results(r) else None,
    )
    assert run.turns[["passed", "faults"]].values.tolist() == [[False, "lacks 'Leeds'"]]


def test_an_invented_tool_gets_the_same_error_everywhere(shop, live):
    run, server = live(shop, model=first_lookup(lambda: does(call("find it"))))
    assert errors_seen(server) == {
        "Error: you have no tool named find it. Use one that you have, or answer."
    }
    assert run.attempts[["passed", "tool_selection_errors"]].values.tolist() == [[True, 1]] * 6
    assert "rejected_call" not in str([request.body for request in server.requests])


def test_a_tool_that_is_not_on_offer_does_not_run(tmp_path, live):
    """That covers another domain's tool, a skill before it is loaded, and agents with no tools."""

    def model(request):
        slipped = any(text.startswith("Error") for text in results(request))
        return None if slipped or "count" in request.tools else does(call("count", item="lamp"))

    run, _ = live(write_evalset(tmp_path, [BOTH]), ARCHITECTURES[1:], model=model)
    assert set(run.tool_calls.query("tool == 'count'").outcome) == {"unknown_tool"}
    assert run.attempts[["passed", "tool_selection_errors"]].values.tolist() == [[True, 1]] * 5


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ('{"code": "Z9', "its arguments are not a JSON object"),
        ('{"code": 9}', "9 is not of type 'string' at $.code"),
    ],
)
def test_bad_arguments_do_not_run_and_the_model_goes_on(shop, live, arguments, problem):
    run, server = live(shop, model=first_lookup(lambda: does(call("track", arguments))))
    assert errors_seen(server) == {
        f"Error: track did not run, because {problem}. Correct the arguments."
    }
    assert (
        run.tool_calls.query("tool == 'track'").outcome.tolist()
        == ["bad_arguments", "declared"] * 6
    )
    assert run.attempts[["passed", "tool_selection_errors"]].values.tolist() == [[True, 0]] * 6
    assert run.turns.wrong_arguments.tolist() == [1] * 6


@pytest.mark.parametrize("made", [[], ["Z8"], ["Z9", "Z9"]], ids=["none", "wrong", "twice"])
def test_a_claimed_refund_passes_only_if_it_was_made_as_expected(tmp_path, live, made):
    case = {
        **WHERE,
        "calls": [{**TRACK, "tool": "refund", "result": "Refunded"}],
        "facts": ["refunded"],
        "answer": "Refunded.",
    }

    def model(request):
        if "refund" not in request.tools:
            return None
        refunds = [call("refund", code=code) for code in made]
        return does(*refunds) if made and "Refunded" not in results(request) else says("Refunded.")

    run, _ = live(write_evalset(tmp_path, [case]), model=model)
    assert run.attempts[["status", "passed"]].values.tolist() == [["ok", False]] * 6


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("raise ValueError('no parcel')", "Error: track failed. ValueError: no parcel"),
        ("time.sleep(60)", "Error: track timed out after 0.2 s."),
    ],
    ids=["raises", "hangs"],
)
def test_a_tool_that_raises_or_hangs_is_an_error_for_the_model(tmp_path, live, body, expected):
    domains = {**DOMAINS, "orders": {"tools": [{"code": "tools.py:track", "writes": False}]}}
    evalset = write_evalset(
        tmp_path, domains=domains, tools_py=f"import time\ndef track(code: str):\n    {body}\n"
    )
    run, server = live(evalset, config={"limits": {"tool_timeout_s": 0.2}})
    assert errors_seen(server) == {expected}
    assert set(run.attempts.status) == {"ok"}


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (lambda: says(" "), "the reply was empty"),
        (
            lambda: says("It is in Leeds an", cut_off=True),
            "the reply was cut off at the token limit",
        ),
    ],
    ids=["empty", "cut off"],
)
@pytest.mark.parametrize("where", ["first call", "specialist"])
def test_an_empty_or_cut_off_reply_fails_the_attempt(shop, live, reply, reason, where):
    run, _ = live(
        shop, model=lambda r: reply() if where == "first call" or "track" in r.tools else None
    )
    assert (
        run.attempts[["status", "reason", "passed"]].values.tolist()
        == [["failed", reason, False]] * 6
    )
    assert run.calls.dropna(subset="fault").bucket.isna().all()
    assert where == "specialist" or run.attempts.coordination_ratio.isna().all()


def random_model(seed):
    domains = [*DOMAINS, "nowhere"]

    def model(request):
        dice = random.Random(f"{seed} {request.system} {request.messages}")
        moves = [
            call(f"transfer_to_{dice.choice(domains)}"),
            call(f"delegate_to_{dice.choice(domains)}", objective=f"job {dice.random()}"),
            call(
                "route",
                routes=[
                    {"domain": d, "question": f"q {dice.random()}"} for d in dice.sample(domains, 2)
                ],
            ),
            call("load_skill", domains=dice.sample(domains, 1)),
            call("track", code="Z9"),
            call("history"),
            call("rule", "{broken"),
            call("count", item=[]),
            call("invented tool"),
        ]
        offered = [move for move in moves if move.name in request.tools]
        picked = dice.choices(moves + offered * 5, k=dice.choice([0, 1, 1, 1, 2, 3]))
        text = dice.choice(["", "Hm."] if picked else ["Leeds"] * 12 + [""])
        usage = Usage(dice.randint(1, 900), dice.randint(1, 90))
        return Reply(text, [call(move.name, move.arguments) for move in picked], usage)

    return model


@pytest.mark.parametrize("seed", range(2))
def test_a_random_model_breaks_no_rule(tmp_path, live, seed):
    """The server refuses, and the fixture fails on, any request that breaks the pairing rule."""
    cases = [{"id": c.pop("id"), "turns": [c, c]} for c in numbered(5)]
    run, server = live(
        write_evalset(tmp_path, cases),
        config={"limits": {"calls_per_turn": 12}},
        model=random_model(seed),
    )
    assert len(run.attempts) == 30
    assert run.turns.calls.max() == 12
    assert {"ok", "capped"} <= set(run.attempts.status) <= {"ok", "capped", "failed"}
    assert set(run.attempts.query("status == 'failed'").reason) <= {"the reply was empty"}
    assert totals(run.as_json()) == server.totals()
    replayed = archlab.compare(model=f"replay:{run.path}")
    assert replayed.as_json()["arms"] == run.as_json()["arms"]


def test_a_stray_key_in_a_route_is_no_visit_to_a_domain(shop, live):
    asked = [{"domain": "orders", "question": WHERE["question"]}]
    stray = call("route", routes=asked, stock=[{"domain": "stock", "question": "policy"}])
    run, _ = live(shop, "router", model=lambda r: does(stray) if "route" in r.tools else None)
    assert run.calls.agent.tolist() == ["router", "orders", "orders"]
    assert run.attempts.tool_selection_errors.tolist() == [0]

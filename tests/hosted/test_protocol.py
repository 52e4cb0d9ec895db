import json
from contextlib import ExitStack

import pytest

import archlab
from hosted.stage import Stage
from kit import BOTH, DOMAINS, WHERE, serving, write_evalset

RESPONSE_USD = (1000 * 2 + 100 * 10) / 1e6


@pytest.fixture
def play(shop):
    with ExitStack() as stack:

        def run(script=None, arch="hosted", evalset=shop, **settings):
            stage = stack.enter_context(serving(Stage(evalset, script)))
            return archlab.compare(
                arch, evalset, "openai:gpt-6.1-sol", base_url=stage.url, **settings
            ), stage

        yield run


def outcome(run):
    (score,) = run.tally.scores
    return score.status, score.reason


def test_both_arms_send_the_same_request_but_for_delegation(play, tmp_path):
    run, stage = play(
        arch="hosted,hosted-single", evalset=write_evalset(tmp_path / "both", [BOTH]), concurrency=1
    )
    assert run.attempts.passed.all()
    assert [(h["OpenAI-Beta"], h.getall("Authorization")) for h in stage.headers] == [
        ("responses_multi_agent=v1", ["Bearer sk-test-0123456789"])
    ] * 2
    team, alone, continuation = stage.events("response.create")
    assert (team["multi_agent"], alone["multi_agent"]) == (
        {"enabled": True, "max_concurrent_subagents": 3},
        {"enabled": False},
    )
    assert (
        team["instructions"].startswith(alone["instructions"])
        and "spawn" not in alone["instructions"]
    )
    assert {key for key in team if team[key] != alone[key]} == {"multi_agent", "instructions"}
    assert team["store"] is False
    assert len(stage.events("response.inject")) == len(continuation["input"]) == 2
    assert continuation["previous_response_id"].startswith("resp_")


def test_a_team_hides_its_calls_and_ratios_and_shows_its_actions(play, tmp_path, cli):
    run, _ = play(evalset=write_evalset(tmp_path / "both", [BOTH]))
    arm = run.as_json()["arms"]["hosted"]
    assert [arm[name] for name in ("calls", "coordination_ratio", "transcript_ratio")] == [None] * 3
    assert (arm["team_sizes"], arm["team_depth"], arm["hosted_actions"]) == (
        {"2": 1},
        1,
        {"spawn_agent": 2},
    )
    assert cli("gate", run.path).code == 2
    journal = [json.loads(line) for line in (run.path / "journal.jsonl").read_text().splitlines()]
    assert [journal[i]["event"]["type"] for i in (0, -1)] == [
        "response.create",
        "response.completed",
    ]


def test_turns_share_one_socket(play, tmp_path):
    turn = {name: value for name, value in WHERE.items() if name != "id"}
    run, stage = play(evalset=write_evalset(tmp_path / "chat", [{"turns": [turn, turn]}]))
    assert (len(stage.headers), run.turns.passed.tolist()) == (1, [True, True])
    assert ["previous_response_id" in event for event in stage.events("response.create")] == [
        False,
        True,
    ]


def test_function_calls_run_at_once_and_together(play, tmp_path):
    tools = (
        "import threading\nboth = threading.Barrier(2, timeout=5)\ndef track(code: str):\n    "
        "both.wait()\n    return 'In Leeds'\n"
    )
    calls = [{"tool": "track", "args": {"code": code}} for code in ("Z9", "Z8")]
    domains = {**DOMAINS, "orders": {"tools": [{"code": "tools.py:track", "writes": False}]}}
    run, _ = play(
        arch="hosted,hosted-single",
        evalset=write_evalset(tmp_path / "pair", [{**WHERE, "calls": calls}], domains, tools),
        concurrency=1,
    )
    assert run.tool_calls.result.tolist() == ["In Leeds"] * 4


def test_a_late_injection_goes_into_a_continuation_and_the_tool_runs_once(play):
    async def script(session, body):
        await session.begin()
        if "previous_response_id" in body:
            await session.say(f"It is {body['input'][0]['output']}")
            return await session.end()
        await session.call()
        late = await session.receive()
        await session.end()
        return await session.too_late(late)

    run, _ = play(script)
    assert (run.turns.answer[0], len(run.tool_calls)) == ("It is In Leeds", 1)
    assert run.attempts.cost_usd[0] == pytest.approx(2 * RESPONSE_USD)


def test_acknowledgements_after_the_end_are_drained_and_duplicates_dropped(play):
    async def script(session, body):
        await session.begin()
        await session.call()
        await session.call()
        await session.receive()
        await session.say("In Leeds")
        await session.end()
        await session.end()
        await session.emit("response.inject.created", response_id="resp_0")

    run, stage = play(script)
    assert (outcome(run), len(stage.events("response.inject")), len(run.tool_calls)) == (
        ("ok", None),
        1,
        1,
    )
    assert run.attempts.cost_usd[0] == pytest.approx(RESPONSE_USD)
    assert "response.inject.created" in (run.path / "journal.jsonl").read_text().splitlines()[-1]


def test_the_latest_valid_root_answer_is_kept(play, tmp_path):
    async def script(session, body):
        await session.begin()
        if "previous_response_id" in body:
            await session.say("")
            await session.say("Anything else?")
            return await session.end()
        await session.say('{"city": "York"}')
        await session.say('{"city": "Leeds"}', phase=None)
        await session.say('{"city": "Hull"}', agent="/root/helper")
        await session.say('{"city": "Bath"}', phase="commentary")
        await session.call()
        late = await session.receive()
        await session.end()
        return await session.too_late(late)

    run, _ = play(
        script,
        evalset=write_evalset(
            tmp_path / "json", answer_schema={"type": "object", "required": ["city"]}
        ),
    )
    assert run.turns.answer[0] == '{"city": "Leeds"}'


def test_a_subagent_counts_only_if_it_was_spawned_and_did_work(play):
    async def script(session, body):
        await session.begin()
        for path in ("/root/idle", "/root/busy", "/root/busy/deep"):
            await session._spawn(path)
        await session.item(
            "agent_message", "/root/idle", author="/root", recipient="/root/idle", content=[]
        )
        await session.item(
            "agent_message", "/root", author="/root/busy", recipient="/root", content=[]
        )
        for agent in ("/root/busy/deep", "/root/never_spawned", "/root"):
            await session.say("In Leeds", agent)
        await session.end()

    (team,) = play(script)[0].tally.scores[0].teams
    assert (team.subagents, team.depth) == (["/root/busy", "/root/busy/deep"], 2)


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ([f"/root/a{n}" for n in range(11)], ("ok", None)),
        ([f"/root/a{n}" for n in range(12)], ("capped", "ceiling of 12 agents")),
        (["/root/a/b/c"], ("ok", None)),
        (["/root/a/b/c/d"], ("capped", "ceiling of depth 3")),
    ],
)
def test_the_client_enforces_the_ceilings(play, paths, expected):
    async def script(session, body):
        await session.begin()
        for path in paths:
            await session._spawn(path)
        await session.say("In Leeds")
        await session.end()

    run, _ = play(script)
    assert outcome(run) == expected
    assert (run.tally.scores[0].cost_usd is None) == (expected[0] == "capped")


def test_a_bad_call_gets_the_shared_error_text(play):
    async def script(session, body):
        await session.begin()
        await session.call(name="invented")
        await session.collect(1)
        await session.say("In Leeds")
        await session.end()

    run, stage = play(script)
    assert stage.events("response.inject")[0]["input"][0]["output"].startswith(
        "Error: you have no tool named invented"
    )
    assert run.attempts.tool_selection_errors[0] == 1


async def error_frame(session):
    await session.emit(
        "error", status=500, error={"type": "server_error", "message": "sk-test-0123456789 broke"}
    )


async def failed(session):
    await session.end("failed", error={"code": "server_error", "message": "It broke."})


async def incomplete(session):
    await session.end("incomplete", incomplete_details={"reason": "max_output_tokens"})


async def closed(session):
    await session.socket.close()


async def silence(session):
    pass


async def wrong_id(session):
    await session.call()
    inject = await session.receive()
    await session.emit(
        "response.inject.failed",
        response_id="x",
        input=inject["input"],
        error={"code": "response_not_found", "message": "No."},
    )


@pytest.mark.parametrize(
    ("fault", "status", "cost"),
    [
        (error_frame, "provider_error", None),
        (failed, "provider_error", RESPONSE_USD),
        (incomplete, "failed", RESPONSE_USD),
        (closed, "provider_error", None),
        (silence, "capped", None),
        (wrong_id, "provider_error", None),
    ],
)
def test_a_fault_ends_the_attempt_with_no_retry_and_no_invented_cost(play, fault, status, cost):
    async def script(session, body):
        await session.begin()
        await session.say("In Leeds")
        await fault(session)

    run, stage = play(
        script, config={"limits": {"seconds_per_turn": 0.5 if fault is silence else 60}}
    )
    (score,) = run.tally.scores
    assert (score.status, score.cost_usd, score.passed) == (status, pytest.approx(cost), False)
    assert len(stage.headers) == len(stage.events("response.create")) == 1
    assert run.tally.spend.held_usd == (0 if cost else 2)
    assert "sk-test" not in "".join(path.read_text() for path in run.path.iterdir())


def test_an_exhausted_balance_stops_the_run(play):
    async def script(session, body):
        await session.emit(
            "error", status=429, error={"type": "insufficient_quota", "message": "No credit."}
        )

    with pytest.raises(archlab.RunStopped, match="balance") as stop:
        play(script)
    assert archlab.load(stop.value.run).tally.spend.against_budget_usd == 0


@pytest.mark.parametrize("model", ["ollama:m", "chat:m"])
def test_other_models_are_refused(cli, model):
    refused = cli(
        "compare", "--arch", "hosted", "--model", model, "--base-url", "http://127.0.0.1:9/v1"
    )
    assert (refused.code, "needs OpenAI's hosted mode" in refused.err) == (2, True)

import json
from pathlib import Path

import pytest

import archlab
from archlab.harness.judge import read_ruling
from kit import WHERE, error, numbered, says, write_evalset

ESSAY = {name: value for name, value in WHERE.items() if name != "facts"}
SCORER = """
def score(given):
    passed = given.key["city"] in given.answer
    return {"passed": passed, "reason": "wrong city", "scores": {"length": len(given.answer)}}
"""


def judging(request):
    if request.system.startswith("You grade"):
        return says(
            "FAIL. It is vague."
            if "(0)" in json.loads(request.messages[0].text)["question"]
            else "PASS"
        )
    return None


def judged(server):
    return [request for request in server.requests if request.system.startswith("You grade")]


@pytest.fixture
def essays(tmp_path):
    return write_evalset(tmp_path / "shop", numbered(4, ESSAY))


def test_a_long_answer_is_unscored_without_a_judge(essays, live):
    assert live(essays, "single")[0].arms["single"].pass_rate is None


def test_the_judge_is_blind_kept_apart_and_asked_once(essays, serve, model, cli):
    server = serve(essays, model=judging)
    summary = cli(
        "compare",
        "--arch",
        "single,handoffs",
        "--evalset",
        essays,
        "--model",
        model,
        "--base-url",
        server.url,
        "--judge",
        model,
        "--json",
    ).json
    assert [(arm["pass_rate"], arm["calls"]) for arm in summary["arms"].values()] == [
        (0.75, 8),
        (0.75, 12),
    ]
    assert summary["judge"]["calls"] == len(judged(server)) == 4
    assert summary["judge"]["cost_usd"] + summary["spend"]["cost_usd"] == pytest.approx(
        server.billed_usd()
    )
    assert not any(
        arm in str(request.body) for request in judged(server) for arm in ("single", "handoffs")
    )
    assert cli("report", summary["run"], "--judge", model, "--json").json == summary
    assert archlab.compare(model=f"replay:{summary['run']}").as_json()["arms"] == summary["arms"]
    assert len(judged(server)) == 4


@pytest.mark.parametrize(
    ("text", "passed"),
    [
        ("**PASS** It does not FAIL anywhere.", True),
        ("Fail. It is vague.", False),
        ('{"pass": false}', False),
        ('{"verdict": "pass"}', True),
        ("The city is wrong.\n\nFAIL", False),
        ("It does not PASS.", None),
        ("Passable.", None),
    ],
)
def test_a_ruling_is_read_or_left_unknown(text, passed):
    assert read_ruling(text) is passed


def test_the_judge_counts_toward_the_budget(essays, serve, model, cli):
    server = serve(essays, model=judging)
    run = archlab.compare("single", essays, model, base_url=server.url)
    spent = server.billed_usd()
    assert cli("report", run.path, "--judge", model, "--budget", spent).code == 3
    assert not judged(server)
    assert (
        cli("resume", run.path, "--budget", 1, "--json").json["arms"]["single"]["pass_rate"] == 0.75
    )


def test_an_answer_that_the_judge_never_saw_is_unscored(essays, serve, model):
    async def fault(http, number, request):
        return (
            error(400)
            if request.system.startswith("You grade") and "(0)" in request.messages[0].text
            else None
        )

    server = serve(essays, model=judging, fault=fault)
    run = archlab.compare("single", essays, model, base_url=server.url, judge=model)
    assert run.attempts.passed.isna().tolist() == [True, False, False, False]


def test_a_python_function_can_be_the_scorer(tmp_path, cli):
    cases = [
        {**case, "key": {"city": city}}
        for case, city in zip(numbered(2, ESSAY), ["Leeds", "York"], strict=True)
    ]
    run = archlab.compare(
        "single", write_evalset(tmp_path / "shop", cases, tools_py=SCORER, scorer="tools.py:score")
    )
    assert run.turns[["passed", "faults", "length"]].values.tolist() == [
        [True, "", 57],
        [False, "wrong city", 57],
    ]
    Path("shop/tools.py").write_text("def score(given):\n    return True\n")
    assert cli("report", run.path, "--json").json["arms"]["single"]["pass_rate"] == 0.5
    assert cli("report", run.path, "--regrade", "--json").json["arms"]["single"]["pass_rate"] == 1


def test_a_broken_scorer_loses_no_attempt(tmp_path, cli):
    evalset = write_evalset(
        tmp_path / "shop", tools_py="def score(given):\n    return 1 / 0\n", scorer="tools.py:score"
    )
    refused = cli("compare", "--arch", "single", "--evalset", evalset, "--out", "run")
    assert (refused.code, "ZeroDivisionError" in refused.err) == (2, True)
    assert archlab.load("run").attempts[["status", "ungraded"]].values.tolist() == [["ok", True]]

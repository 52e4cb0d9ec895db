import asyncio
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from xml.etree import ElementTree

import pytest
from inline_snapshot import snapshot

import archlab
from kit import ARCHITECTURES, DOMAINS, WHERE, numbered, says, write_evalset


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (
            ["--arch", "handofs"],
            "Did you mean 'handoffs'? Choose from: single, handoffs, subagents",
        ),
        (["--evalset", "suport"], "Did you mean 'support'? Choose from:"),
        (
            ["--model", "gpt-6"],
            "Choose from: ideal, openai:NAME, ollama:NAME, chat:NAME, replay:RUN",
        ),
        (["--model", "openai:"], "Unknown model 'openai:'"),
        (["--model", "openai:gpt-6.1-sol"], "needs OPENAI_API_KEY"),
        (["--model", "chat:m"], "needs --base-url"),
        (["--model", "chat:m", "--base-url", "localhost:8000"], "not a web address"),
        (["--base-url", "http://127.0.0.1:9"], "needs a live model"),
        (["--model", "replay:nowhere"], "nowhere is not a run"),
        (["--arch", "missing.py:build"], "missing.py"),
        (["--config", "missing.yaml"], "missing.yaml"),
        (["--temperature", "3"], "--temperature: got 3.0. Write a number of at most 2."),
        (["--judge-base-url", "http://127.0.0.1:9"], "Add --judge"),
        (["--budget", "-1"], "--budget: got -1.0. Write a number of at least 0."),
        (["--budget", "nan"], "budget"),
    ],
)
def test_bad_input_gets_one_clear_line_and_exit_2(cli, monkeypatch, arguments, said):
    monkeypatch.delenv("OPENAI_API_KEY")
    refused = cli("compare", *arguments)
    assert (refused.code, refused.out, refused.err.count("\n")) == (2, "", 1)
    assert said in refused.err
    assert not Path("runs").exists()


def test_the_table_fits_100_columns_and_says_that_it_is_modelled(support_run, cli):
    printed = cli("report", support_run.path).out
    assert max(map(len, printed.splitlines())) <= 100
    assert "Modelled, not measured" in printed
    assert [printed.count(f"\n {arm} ") for arm in ARCHITECTURES] == [6] * 6
    assert "router cannot serve 3 cases" in printed


def test_json_is_all_that_stdout_holds_even_if_a_tool_prints(tmp_path, cli):
    domains = {**DOMAINS, "orders": {"tools": [{"code": "tools.py:track", "writes": False}]}}
    tools = "print('loading')\ndef track(code: str):\n    print('noise')\n    return 'In Leeds'\n"
    summary = cli(
        "compare",
        "--arch",
        "Supervisor, single",
        "--evalset",
        write_evalset(tmp_path, domains=domains, tools_py=tools),
        "--json",
    ).json
    assert {arm: figures["calls"] for arm, figures in summary["arms"].items()} == {
        "subagents": 4,
        "single": 2,
    }
    assert cli("report", summary["run"], "--json").json == summary


def test_limit_draws_across_tags():
    assert archlab.compare("single", limit=6).attempts.tags.nunique() == 6


def test_arms_take_turns_to_go_first(tmp_path):
    run = archlab.compare(
        "single,skills,router", write_evalset(tmp_path, numbered(3)), concurrency=1
    )
    order = [trace.id for trace in run.traces()]
    assert [attempt.arm for attempt in order[::3]] == ["single", "skills", "router"]
    assert [len({attempt.case for attempt in order[i : i + 3]}) for i in (0, 3, 6)] == [1, 1, 1]


def test_the_api_works_inside_a_running_event_loop(shop):
    async def as_in_jupyter():
        return archlab.compare(["single", "sdk-handoffs"], shop, repeats=2)

    run = archlab.load(asyncio.run(as_in_jupyter()).path)
    frames = [run.summary, run.attempts, run.turns, run.calls, run.tool_calls]
    assert [len(frame) for frame in frames] == [2, 4, 4, 10, 6]


def test_the_gate_fails_on_an_arm_that_is_over_the_line(support_run, cli, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    failed = cli(
        "gate", support_run.path, "--arch", "handoffs,subagents", "--junit", "out/gate.xml"
    )
    assert failed.code == 1
    assert failed.out.splitlines()[1:] == snapshot(
        [
            "PASS  handoffs  coordination_ratio: median 0.224 is within 0.30",
            "FAIL  subagents  coordination_ratio: median 0.445 is over 0.30",
            "      output tokens: routing 2,498, work 1,052, answer 2,131, relay 2,033",
            "      worst cases: account-to-plan (0.74), reply-to-setting (0.72), "
            "encryption-and-region (0.68)",
        ]
    )
    cases = ElementTree.parse("out/gate.xml").findall(".//testcase")
    assert [(case.get("name"), case.find("failure") is not None) for case in cases] == [
        ("handoffs", False),
        ("subagents", True),
    ]
    assert "| subagents | coordination\\_ratio | FAIL |" in Path("summary.md").read_text()


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["--arch", "single,handoffs,skills,sdk-handoffs"], 0),
        (["--max-coordination", "0.6"], 0),
        (["--arch", "single", "--max-coordination", "0"], 0),
        (["--arch", "handoffs", "--ratio", "transcript"], 1),
        (["--arch", "nobody"], 2),
        (["--max-coordination", "30"], 2),
    ],
)
def test_the_gates_exit_codes(support_run, cli, arguments, code):
    assert cli("gate", support_run.path, *arguments).code == code


@pytest.mark.parametrize(("unlabelled", "code"), [(1, 0), (2, 2)])
def test_the_gate_cannot_tell_past_a_tenth_without_a_ratio(tmp_path, cli, unlabelled, code):
    cases = [*numbered(10 - unlabelled), *({"question": f"Hm {n}?"} for n in range(unlabelled))]
    assert cli("gate", archlab.compare("single", write_evalset(tmp_path, cases)).path).code == code


def test_other_peoples_text_cannot_steer_the_terminal(tmp_path, serve, cli):
    evalset = write_evalset(tmp_path, [{**WHERE, "tags": ["[red]\x1b[2J"]}], name="[/bold]\x1b]0;x")
    server = serve(evalset, model=lambda _: says("\x1b[31m[link=x]"))
    run = archlab.compare("single", evalset, "chat:m", base_url=server.url)
    printed = (
        cli("report", run.path).out + cli("gate", run.path).out + cli("show", run.path, "where").out
    )
    assert "\x1b" not in printed
    assert all(text in printed for text in ("[red]\\x1b[2J", "[/bold]", "[link=x]"))


def test_help_imports_nothing_heavy():
    check = (
        "import sys, archlab.cli; print(*{'pydantic', 'pandas', 'langchain', 'agents'} & "
        "set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == ""


def test_the_footnote_explains_only_the_marks_that_the_table_has(shop, cli):
    lone, pair = (
        cli("compare", "--arch", arms, "--evalset", shop).out
        for arms in ("single", "single,skills")
    )
    assert ["* cheapest" in lone, "* cheapest" in pair, "? unknown" in pair] == [False, True, False]


def test_a_run_without_a_scorer_cannot_be_graded_again(support_run, cli):
    refused = cli("report", support_run.path, "--regrade")
    assert (refused.code, "ran without a scorer" in refused.err) == (2, True)


def test_the_version(cli):
    assert cli("--version").out == f"archlab {version('archlab')}\n"

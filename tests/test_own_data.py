"""From a user's files to a comparison, through the command line."""

import json
from pathlib import Path

import pytest

import archlab
from kit import BOTH, DOMAINS, WHERE, write_evalset

SGD = Path(__file__).parents[2] / "shared/data/sgd"
TOOLS = """
def track(code: str):
    return "In Leeds"

def rule(topic: str):
    return "Returns within 30 days"
"""


def test_labels_drafted_from_one_arm_can_be_corrected_and_give_a_floor(tmp_path, serve, cli):
    domains = {"orders": {"tools": ["tools.py:track"]}, "policy": {"tools": ["tools.py:rule"]}}
    hop = {
        **BOTH,
        "calls": [BOTH["calls"][0], {"tool": "rule", "args": {"topic": "Leeds"}, "step": 2}],
    }
    server = serve(write_evalset(tmp_path / "shop", [WHERE, hop], domains, TOOLS, writes=False))
    Path("logged.csv").write_text(f'Question\n{WHERE["question"]}\n"{hop["question"]}"\n')
    run = archlab.compare(
        "single,router", "shop", "chat:m", base_url=server.url, cases="logged.csv"
    )
    assert run.summary.pass_rate.isna().all() and run.verdict.use is None
    asked = len(server.requests)

    assert cli("label", run.path, "--arch", "single", "--out", "labels.jsonl").code == 0
    assert cli("label", run.path, "--arch", "single", "--out", "labels.jsonl").code == 2
    drafted = cli("report", run.path, "--cases", "labels.jsonl", "--json").json
    assert [arm["tool_selection_errors"] for arm in drafted["arms"].values()] == [0, 1]
    assert (
        "Labels drafted from what single did favour that arm" in drafted["verdict"]["sentences"][-1]
    )

    cases = [json.loads(line) for line in Path("labels.jsonl").read_text().splitlines()]
    assert [call.get("step", 1) for call in cases[1]["calls"]] == [1, 2]
    checked = [
        {**case, "model_labelled": None, "facts": known["facts"]}
        for case, known in zip(cases, [WHERE, hop], strict=True)
    ]
    Path("checked.jsonl").write_text("\n".join(map(json.dumps, checked)))
    corrected = cli("report", run.path, "--cases", "checked.jsonl", "--json").json
    assert [arm["pass_rate"] for arm in corrected["arms"].values()] == [1, 0.5]
    assert "drafted" not in str(corrected["verdict"])
    assert len(server.requests) == asked
    assert archlab.compare("single", "shop", cases="checked.jsonl").arms["single"].calls == 5


def test_corrected_labels_may_keep_the_users_own_headings_but_not_change_a_question(tmp_path, cli):
    evalset = write_evalset(tmp_path / "shop", domains=DOMAINS, columns={"question": "Frage"})
    spec = evalset / "evalset.yaml"
    spec.write_text(spec.read_text().replace("cases.jsonl", "cases.csv"))
    (evalset / "cases.csv").write_text("id;Frage;expected_tools\n1;Wo ist Z9?;track\n")
    run = archlab.compare("single", evalset)
    assert cli("report", run.path, "--cases", evalset / "cases.csv").code == 0
    Path("other.csv").write_text("id;Frage\n1;Wann kommt Z9?\n")
    assert "asks another question" in cli("report", run.path, "--cases", "other.csv").err


def test_check_reports_without_running_anything(shop, cli):
    assert "Context of each domain" in cli("check", shop).out
    assert [domain["domain"] for domain in cli("check", shop, "--json").json["domains"]] == list(
        DOMAINS
    )
    assert not Path("runs").exists()


@pytest.mark.skipif(not SGD.exists(), reason="the Schema-Guided Dialogue sample is not here")
def test_imported_dialogues_run_through_every_architecture(cli):
    assert "17 domains, 30 tools, 60 conversations" in cli("import", "sgd", SGD, "--out", "sgd").out
    run = archlab.compare("all", "sgd", limit=8)
    assert set(run.attempts.status) == {"ok"} and run.attempts.passed.all()

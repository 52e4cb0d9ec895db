"""Nothing that was paid for is lost, and nothing is paid for twice."""

import json
import random
import resource
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest

import archlab
from archlab.store import RunWriter
from kit import BOTH, COMMAND, error, numbered, totals, write_evalset

PRICED = "chat:gpt-6.1-sol"


@pytest.fixture
def evalset(tmp_path):
    return write_evalset(tmp_path / "shop", numbered(8, BOTH))


def compare(evalset, server, arch="all"):
    return [
        "compare",
        "--arch",
        arch,
        "--evalset",
        str(evalset),
        "--model",
        PRICED,
        "--base-url",
        server.url,
        "--out",
        "run",
    ]


def start(arguments, **settings):
    return subprocess.Popen(
        [*COMMAND, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **settings,
    )


def wait_for_requests(server, count, process):
    while len(server.requests) < count:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.002)


def assert_whole(run, server, attempts):
    ends = [json.loads(line) for line in Path("run/records.jsonl").read_text().splitlines()]
    finished = Counter(tuple(r["attempt"].values())[:3] for r in ends if r["kind"] == "attempt")
    assert (len(finished), set(finished.values())) == (attempts, {1})
    assert run.attempts.passed.all()
    spend = run.tally.spend
    assert spend.calls <= len(server.requests) <= spend.calls + spend.unknown_cost_calls
    assert spend.calls == run.attempts.calls.sum() + run.tally.abandoned.calls


def test_repeated_kills_at_random_moments_lose_and_repeat_nothing(evalset, serve):
    server, dice = serve(evalset, delay_s=0.02), random.Random(1)
    for arguments in [compare(evalset, server), ["resume", "run"], ["resume", "run"]]:
        with start(arguments) as process:
            wait_for_requests(server, len(server.requests) + dice.randint(5, 50), process)
            time.sleep(dice.random() / 50)
            process.kill()
    run = archlab.resume("run")
    assert_whole(run, server, 48)
    assert run.tally.abandoned.tries > 0
    assert run.attempts.calls.sum() == 8 * 27
    asked = len(server.requests)
    archlab.resume("run")
    assert len(server.requests) == asked


def test_ctrl_c_exits_3_and_keeps_the_replies_in_flight(evalset, serve):
    server = serve(evalset, delay_s=0.05)
    with start(compare(evalset, server, "sdk-handoffs")) as process:
        wait_for_requests(server, 8, process)
        process.send_signal(signal.SIGINT)
        _, err = process.communicate()
    assert (process.returncode, err.splitlines()[-1]) == (
        3,
        "Stopped: Interrupted. Go on with: archlab resume run",
    )
    run = archlab.resume("run")
    assert_whole(run, server, 8)
    assert run.tally.spend.cost_usd == pytest.approx(server.billed_usd())


def test_a_full_disk_stops_the_run_and_its_torn_line_is_dropped(evalset, serve, cli):
    server = serve(evalset)
    limit = 12_000
    with start(
        compare(evalset, server, "sdk-handoffs"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    ) as process:
        _, err = process.communicate()
    assert process.returncode == 3
    assert "Cannot write to run: File too large" in err
    assert Path("run/records.jsonl").stat().st_size == limit
    assert cli("gate", "run").code == 2
    assert_whole(archlab.resume("run"), server, 8)


def test_resume_retries_provider_errors_and_nothing_else(tmp_path, serve, cli):
    async def fault(http, number, request):
        return (
            error(400) if "(0)" in request.messages[0].text and len(request.messages) > 1 else None
        )

    def edit(reply):
        if reply["choices"][0]["message"]["content"]:
            reply["choices"][0]["finish_reason"] = "length"

    server = serve(evalset := write_evalset(tmp_path / "shop", numbered(2)), fault=fault, edit=edit)
    first = cli(*compare(evalset, server, "single"), "--json")
    assert (first.code, first.json["arms"]["single"]["statuses"]) == (
        0,
        {"provider_error": 1, "failed": 1},
    )
    server.fault = server.edit = None
    second = cli("resume", "run", "--json").json
    assert second["arms"]["single"]["statuses"] == {"ok": 1, "failed": 1}
    assert (totals(second)["calls"], second["abandoned"]["calls"], len(server.usages)) == (4, 1, 5)
    assert second["spend"]["cost_usd"] == pytest.approx(server.billed_usd())


def test_resume_names_what_changed(shop, cli):
    archlab.compare("single", shop, out="run")
    (shop / "cases.jsonl").write_text((shop / "cases.jsonl").read_text().replace("Leeds", "York"))
    manifest = json.loads(Path("run/manifest.json").read_text())
    manifest["versions"]["langgraph"] = "0.1"
    Path("run/manifest.json").write_text(json.dumps(manifest))
    refused = cli("resume", "run")
    assert refused.code == 2
    assert "this changed: the file cases.jsonl; the version of langgraph." in refused.err


def test_resume_works_from_another_folder(tmp_path, shop, monkeypatch):
    archlab.compare("single,skills", "shop", out="runs/one")
    records = Path("runs/one/records.jsonl")
    records.write_bytes(records.read_bytes()[:-20])
    monkeypatch.chdir(shop)
    assert not archlab.load("../runs/one").finished
    assert archlab.resume("../runs/one").attempts.passed.tolist() == [True, True]


def test_two_writers_cannot_share_a_run(shop, cli):
    archlab.compare("single", shop, out="run")
    with RunWriter(Path("run")):
        refused = cli("resume", "run")
    assert (refused.code, "Another process is writing run" in refused.err) == (2, True)


@pytest.mark.parametrize("out", ["run", "shop", "shop/cases.jsonl"])
def test_out_never_overwrites(shop, cli, tmp_path, out):
    archlab.compare("single", shop, out="run")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    assert cli("compare", "--evalset", shop, "--out", out).code == 2
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


def test_a_damaged_record_is_named_and_not_skipped(shop, cli):
    archlab.compare("single", shop, out="run")
    records = Path("run/records.jsonl")
    records.write_text("oops\n" + records.read_text())
    refused = cli("report", "run")
    assert (refused.code, "records.jsonl, line 1, is damaged" in refused.err) == (2, True)


def test_history_is_not_stored_again_with_every_call(tmp_path):
    def size(turns):
        case = {
            "id": "long",
            "turns": [{k: v for k, v in c.items() if k != "id"} for c in numbered(turns)],
        }
        run = archlab.compare("single", write_evalset(tmp_path / str(turns), [case]))
        return sum((run.path / name).stat().st_size for name in ("records.jsonl", "contents.jsonl"))

    assert size(40) < 4.1 * size(10)

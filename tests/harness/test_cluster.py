"""A real Dask scheduler and two workers, on loopback."""

import json
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

import archlab
from kit import BOTH, DOMAINS, numbered, totals, write_evalset

Client = pytest.importorskip("distributed").Client
TOOLS = """
from pathlib import Path
from places import describe

def track(code: str):
    with open(LOG, "a") as log:
        print(__file__, file=log)
    return describe(Path(__file__).with_name("city.txt").read_text())
"""
PRICED = "chat:gpt-6.1-sol"


@pytest.fixture
def cluster(tmp_path):
    elsewhere, file = tmp_path / "elsewhere", tmp_path / "scheduler.json"
    elsewhere.mkdir()
    with ExitStack() as stack:

        def start(program, *arguments):
            loopback = [
                "--host",
                "127.0.0.1",
                "--no-dashboard",
                "--dashboard-address",
                "127.0.0.1:0",
            ]
            command = [
                sys.executable,
                "-m",
                f"distributed.cli.dask_{program}",
                "--scheduler-file",
                file,
            ]
            process = stack.enter_context(
                subprocess.Popen(
                    [*command, *loopback, *arguments], cwd=elsewhere, stderr=subprocess.DEVNULL
                )
            )
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        workers = [start("worker", "--no-nanny", "--nthreads", "1") for _ in range(2)]
        with Client(scheduler_file=str(file), timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield json.loads(file.read_text())["address"], workers


@pytest.fixture
def evalset(tmp_path):
    domains = {**DOMAINS, "orders": {"tools": [{"code": "tools.py:track", "writes": False}]}}
    folder = write_evalset(
        tmp_path / "shop", numbered(8, BOTH), domains, f"LOG = {str(tmp_path / 'log')!r}\n{TOOLS}"
    )
    (folder / "places.py").write_text("def describe(city):\n    return f'In {city}'\n")
    (folder / "city.txt").write_text("Leeds")
    return folder


def test_a_cluster_gives_local_results_holds_the_budget_and_survives_a_kill(
    cluster, evalset, serve, cli
):
    address, workers = cluster
    shutil.copy(Path(__file__).parents[2] / "docs/examples/my_agent.py", "mine.py")
    arms = "single,subagents,mine.py:build"
    remote = archlab.compare(arms, evalset, scheduler=address)
    ran_from = set(Path("log").read_text().splitlines())
    assert len(ran_from) == 2 and str(evalset / "tools.py") not in ran_from
    assert remote.as_json()["arms"] == archlab.compare(arms, evalset).as_json()["arms"]

    async def kill_a_worker(http, number, request):
        if number == 70:
            workers[0].kill()

    server = serve(evalset, fault=kill_a_worker, delay_s=0.02)
    live = [
        "--evalset",
        evalset,
        "--model",
        PRICED,
        "--base-url",
        server.url,
        "--scheduler",
        address,
    ]
    assert cli("compare", "--arch", arms, *live, "--budget", 0.02, "--out", "run").code == 3
    assert 0 < server.billed_usd() <= 0.02
    assert cli("resume", "run", "--budget", 5, "--scheduler", address).code == 0
    run = archlab.load("run")
    assert workers[0].poll() is not None
    assert (len(run.attempts), run.attempts.passed.all()) == (24, True)
    assert totals(run.as_json())["calls"] == totals(remote.as_json())["calls"]
    assert run.tally.abandoned.tries > 0


def test_local_workers(shop, cli):
    assert (
        cli("compare", "--arch", "sdk-handoffs", "--evalset", shop, "--workers", 1, "--json").json[
            "arms"
        ]["sdk-handoffs"]["calls"]
        == 3
    )

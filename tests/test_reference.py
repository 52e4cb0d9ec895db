"""The stored run of a real model still opens, replays, and says what the README says."""

import re
from pathlib import Path

import archlab
from archlab.reports import tables

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "runs/reference/support"


def test_a_replay_reproduces_the_reference_run():
    stored = archlab.load(REFERENCE)
    replayed = archlab.compare(model=f"replay:{REFERENCE}")
    assert stored.finished and len(stored.attempts) == 168
    assert replayed.as_json()["arms"] == stored.as_json()["arms"]
    assert replayed.verdict == stored.verdict


def test_the_readme_shows_todays_floor():
    floor = archlab.compare("single,handoffs,subagents")
    for row in tables.overall(floor).rows:
        assert " ".join(row) in readme()
    assert floor.verdict.sentences[0] in readme()


def test_the_readme_shows_the_reference_run_beside_its_floor():
    live = archlab.load(REFERENCE)
    floor = archlab.compare(list(live.arms), limit=24)
    assert floor.cases == live.cases
    for real, ideal in zip(tables.overall(live).rows, tables.overall(floor).rows, strict=True):
        assert " ".join([*ideal[:3], ideal[9], *real[1:3], *real[5:10]]) in readme()
    assert str(live.verdict) in readme()


def readme():
    return " ".join(re.sub(r"[|>]", " ", (ROOT / "README.md").read_text()).split())

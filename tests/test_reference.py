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
    assert stored.finished and len(stored.attempts) == 140
    assert replayed.as_json()["arms"] == stored.as_json()["arms"]
    assert replayed.verdict == stored.verdict


def test_the_readme_shows_todays_figures():
    readme = " ".join(re.sub(r"[|>]", " ", (ROOT / "README.md").read_text()).split())
    floor, live = archlab.compare("single,handoffs,subagents"), archlab.load(REFERENCE)
    for run in (floor, live):
        for row in tables.overall(run).rows:
            assert " ".join(row) in readme
        assert run.verdict.sentences[0] in readme

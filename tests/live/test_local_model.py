"""Run by `make test-live`, which starts the local model."""

import os

import pytest

import archlab

pytestmark = pytest.mark.live


def test_a_real_model_goes_through_every_architecture(cli):
    url = os.environ["ARCHLAB_LIVE_URL"]
    done = cli(
        "compare",
        "--model",
        "ollama:smollm2-tools",
        "--base-url",
        url,
        "--temperature",
        0,
        "--limit",
        3,
        "--out",
        "run",
    )
    print(done.out)
    run = archlab.load("run")
    assert (done.code, len(run.attempts)) == (0, 18)
    assert run.attempts.invalid.isna().all()
    assert not run.attempts.reason.str.contains("the build", na=False).any()
    assert (run.attempts.input_tokens > 0).all()
    routed = run.tool_calls.query("routing and outcome.isna()")
    assert set(routed.arm) == set(run.plan.arms) - {"single"}
    assert "ran" in set(run.tool_calls.outcome)

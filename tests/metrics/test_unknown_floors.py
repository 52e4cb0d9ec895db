"""A case gives every metric that it can, and the ideal model never invents the rest."""

import pytest

import archlab
from kit import TRACK, WHERE, numbered, write_evalset

FIGURES = [
    "calls",
    "input_tokens",
    "output_tokens",
    "cost_usd",
    "p95_latency_s",
    "pass_rate",
    "coordination_ratio",
]


@pytest.mark.parametrize(
    ("case", "known"),
    [
        ({"question": "Where?"}, []),
        ({**WHERE, "calls": None}, []),
        ({**WHERE, "calls": [{"tool": "track"}]}, ["calls", "pass_rate", "coordination_ratio"]),
        (
            {**WHERE, "calls": [{**TRACK, "result": None}]},
            ["calls", "output_tokens", "p95_latency_s", "pass_rate", "coordination_ratio"],
        ),
        ({"question": "Where?", "calls": [TRACK]}, ["calls", "input_tokens", "pass_rate"]),
        ({**WHERE, "answer": None}, FIGURES[:-1]),
        (WHERE, FIGURES),
    ],
    ids=[
        "question",
        "no calls",
        "tool names",
        "no result",
        "no answer or facts",
        "no answer",
        "whole",
    ],
)
def test_what_is_known(tmp_path, case, known):
    arm = archlab.compare("handoffs", write_evalset(tmp_path, [case])).as_json()["arms"]["handoffs"]
    assert [name for name in FIGURES if arm[name] is not None] == known
    assert (arm["calls"], arm["pass_rate"]) in [(None, None), (3, 1)]


@pytest.mark.parametrize(("vague", "ranked"), [(1, True), (2, False)])
def test_a_few_cases_with_a_known_cost_do_not_speak_for_the_rest(tmp_path, vague, ranked):
    cases = numbered(10)
    cases[:vague] = [{**case, "calls": [{"tool": "track"}]} for case in cases[:vague]]
    run = archlab.compare("single,handoffs", write_evalset(tmp_path, cases))
    arm = run.arms["handoffs"]
    figures = [arm.cost_per_case_usd, arm.p95_latency_s, arm.transcript_ratio, run.verdict.use]
    assert [figure is not None for figure in figures] == [ranked] * 4
    assert (arm.calls_per_case, arm.cost_usd) == (3, None)

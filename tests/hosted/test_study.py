import json
from dataclasses import replace
from itertools import accumulate

import pytest

import archlab
from archlab.metrics import arm_means, screen
from archlab.records import Team
from hosted.stage import Stage
from kit import serving


@pytest.fixture(scope="module")
def rehearsal(tmp_path_factory):
    return archlab.study(out=tmp_path_factory.mktemp("study") / "run")


def test_the_rehearsal_runs_all_120_attempts_and_says_what_it_is(rehearsal, cli):
    assert (len(rehearsal.attempts), rehearsal.attempts.passed.all()) == (120, True)
    printed = cli("report", rehearsal.path).out
    assert "A rehearsal" in printed and "Benefit screen (rehearsal)" in printed
    assert max(map(len, printed.splitlines())) <= 100


def test_pairs_alternate_and_at_most_two_run_at_once(rehearsal):
    frames = [
        json.loads(line)["attempt"]
        for line in (rehearsal.path / "journal.jsonl").read_text().splitlines()
    ]
    order = [tuple(attempt.values())[:3] for attempt in frames]
    first = {key: order.index(key) for key in set(order)}
    last = {key: index for index, key in enumerate(order)}
    team_first = [
        last[key] < first[("hosted-single", *key[1:])] for key in first if key[0] == "hosted"
    ]
    alone_first = [last[key] < first[("hosted", *key[1:])] for key in first if key[0] != "hosted"]
    assert (sum(team_first), sum(alone_first)) == (30, 30)
    changes = sorted([*((i, 1) for i in first.values()), *((i, -1) for i in last.values())])
    assert max(accumulate(change for _, change in changes)) == 2


def test_a_live_study_sends_the_studys_settings_and_has_intervals():
    with serving(Stage("casework")) as stage:
        run = archlab.study("openai:gpt-6.1-sol", base_url=stage.url, pairs=1)
    request = stage.events("response.create")[0]
    assert (request["reasoning"], request["text"], request["max_output_tokens"]) == (
        {"effort": "medium"},
        {"verbosity": "medium"},
        32768,
    )
    assert request["prompt_cache_options"] == {"mode": "explicit"}
    assert run.as_json()["study"]["means"]["hosted"]["pass_rate"] == 1
    assert run.comparisons["hosted"].figures["time"].ratio_interval
    assert run.verdict.sentences[0].startswith("Do not split")


@pytest.mark.parametrize(
    ("change", "benefit"),
    [
        ({}, True),
        ({"latencies_s": (86.0,)}, False),
        ({"latencies_s": (200.0,), "cost_usd": 0.5}, True),
    ],
)
def test_the_screen_needs_a_median_ratio_of_at_most_85_percent(rehearsal, change, benefit):
    alone, team = pairs(rehearsal)
    assert screen("c", alone, [replace(score, **change) for score in team], 5).benefit is benefit


@pytest.mark.parametrize(
    "flaw",
    [
        {"status": "provider_error"},
        {"teams": (Team(),)},
        {"passed": False},
        {"grade_scores": {"fact_accuracy": 0.9}},
    ],
)
def test_one_flawed_pair_fails_the_screen(rehearsal, flaw):
    alone, team = pairs(rehearsal)
    assert not screen("c", alone, [replace(team[0], **flaw), *team[1:]], 5).benefit


def test_cases_weigh_the_same_and_failures_stay_in_the_denominator(rehearsal):
    alone, _ = pairs(rehearsal)
    lone = replace(alone[0], case="other", latencies_s=(10.0,), cost_usd=3.0)
    lost = replace(lone, status="provider_error", cost_usd=None)
    means = arm_means([*alone, lone, lost])
    assert (means.time_s, means.cost_per_1000_usd, means.pass_rate, means.unknown_cost) == (
        55,
        2000,
        0.75,
        1,
    )


def pairs(rehearsal):
    def five(arm, seconds):
        scores = (s for s in rehearsal.scores[arm] if s.case == "operations-large")
        return [
            replace(s, latencies_s=(seconds,), cost_usd=1.0, grade_scores={"fact_accuracy": 1.0})
            for s in scores
        ]

    return five("hosted-single", 100.0), five("hosted", 85.0)

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from archlab.metrics import AttemptScore, Buckets, choose, compare_pairs, detectable_gain, summarize
from archlab.metrics.inference import holm, intervals, p95_inference, sign_flip_p

BLANK = AttemptScore(
    **dict.fromkeys(AttemptScore.__slots__)
    | {
        "status": "ok",
        "retries": 0,
        "teams": (),
        "labelled_turns": 1,
        "buckets": Buckets(0, 0, 0, 0),
    }
)


def scores(passes, cost=1.0, seconds=1.0):
    """`passes` has a row for each case and a column for each repeat."""
    passes = np.array(passes, dtype=bool).reshape(len(passes), -1)
    cost, seconds = (np.broadcast_to(values, passes.shape) for values in (cost, seconds))
    return [
        replace(
            BLANK,
            case=f"c{c}",
            repeat=r,
            passed=bool(passed),
            tool_selection_errors=int(not passed),
            cost_usd=cost[c, r],
            latencies_s=(seconds[c, r],),
        )
        for (c, r), passed in np.ndenumerate(passes)
    ]


def against(arm, baseline):
    return compare_pairs({"arm": (arm, baseline)}, modelled=False)["arm"]


def simulated(dice, difficulty, gain=0.0, repeats=1):
    """Cases of varied difficulty and size, with slips that are independent between arms."""
    shape = len(difficulty), repeats
    passes = dice.random(shape) < (1 - difficulty + gain)[:, None]
    size = (1 + 4 * difficulty)[:, None]
    return scores(
        passes, size * dice.lognormal(0, 0.5, shape), size * dice.lognormal(0, 0.7, shape)
    )


def test_a_split_of_4_to_0_is_not_a_finding():
    gap = against(scores([1] * 34 + [0] * 6), scores([1] * 30 + [0] * 10)).figures["pass_rate"]
    assert (gap.p, gap.found, gap.difference) == (0.125, False, pytest.approx(0.1))
    assert gap.interval[0] <= 0 < gap.interval[1]


def test_repeats_of_one_case_count_once():
    many = against(scores([[1] * 20] * 4 + [[0] * 20] * 6), scores([[0] * 20] * 10))
    assert (many.figures["pass_rate"].p, many.cases) == (0.125, 10)


def test_forty_ties_do_not_prove_two_arms_equal():
    low, high = against(scores([1] * 40), scores([1] * 40)).figures["pass_rate"].interval
    assert -0.1 < low < -0.05 and 0.05 < high < 0.1


def test_equal_arms_are_called_different_at_most_one_time_in_twenty():
    dice, alarms, runs = np.random.default_rng(0), 0, 160
    for _ in range(runs):
        difficulty = dice.beta(0.7, 2, 40)
        baseline, *arms = (simulated(dice, difficulty, repeats=2) for _ in range(3))
        compared = compare_pairs(
            {str(i): (arm, baseline) for i, arm in enumerate(arms)}, modelled=False
        )
        alarms += any(gap.found for c in compared.values() for gap in c.figures.values())
    assert 0 < alarms / runs <= 0.05


def test_a_planted_difference_of_the_promised_size_is_found():
    dice, gain, found = np.random.default_rng(1), detectable_gain(40, other_arms=1), 0
    for _ in range(100):
        outcome = dice.choice(3, 40, p=[gain + 0.05, 0.05, 0.9 - gain])
        compared = against(
            scores(outcome != 1, dice.random((40, 1))), scores(outcome != 0, dice.random((40, 1)))
        )
        found += compared.found("pass_rate", better=True)
    assert 75 <= found < 100


@pytest.mark.parametrize(
    ("cases", "gained", "lost"), [(40, 0.05, 0), (40, 0.2, 0.05), (300, 0.1, 0.08)]
)
def test_the_interval_for_pass_rates_covers_the_truth(cases, gained, lost):
    dice, covered = np.random.default_rng(2), 0
    for _ in range(runs := 200):
        outcome = dice.choice(3, cases, p=[gained, lost, 1 - gained - lost])
        low, high = intervals((outcome != 1) * 1.0, (outcome != 0) * 1.0, counts=True)[0]
        covered += low <= gained - lost <= high
    three_standard_errors = 3 * (0.95 * 0.05 / runs) ** 0.5
    assert covered / runs >= 0.95 - three_standard_errors


def test_p95_is_only_descriptive_below_59_cases():
    dice = np.random.default_rng(3)
    gaps = [
        against(
            scores([1] * n, seconds=3 + dice.random((n, 1))),
            scores([1] * n, seconds=1 + dice.random((n, 1))),
        ).figures["p95"]
        for n in (58, 59)
    ]
    assert (gaps[0].p, gaps[0].interval, gaps[0].ratio) == (None, None, pytest.approx(2, abs=0.1))
    assert gaps[1].found and gaps[1].ratio_interval[0] < 2.03 < gaps[1].ratio_interval[1]


def test_the_p95_test_holds_its_level():
    dice = np.random.default_rng(4)
    p_values = [p95_inference(*dice.lognormal(0, 0.7, (2, 60, 1)).tolist())[0] for _ in range(40)]
    assert sum(p <= 0.05 for p in p_values) <= 4
    assert min(p_values) < 0.3


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.integers(-5, 5), min_size=1, max_size=30), st.floats(1e-6, 1e6))
def test_p_depends_on_neither_direction_nor_unit(differences, unit):
    values = np.array(differences, dtype=float)
    assert 0 < sign_flip_p(values) == sign_flip_p(-unit * values) <= 1


def test_pass_k():
    successes = [0] * 14 + [1] * 12 + [2] * 10 + [3] * 4 + [4] * 10
    summary = summarize(
        scores([[1] * wins + [0] * (4 - wins) for wins in successes]), modelled=False
    )
    assert [round(chance, 3) for chance in summary.pass_k.values()] == [0.420, 0.273, 0.220, 0.200]
    assert summary.cost_per_resolved_usd == pytest.approx(200 / 84)


def test_a_case_that_the_server_spoiled_leaves_every_pair():
    spoiled = [
        replace(s, invalid="provider error") if s.case == "c0" else s for s in scores([1] * 20)
    ]
    baseline = scores([1] * 20)
    compared = compare_pairs({"a": (spoiled, baseline), "b": (baseline, baseline)}, modelled=False)
    assert [c.cases for c in compared.values()] == [19, 19]


def test_an_arm_that_is_cheap_because_it_fails_is_not_chosen():
    baseline = scores([1] * 40)
    assert (
        choose({"arm": against(scores([1] * 37 + [0] * 3, cost=0.5), baseline)}, modelled=False)
        is None
    )
    assert (
        choose({"arm": against(scores([1] * 40, cost=0.5), baseline)}, modelled=False).reason
        == "costs less"
    )


def test_an_arm_with_some_unknown_costs_is_not_chosen():
    patchy = [
        replace(s, cost_usd=None) if s.case == "c0" else s for s in scores([1] * 40, cost=0.5)
    ]
    assert choose({"arm": against(patchy, scores([1] * 40))}, modelled=False) is None

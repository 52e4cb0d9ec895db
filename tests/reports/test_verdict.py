import re

import pytest
from inline_snapshot import snapshot

import archlab
from kit import BOTH, DOMAINS, error, numbered, results, says, write_evalset


@pytest.fixture
def run_with(tmp_path, serve):
    evalset = write_evalset(tmp_path / "shop", numbered(40))

    def run(arch="single,subagents", out=None, **behaviour):
        return archlab.compare(
            arch, evalset, "chat:gpt-6.1-sol", base_url=serve(evalset, **behaviour).url, out=out
        )

    return run


def case_number(request):
    return int(re.search(r"\((\d+)\)", request.messages[0].text)[1])


def single_fails(cases):
    return lambda r: (
        says("No idea.") if "count" in r.tools and results(r) and case_number(r) < cases else None
    )


def test_equal_accuracy_at_4_8_times_the_cost_reads_as_do_not_split(run_with):
    def model(request):
        return says("No idea.") if results(request) and case_number(request) < 7 else None

    def edit(reply):
        reply["usage"] = {"prompt_tokens": 500, "completion_tokens": 50}

    recorded = run_with(model=model, edit=edit)
    # The article's figures: 1.2 against 5.8 cents, and 3.1 against 7.4 seconds.
    run = archlab.load(recorded.path)
    for score in run.tally.scores:
        score.cost_usd, score.latencies_s = (
            (0.012, (3.1,)) if score.arm == "single" else (0.058, (7.4,))
        )
    assert run.verdict.use == "single"
    assert run.verdict.sentences == snapshot(
        [
            "Do not split: use single. No arm was shown to pass more cases, or to pass as many "
            "for less.",
            "The best of the others, subagents, passed 82% against 82%, at 4.8 times the cost "
            "and 2.4 times the p95 of single.",
            "Finding no difference does not make them equal: subagents may still gain up to 6 "
            "points of pass rate, or lose up to 6.",
            "About 260 cases would settle a difference of 5 points.",
            "Below 59 cases, p95 only describes this run.",
        ]
    )


def test_a_real_gain_is_recommended_with_its_price(run_with, cli):
    run = run_with(model=single_fails(14))
    assert run.verdict.use == "subagents"
    assert run.verdict.sentences[0].startswith(
        "Use subagents: it passes more than single. It passed 100% against 65%, at "
    )
    assert re.search(
        r"pass rate, points +40 +\+35 +\+\d+ to \+\d+ +<0.001 +better", cli("report", run.path).out
    )
    assert (
        cli("report", run.path, "--baseline", "subagents", "--json").json["verdict"]["use"]
        == "subagents"
    )


def test_without_single_it_cannot_tell_whether_to_split(shop):
    run = archlab.compare("handoffs,subagents", shop)
    assert run.baseline == "handoffs"
    assert (
        run.verdict.sentences[-1] == "Without single, this run cannot tell whether to split at all."
    )


def test_an_ideal_run_has_no_p_values_and_is_silent_on_quality(support_run):
    assert support_run.differences.p.isna().all()
    assert "pass_rate" not in set(support_run.differences.figure)
    assert support_run.verdict.sentences == snapshot(
        [
            "No arm has a clearly lower modelled cost than single. The nearest is skills, at "
            "1.04 times the cost and 1.26 times the p95 of single.",
            "router cannot serve 3 cases that single can, so it is not ranked.",
            "Coordination is over the 0.30 line in subagents and router, even with no mistakes.",
            "These are modelled floors, and say nothing of answer quality. That takes a live "
            "model.",
        ]
    )


def test_an_arm_that_cannot_serve_is_not_ranked_cheap_and_caching_can_reverse_the_rest(tmp_path):
    hop = {**BOTH, "calls": [{**call, "step": step} for step, call in enumerate(BOTH["calls"])]}
    heavy = {
        name: {**domain, "instructions": f"{name} " * 2000} for name, domain in DOMAINS.items()
    }
    verdict = archlab.compare(
        "single,router,skills", write_evalset(tmp_path, [hop, *numbered(3)], heavy)
    ).verdict
    assert verdict.use == "skills"
    assert (
        "Prompt caching changes the ranking: skills is cheapest cold, and single with a warm cache."
        in verdict.sentences
    )


def test_past_a_tenth_of_provider_errors_there_is_no_verdict(run_with):
    async def fault(http, number, request):
        return error(400) if "count" in request.tools and case_number(request) < 5 else None

    verdict = run_with(fault=fault).verdict
    assert (verdict.use, verdict.sentences[0][:10]) == (None, "No verdict")


def test_diff_and_the_gate_see_a_regression_and_name_its_cases(run_with, cli):
    for out, failing in (("good", 0), ("noisy", 2), ("bad", 14)):
        run_with("single", out, model=single_fails(failing))
    assert cli("diff", "good", "bad", "--json").json["comparisons"]["single"]["lost"] == [
        f"c{n}" for n in range(14)
    ]
    assert "worse in pass rate" in cli("diff", "good", "bad").out
    assert "no difference found. A change in pass rate of" in cli("diff", "good", "noisy").out
    assert [cli("gate", run, "--against", "good").code for run in ("good", "noisy", "bad")] == [
        0,
        0,
        1,
    ]
    assert "pass_rate went" not in cli("gate", "good", "--against", "bad").out
    limits = [
        ("--min-pass-rate", 0.95),
        ("--min-pass-rate", 0.96),
        ("--max-capped", 0),
        ("--max-cost", 1),
        ("--max-cost", 1e-5),
    ]
    assert [cli("gate", "noisy", *limit).code for limit in limits] == [0, 1, 0, 0, 1]


def test_a_floor_regresses_when_it_rises(tmp_path, shop, cli):
    archlab.compare("single", shop, out="before")
    archlab.compare(
        "single", write_evalset(tmp_path / "wordy", instructions="Be kind. " * 100), out="after"
    )
    failed = cli("gate", "after", "--against", "before")
    assert (failed.code, "regression: cost went from" in failed.out) == (1, True)


def test_the_gate_can_hold_the_share_of_capped_attempts(shop):
    run = archlab.compare("handoffs", shop, config={"slips": {"ping_pong": 1}})
    assert archlab.gate(run, max_coordination=1)
    assert not archlab.gate(run, max_coordination=1, max_capped=0.5)


def test_modelled_and_measured_runs_are_not_diffed(run_with, cli):
    run_with("single", "live")
    archlab.compare("single", "shop", out="floor")
    assert cli("diff", "floor", "live").code == 2

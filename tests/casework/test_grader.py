import json
import re
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from archlab.evalsets import load_evalset
from archlab.evalsets.casework import grade

TURNS = {case.id: case.turns[0] for case in load_evalset("casework").cases}
CASE = "operations-independent"
PERFECT = TURNS[CASE].answer
FINDING_SCORES = {"finding_recall", "finding_f1", "finding_sources"}


def graded(answer, case=CASE):
    verdict = grade(SimpleNamespace(answer=answer, key=TURNS[case].key))
    assert all(0 <= score <= 1 for score in verdict["scores"].values())
    assert verdict["passed"] == (not lowered(verdict)) == (not verdict["reason"])
    assert len(verdict["reason"].encode()) < 2500
    return verdict


def changed(change, case=CASE):
    report = json.loads(TURNS[case].answer)
    change(report)
    return graded(json.dumps(report), case)


def lowered(verdict):
    return {name for name, score in verdict["scores"].items() if score < 1}


def invent(report):
    report["findings"].append({"key": "overbilled:SO-1", "sources": [], "explanation": "A hunch."})


@pytest.mark.parametrize("case", TURNS)
def test_a_perfect_report_gets_every_score(case):
    verdict = graded(TURNS[case].answer, case)
    assert verdict["passed"] and len(verdict["scores"]) == 8


@pytest.mark.parametrize(
    "form", ["```json\n%s\n```", "```\n%s\n```", "Here:\n```JSON\n%s```\nDone."]
)
def test_a_report_may_be_in_a_code_fence(form):
    assert graded(form % PERFECT)["passed"]


@pytest.mark.parametrize(
    "change",
    [
        lambda r: (r["facts"].reverse(), r["findings"].reverse()),
        lambda r: r["facts"][0].update(value=float(r["facts"][0]["value"])),
        lambda r: r["facts"][-1].update(sources=TURNS[CASE].key["documents"]),
        lambda r: r["limitations"].append("Nothing in ```this``` was audited."),
    ],
)
def test_order_number_form_and_more_sources_do_no_harm(change):
    assert changed(change)["passed"]


@pytest.mark.parametrize(
    ("change", "reason", "scores"),
    [
        (lambda r: r.update(case="c1"), "wrong case", {"structure"}),
        (lambda r: r["facts"].append(r["facts"][0]), "repeated", {"structure"}),
        (lambda r: r["findings"].append(r["findings"][0]), "repeated", {"structure"}),
        (lambda r: r["facts"].append(r["facts"][0] | {"key": "x"}), "extra facts", {"structure"}),
        (lambda r: r["facts"][0]["sources"].append("c1-memo"), "unknown documents", {"structure"}),
        (lambda r: r["facts"].pop(), "missing", {"structure", "fact_accuracy", "fact_sources"}),
        (lambda r: r["facts"][-1].update(value=0.5), "wrong facts", {"fact_accuracy"}),
        (lambda r: r["facts"][-1].update(value=None), "wrong facts", {"fact_accuracy"}),
        (invent, "invented findings", {"finding_precision", "finding_f1"}),
        (lambda r: r["findings"].pop(), "missed findings", FINDING_SCORES),
        (lambda r: r["facts"][0]["sources"].pop(), "unsupported facts", {"fact_sources"}),
        (lambda r: r["facts"][-1].update(explanation=" "), "unsupported facts", {"fact_sources"}),
        (lambda r: r["findings"][0]["sources"].pop(), "unsupported findings", {"finding_sources"}),
        (lambda r: r["findings"][0].update(explanation=""), "unsupported", {"finding_sources"}),
        (lambda r: r.update(decision="release_billing"), "wrong decision", {"decision"}),
    ],
)
def test_each_mistake_fails_the_report_and_lowers_only_its_own_scores(change, reason, scores):
    verdict = changed(change)
    assert verdict["reason"].startswith(reason) and lowered(verdict) == scores


@pytest.mark.parametrize(
    ("case", "right", "wrong"),
    [
        ("procurement-compact", '"value": true', '"value": 1'),
        ("procurement-large", '"value": false', '"value": 0'),
        ("procurement-large", '"value": false', '"value": null'),
        ("procurement-compact", '"value": true', '"value": "true"'),
        ("operations-uncertain", '"value": null', '"value": 0'),
        ("planning-uncertain", '"value": null', '"value": false'),
    ],
)
def test_a_value_of_another_type_is_wrong(case, right, wrong):
    assert "fact_accuracy" in lowered(graded(TURNS[case].answer.replace(right, wrong, 1), case))


def test_another_cases_document_is_unknown():
    other = TURNS["operations-large"].key["documents"][0]
    assert lowered(changed(lambda r: r["facts"][0]["sources"].append(other))) == {"structure"}


def test_a_wrong_fact_undermines_the_facts_that_rest_on_it():
    scores = changed(lambda r: r["facts"][0].update(value=1))["scores"]
    # Its branch's variance, and the totals of both.
    assert scores["fact_accuracy"] == pytest.approx(14 / 15)
    assert scores["fact_sources"] == pytest.approx(12 / 15)


def test_citations_on_other_claims_do_not_stand_in_for_a_facts_own():
    def move(report):
        report["facts"][-1]["sources"], report["facts"][0]["sources"] = (
            report["facts"][0]["sources"],
            [],
        )

    assert changed(move)["scores"]["fact_sources"] == pytest.approx(11 / 15)


def test_a_finding_falls_with_the_fact_that_it_rests_on():
    answer = TURNS["procurement-large"].answer.replace('"value": false', '"value": true', 1)
    assert graded(answer, "procurement-large")["scores"]["finding_sources"] == pytest.approx(4 / 5)


def test_precision_recall_and_f1():
    scores = changed(lambda r: (r["findings"].pop(), r["findings"].pop(), invent(r)))["scores"]
    found = [scores[f"finding_{name}"] for name in ("precision", "recall", "f1")]
    assert found == pytest.approx([1 / 2, 1 / 3, 2 / 5])


def test_an_invented_finding_fails_a_clean_case():
    assert changed(invent, "operations-compact")["scores"]["finding_f1"] == 0


NOT_REPORTS = {
    "empty": "",
    "prose": "Hold the billing.",
    "null": "null",
    "list": f"[{PERFECT}]",
    "cut off": PERFECT[:-1],
    "twice": PERFECT + PERFECT,
    "open fence": f"```json\n{PERFECT}",
    "fences": "`" * 100_000,
    "deep": "[" * 100_000,
    "deep value": PERFECT.replace('"limitations": []', f'"limitations": {"[" * 900}{"]" * 900}'),
    "NaN": re.sub(r'"value": \d+', '"value": NaN', PERFECT),
    "long number": PERFECT.replace('"value": ', '"value": ' + "9" * 5000, 1),
    "same key": PERFECT.replace('"decision": ', '"decision": "x", "decision": '),
    "extra member": PERFECT.replace("{", '{"\\ud800": 1, ', 1),
    "missing member": PERFECT.replace(', "limitations": []', ""),
    "list as key": PERFECT.replace('"total.billed_cents"', "[]"),
}


@pytest.mark.parametrize("kind", NOT_REPORTS)
def test_what_is_not_a_report_scores_nothing(kind):
    verdict = graded(NOT_REPORTS[kind])
    assert verdict["reason"].startswith("not a report") and not any(verdict["scores"].values())


def test_a_reason_is_short_and_storable_whatever_it_quotes():
    assert not changed(lambda r: r.update(decision="\ud800" * 10_000))["passed"]


@settings(max_examples=60, deadline=None, database=None)
@given(
    st.sampled_from(["key", "value", "sources", "explanation"]),
    st.recursive(st.none() | st.booleans() | st.floats() | st.text("a`\ud800"), st.lists),
)
def test_no_value_in_a_claim_makes_the_grader_raise(member, value):
    changed(lambda r: r["facts"][0].update({member: value}))

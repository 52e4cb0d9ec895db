import json
import re
from functools import partial
from types import SimpleNamespace

import pytest

from archlab.evalsets.casework import grade, read_documents, write_casework
from casework.second_solver import solve

SEEDS = range(40)
RULES = {
    "operations": (
        *("cutoff for shipments", "cutoff for adjustments", "cutoff for ledger"),
        *("the cutoff day counts", "approved only", "posted only", "returns", "credits"),
        *("repeated rows", "split invoices", "duplicate billing", "partial ledgers"),
        *("halves go up", "rounding by order", "tolerance"),
    ),
    "procurement": (
        *("amendments", "drafts do not bind", "future amendments wait", "the latest stands"),
        *("discounts in turn", "rounding by stage", "seats", "support", "usage"),
        *("included requests", "mandatory fees", "optional fees", "unknown prices"),
        *("seat_capacity", "uptime_pct", "delivery_days", "data_region", "recovery_hours"),
        *("silence fails", "only the eligible win"),
    ),
    "planning": (
        *("dependencies", "release days", "closed to work", "closed to inspection", "days away"),
        *("the inspector leaves", "one inspector", "last opening", "sum of openings", "priority"),
    ),
}
# What the instructions say to cite. A star is the branch, vendor or hub.
CITE = {
    "expected_cents": "policy *-orders *-shipments *-adjustments",
    "invoice_count|billed_cents": "policy *-ledger",
    "duplicate_billing|partial_ledger": "*-ledger",
    "overbilled|underbilled": "policy *-orders *-shipments *-adjustments *-ledger",
    "net_seat_cents|total_cost_cents": "brief *-quote *-amendments",
    "eligible": "brief *-commitments *-amendments",
    "not_stated:.*cents": "*-quote",
    "unmet|not_stated": "*-commitments",
    "ready_day": "*-tasks *-site",
    "solo_start_day": "*-site programme",
    "planned_start_day|inspector_clash": "programme",
    "late_opening": "*-site",
}


def generate(folder, seed):
    write_casework(folder, seed)
    cases = map(json.loads, (folder / "cases.jsonl").read_text().splitlines())
    return {case["id"]: case | {"read": partial(read_documents, folder)} for case in cases}


@pytest.fixture(scope="module")
def sets(tmp_path_factory):
    return [generate(tmp_path_factory.mktemp("casework"), seed) for seed in SEEDS]


def cases_of(sets, tag=None):
    return [case for cases in sets for case in cases.values() if tag in (None, *case["tags"])]


def expected(case):
    key = case["key"]
    facts = {name: fact["value"] for name, fact in key["facts"].items()}
    return facts, set(key["findings"]), key["decision"]


def bites(rule, cases):
    return any(solve(case["question"], case["read"], rule) != expected(case) for case in cases)


def cited(case, claim):
    owner = re.split(r"[.:]", claim)[":" in claim]
    if owner.startswith("SO-"):
        served = case["read"](case["key"]["documents"]).split("\n\n")
        owner = next(text for text in served if f"\n{owner}," in text).split("-")[1]
    names = next((names for kind, names in CITE.items() if re.search(kind, claim)), "")
    names = "" if owner in ("total", "selected") else names.replace("*", owner)
    sources = [f"{case['key']['case']}-{name}" for name in names.split()]
    return {"key": claim, "sources": sources, "explanation": "By the rules."}


def test_the_second_solver_confirms_every_key(sets):
    for case in cases_of(sets):
        assert solve(case["question"], case["read"]) == expected(case), case["id"]


def test_a_reader_who_follows_the_instructions_passes_and_so_does_the_reference(sets):
    for case in cases_of(sets[:5]):
        facts, findings, decision = solve(case["question"], case["read"])
        report = {
            "case": re.match(r"Case (\w+)", case["question"])[1],
            "facts": [cited(case, name) | {"value": value} for name, value in facts.items()],
            "findings": [cited(case, name) for name in findings],
            "decision": decision,
            "limitations": [],
        }
        for answer in (json.dumps(report), case["answer"]):
            verdict = grade(SimpleNamespace(answer=answer, key=case["key"]))
            assert verdict["passed"], (case["id"], verdict["reason"])


@pytest.mark.parametrize(("domain", "rule"), [(d, rule) for d in RULES for rule in RULES[d]])
def test_ignoring_a_rule_gives_another_result(sets, domain, rule):
    for cases in sets[:5]:
        assert bites(rule, cases_of([cases], domain))


def test_only_compact_cases_have_no_findings(sets):
    for case in cases_of(sets):
        assert (not case["key"]["findings"]) == ("compact" in case["tags"]), case["id"]


def test_only_uncertain_cases_need_nulls(sets):
    for case in cases_of(sets):
        assert (None in expected(case)[0].values()) == ("uncertain" in case["tags"]), case["id"]


def test_uncertain_cases_have_no_total_no_vendor_and_no_plan(sets):
    for cases in sets:
        facts = expected(cases["operations-uncertain"])[0]
        assert facts["total.billed_cents"] is None and facts["total.expected_cents"] > 0
        assert cases["procurement-uncertain"]["key"]["decision"] == "no_vendor"
        facts, _, decision = expected(cases["planning-uncertain"])
        assert decision == "no_feasible_plan"
        assert all(day for name, day in facts.items() if name.endswith("solo_start_day"))


def test_calls_read_each_document_once_and_grow_with_the_profile(sets):
    for case in cases_of(sets):
        read = [name for call in case["calls"] for name in call["args"]["document_ids"]]
        assert read == case["key"]["documents"] and len(set(read)) == len(read) <= 36
        sizes = {"compact": [1], "large": [6, 7, 9]}.get(case["tags"][0], [4, 5])
        assert len(case["calls"]) in sizes


def test_a_question_names_what_to_give_and_none_of_the_answer(sets):
    for case in cases_of(sets):
        facts, findings, decision = expected(case)
        question = case["question"]
        assert all(name in question for name in [*facts, decision])
        assert not any(secret in question for secret in [*findings, case["tags"][0]])
        assert not re.search(r"\d", question.replace(case["key"]["case"], ""))


def test_each_seed_gives_other_cases(sets):
    assert len({repr(expected(case)) for case in cases_of(sets)}) == 12 * len(SEEDS)

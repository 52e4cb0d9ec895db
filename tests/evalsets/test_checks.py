import json
from pathlib import Path

import pytest

from archlab.evalsets import load_evalset
from archlab.evalsets.checkup.check import MOST_FINDINGS_OF_A_KIND, CheckReport, check

SCHEMA = {"type": "object", "properties": {"code": {"type": "string"}}, "required": ["code"]}
TRACK = {"name": "track", "description": "Latest carrier scan.", "parameters": SCHEMA}
ORDERS = {
    "description": "Orders and parcels.",
    "instructions": "Returns take 30 days. " * 400,
    "returns": "The status.",
    "boundary": "Not policy.",
    "tools": [TRACK],
}
CALL = {"tool": "track", "args": {"code": "Z9"}, "result": "In Leeds"}
CASE = {"question": "Where is Z9?", "calls": [CALL], "facts": ["Leeds"], "answer": "In Leeds."}


def report(folder: Path, cases: tuple[dict, ...] = (CASE,), **spec) -> CheckReport:
    (folder / "evalset.yaml").write_text(json.dumps({"domains": {"orders": ORDERS}} | spec))
    (folder / "cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
    return check(load_evalset(str(folder)))


def found(checked: CheckReport) -> list[tuple[str, str]]:
    return [(finding.kind, finding.place) for finding in checked.findings]


def test_a_sound_set_has_no_findings(tmp_path):
    checked = report(tmp_path)
    assert checked.findings == ()
    assert checked.ok


@pytest.mark.parametrize("name", ["support", "patterns"])
def test_the_bundled_sets_have_no_errors(name):
    assert check(load_evalset(name)).ok


def test_sizes_count_bytes_and_leave_out_what_is_shared(tmp_path):
    domains = {"orders": ORDERS, "small": {"instructions": "注文" * 2}}
    checked = report(tmp_path, domains=domains, tools=[{"name": "clock"}])
    orders, small = checked.domains
    assert (orders.instruction_tokens, orders.tools, orders.over_rule_of_thumb) == (2200, 1, True)
    assert orders.tokens == 2200 + orders.tool_tokens > 2200
    assert (small.tokens, small.over_rule_of_thumb) == (3, False)
    assert checked.shared_tokens > 0


def test_large_shared_instructions_rig_the_result(tmp_path):
    assert found(report(tmp_path, instructions="word " * 2000)) == [
        ("shared_context", "instructions")
    ]


def test_an_incomplete_brief_names_its_missing_parts(tmp_path):
    (finding,) = report(tmp_path, domains={"orders": ORDERS | {"boundary": ""}}).findings
    assert (finding.kind, finding.place) == ("brief", "domain orders")
    assert "`boundary`" in finding.message
    assert "`returns`" not in finding.message


def test_overlaps_are_found_in_every_wording_but_not_in_exclusions(tmp_path):
    scan = {"name": "scan", "description": "Get the latest scans of a carrier."}
    policy = ORDERS | {"description": "Policy. Not orders and parcels.", "tools": [scan]}
    vague = {"vague": {"domains": {"policy": "Parcels, orders."}}}
    checked = report(tmp_path, domains={"orders": ORDERS, "policy": policy}, descriptions=vague)
    assert found(checked) == [
        ("tool_overlap", "tools track and scan"),
        ("domain_overlap", "descriptions.vague, domains orders and policy"),
    ]


@pytest.mark.parametrize(("extra", "findings"), [(127, 0), (128, 2)])
def test_the_providers_limit_on_tools_is_reported_as_such(tmp_path, extra, findings):
    tools = [{"name": f"t{n}", "description": f"w{n}"} for n in range(extra)]
    checked = report(tmp_path, domains={"orders": ORDERS | {"tools": [TRACK, *tools]}})
    assert ["OpenAI's limit" in finding.message for finding in checked.findings] == [
        True
    ] * findings


@pytest.mark.parametrize(
    ("change", "kinds"),
    [
        ({"calls": [CALL | {"args": {"code": ["Z9"]}}]}, ["bad_arguments"]),
        ({"calls": [CALL | {"result": "In York"}]}, ["fact_without_source"]),
        ({"calls": [{"tool": "track"}]}, []),
        ({"facts": ["30 days"], "answer": "30 days."}, []),
        ({"facts": [{"text": "2 hours", "computed": True}], "answer": "2 hours."}, []),
        ({"answer": "In York."}, ["fact_not_in_answer"]),
        ({"question": "Is Z9 in Leeds?"}, ["fact_in_question"]),
        ({"forbidden": ["in Leeds"]}, ["forbidden_in_answer"]),
    ],
)
def test_suspect_cases_are_found(tmp_path, change, kinds):
    checked = report(tmp_path, (CASE | change | {"id": "late"},))
    assert found(checked) == [(kind, "case late") for kind in kinds]
    assert checked.ok == (kinds != ["bad_arguments"])


def test_a_fact_may_come_from_an_earlier_turn(tmp_path):
    again = {"question": "Where, again?", "calls": [], "facts": ["Leeds"]}
    assert found(report(tmp_path, ({"turns": [CASE, again]},))) == []


def test_unlabelled_cases_are_counted_and_repeated_findings_cut_short(tmp_path):
    cases = ({"question": "Hi"},) * 3 + (CASE | {"answer": "In York."},) * 50
    checked = report(tmp_path, cases)
    assert (checked.cases, checked.cases_without_calls, checked.cases_unscored) == (53, 3, 3)
    assert len(checked.findings) == MOST_FINDINGS_OF_A_KIND + 3
    assert ("fact_not_in_answer", "30 more") in found(checked)


def test_expected_arguments_are_checked_in_the_dialect_of_their_schema(tmp_path):
    older = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "dependencies": {"code": ["day"]},
    }
    tools = [TRACK | {"parameters": SCHEMA | older}]
    checked = report(tmp_path, domains={"orders": ORDERS | {"tools": tools}})
    assert [finding.kind for finding in checked.findings] == ["bad_arguments"]

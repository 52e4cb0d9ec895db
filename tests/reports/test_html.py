import json
import re
import subprocess
import sys
from html import unescape

import pytest

import archlab
from archlab.records import Slips
from archlab.reports.contents import comparison_tables
from archlab.reports.html import as_html
from archlab.reports.notes import notes, provenance
from archlab.reports.page import render, selection
from kit import BOTH, WHERE, call, does, error, numbered, results, says, write_evalset

MODEL = "chat:gpt-6.1-sol"


def data_of(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])


def text_of(page):
    body = page[page.index("<main>") : page.index("</main>")]
    return " ".join(unescape(re.sub("<[^>]+>", "", body)).split())


def keep_records(run, share):
    records = run.path / "records.jsonl"
    lines = records.read_bytes().splitlines(keepends=True)
    records.write_bytes(b"".join(lines[: int(len(lines) * share)]))
    return archlab.load(run.path)


def test_the_verdict_comes_first_with_its_provenance_and_notes(support_run):
    text = text_of((support_run.path / "report.html").read_text("utf-8"))
    parts = [*support_run.verdict.sentences, provenance(support_run), *notes(support_run)]
    places = [text.index(part) for part in [*parts, "Cost, quality and latency"]]
    assert places == sorted(places)


def test_every_table_of_the_terminal_is_in_the_report(tmp_path, serve):
    folder = write_evalset(tmp_path / "shop", numbered(3, {**WHERE, "tags": ["easy"]}))
    server = serve(folder, slips=Slips(wrong_domain=1))
    run = archlab.compare("single,handoffs", folder, MODEL, base_url=server.url)
    text = text_of(as_html(run, {"easy": 1}))
    for table in comparison_tables(run, {"easy": 1}, with_text=False).values():
        assert all("".join(row) in text for row in table.rows), table.title


def test_a_report_is_the_same_each_time_and_names_no_folder(support_run):
    page = as_html(archlab.load(support_run.path))
    assert page == (support_run.path / "report.html").read_text("utf-8")
    assert str(support_run.path) not in page


@pytest.mark.parametrize("share", [0, 0.5])
def test_an_unfinished_run_has_a_report_but_no_verdict(tmp_path, share):
    whole = archlab.compare("single,subagents", write_evalset(tmp_path / "shop", [WHERE, BOTH]))
    page = as_html(keep_records(whole, share))
    assert "No verdict: the run is unfinished." in page
    assert "Paired differences" not in page
    assert len(data_of(page)["cases"]) == 2


def test_one_arm_with_bare_questions_has_no_empty_sections(tmp_path):
    folder = write_evalset(tmp_path / "shop", [{"question": "Hello?"}])
    text = text_of(as_html(archlab.compare("single", folder)))
    assert "nothing to compare" in text
    assert not re.search("None|nan|By request shape|Paired differences", text)


def test_hosted_arms_show_their_ratios_as_unknown(shop):
    page = as_html(archlab.compare("hosted-single,hosted", shop))
    hosted = data_of(page)["cases"][0]["rounds"][0]["attempts"][1]
    assert hosted["totals"].startswith("? calls")
    assert page.count(">unknown</text>") == 2


def test_without_text_nothing_of_a_conversation_is_left(tmp_path, serve):
    lookup = {"tool": "track", "args": {"code": "secret1"}, "result": "secret2"}
    case = {
        "question": "secret3?",
        "calls": [lookup],
        "facts": ["secret2"],
        "forbidden": ["secret4"],
    }
    cases = [{**case, "id": "secret5"}, {"id": "secret6", "question": "Refuse this secret7"}]

    def model(request):
        made = call("track", code="secret1"), call("secret8")
        return says("secret4") if results(request) else does(*made)

    async def fault(http, number, request):
        return error(400, "secret9") if "Refuse" in request.messages[-1].text else None

    folder = write_evalset(tmp_path / "shop", cases)
    run = archlab.compare("single", folder, MODEL, base_url=serve(folder, model, fault).url)
    assert set(re.findall(r"secret(\d)", as_html(run))) == set("123456789")
    shared = as_html(run, with_text=False)
    assert "secret" not in shared
    assert [case["name"] for case in data_of(shared)["cases"]] == ["case 1", "case 2"]
    assert "lost fact" in text_of(shared)


def test_without_text_a_study_numbers_its_cases_too(tmp_path):
    folder = write_evalset(tmp_path / "shop", [{**WHERE, "id": "secret"}])
    run = archlab.study("ideal", folder, pairs=1)
    assert "secret" in text_of(as_html(run))
    assert "secret" not in as_html(run, with_text=False)


def test_over_the_caps_the_most_telling_cases_stay_and_the_page_says_so(
    tmp_path, serve, monkeypatch
):
    def model(request):
        asked = "(7)" in request.messages[-1].text
        return says("No idea.") if asked and "load_skill" in request.tools else None

    folder = write_evalset(tmp_path / "shop", numbered(9))
    run = archlab.compare("single,skills", folder, MODEL, base_url=serve(folder, model).url)
    for module in (selection, render):
        monkeypatch.setattr(module, "MOST_CASES", 3)
        monkeypatch.setattr(module, "MOST_CALLS", 1)
    page = as_html(run)
    traced = {case["name"]: "rounds" in case for case in data_of(page)["cases"]}
    assert traced == {"c0": False, "c1": False, "c7": True}
    assert "the 3 most telling of 9 cases" in page
    assert "2 of 18 attempts" in page


def test_a_long_text_is_cut(tmp_path):
    folder = write_evalset(tmp_path / "shop", [{**WHERE, "answer": "Leeds. " * 1000}])
    pool = data_of(as_html(archlab.compare("single", folder)))["pool"]
    assert max(map(len, pool)) == 2001


def test_writing_a_report_loads_no_heavy_library(support_run):
    program = f"""
import sys, archlab.api, archlab.reports.html as html
assert "jinja2" not in sys.modules
html.as_html(archlab.load({str(support_run.path)!r}))
assert not {{"pandas", "numpy", "scipy", "altair"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)

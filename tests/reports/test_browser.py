import os
import shutil
from itertools import combinations

import pytest
from playwright.sync_api import expect, sync_playwright

import archlab
from archlab.records import Slips
from archlab.reports.html import as_html
from archlab.reports.page import selection
from kit import BOTH, TRACK, WHERE, numbered, says, write_evalset

NAMES = ("google-chrome", "chromium", "chromium-browser")
CHROMIUM = os.environ.get("ARCHLAB_CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
MARKUP = "</script><img src=x onerror=alert(1)><!--"
ROWS = "#case-table tbody tr"

pytestmark = pytest.mark.skipif(
    not CHROMIUM, reason="needs Chromium: put it on PATH, or name it in ARCHLAB_CHROMIUM"
)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        root = hasattr(os, "geteuid") and os.geteuid() == 0
        yield playwright.chromium.launch(executable_path=CHROMIUM, chromium_sandbox=not root)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a run's report. An error, a refusal or a request for anything else fails the test."""
    page, trouble, file = browser.new_page(), [], tmp_path / "report.html"
    page.on("pageerror", trouble.append)
    page.on("console", trouble.append)
    page.on("request", lambda sent: sent.url == file.as_uri() or trouble.append(sent))

    def visit(run, address="", **settings):
        file.write_bytes(as_html(run, **settings).encode())
        page.goto(file.as_uri() + address)
        return page

    yield visit
    page.close()
    assert not trouble


@pytest.fixture
def with_mistakes(tmp_path, serve):
    """Handoffs always starts at the wrong specialist, and gives up on case c1."""

    def model(request):
        asked = any("(1)" in message.text for message in request.messages)
        return says("No idea.") if asked and "transfer_to_orders" in request.tools else None

    folder = write_evalset(tmp_path / "shop", numbered(3))
    url = serve(folder, model, slips=Slips(wrong_domain=1)).url
    return archlab.compare("single,handoffs", folder, "chat:gpt-6.1-sol", base_url=url, repeats=2)


def bars(page, arm):
    boxes = [bar.bounding_box() for bar in page.locator(f"article:nth-child({arm}) .bar").all()]
    return [(box["x"], box["x"] + box["width"]) for box in boxes]


def overlap(spans):
    return any(min(a[1], b[1]) - max(a[0], b[0]) > 5 for a, b in combinations(spans, 2))


def test_cases_are_paged_and_filtered(visit, support_run):
    page = visit(support_run)
    expect(page.locator(ROWS)).to_have_count(25)
    page.click("#later")
    expect(page.locator("#count")).to_have_text("Cases 26 to 40 of 40")
    page.select_option("[name=tag]", "multi-hop")
    expect(page.locator(ROWS)).to_have_count(5)
    page.check("[name=disagree]")
    expect(page.locator(f"{ROWS} a")).to_have_text(support_run.comparisons["router"].lost)
    page.fill("[name=text]", "HATHERSEDGE")
    expect(page.locator(f"{ROWS} a")).to_have_text(["account-to-plan"])
    page.click("[type=reset]")
    expect(page.locator(ROWS)).to_have_count(25)


def test_an_outcome_is_that_of_the_chosen_arm(visit, with_mistakes):
    page = visit(with_mistakes)
    page.select_option("[name=outcome]", "did not pass")
    expect(page.locator(f"{ROWS} .outcome")).to_have_text(["✓ 2 of 2", "✕ 0 of 2"])
    page.select_option("[name=arm]", label="single")
    expect(page.locator("#count")).to_have_text("No case matches.")


def test_a_finding_links_to_its_cases(visit, with_mistakes):
    page = visit(with_mistakes)
    page.click("#findings a:text('c2')")
    expect(page.locator("#case-name")).to_have_text("c2")
    expect(page.locator(".problems").last).to_contain_text("misroute")
    page.select_option("#repeat", label="repeat 2")
    page.wait_for_url("**/*#case=3&repeat=1")
    page.go_back()
    page.click("#findings .all")
    expect(page.locator(f"{ROWS} a")).to_have_text(["c0", "c2"])


def test_timelines_are_side_by_side_on_one_scale_and_parallel_calls_overlap(visit, tmp_path):
    folder = write_evalset(tmp_path / "shop", [BOTH])
    run = archlab.compare("single,handoffs,subagents", folder)
    page = visit(run, "#case=1")
    spans = [bars(page, arm) for arm in (1, 2, 3)]
    assert [*map(overlap, spans)] == [False, False, True]
    assert len({card.bounding_box()["y"] for card in page.locator("article").all()}) == 1
    waits = [summary.p50_latency_s for summary in run.arms.values()]
    scales = [(some[-1][1] - some[0][0]) / wait for some, wait in zip(spans, waits, strict=True)]
    assert scales == pytest.approx([scales[0]] * 3, rel=0.01)


def test_a_case_can_be_read_with_the_keyboard(visit, support_run):
    page = visit(support_run)
    link = page.locator(f"{ROWS} a").first
    for _ in range(2):
        link.press("Enter")
        page.locator(".step summary").first.press("Enter")
        expect(page.locator(".step pre").first).to_be_visible()
        page.press("#case-after", "Enter")
        expect(page.locator("#case-name")).to_have_text(list(support_run.cases)[1])
        page.keyboard.press("Escape")
        expect(link).to_be_focused()
        page.wait_for_url("**/report.html")


def test_markup_stays_text(visit, tmp_path):
    lookup = {**TRACK, "args": {"code": MARKUP}, "result": f"Leeds {MARKUP}"}
    texts = {"id": MARKUP, "question": MARKUP, "answer": f"Leeds {MARKUP}", "tags": [MARKUP]}
    folder = write_evalset(tmp_path / "shop", [{**WHERE, **texts, "calls": [lookup]}], name=MARKUP)
    config = {"arms": {MARKUP: {"architecture": "single"}}}
    page = visit(archlab.compare([MARKUP, "skills"], folder, config=config), "#case=1")
    places = ("h1", "#shapes svg", ROWS, "#case-name", ".turn p", ".name", ".tool pre", ".answer")
    for place in places:
        expect(page.locator(place).first).to_contain_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)


def test_the_policy_refuses_whatever_is_not_in_the_file(browser, support_run):
    page = browser.new_page()
    page.goto((support_run.path / "report.html").as_uri())
    with page.expect_console_message(lambda said: "Content Security Policy" in said.text):
        page.evaluate("fetch('data:,').catch(() => {})")


def test_twelve_arms_with_long_names_fit_a_phone(visit, tmp_path):
    names = [f"{'long' * 20}{n}" for n in range(12)]
    config = {"arms": {name: {"architecture": "single"} for name in names}}
    folder = write_evalset(tmp_path / "shop", [{**WHERE, "id": "id" * 50, "tags": ["tag" * 40]}])
    page = visit(archlab.compare(names, folder, config=config))
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.click(f"{ROWS} a")
    expect(page.locator("article")).to_have_count(12)
    assert page.locator("dialog").evaluate("box => box.scrollWidth <= box.clientWidth")


def test_the_turns_of_a_long_case_are_drawn_when_opened(visit, tmp_path):
    turns = [{"question": f"Turn {n}?", "calls": [], "answer": f"Yes {n}."} for n in range(100)]
    folder = write_evalset(tmp_path / "shop", [{"id": "long", "turns": turns}])
    page = visit(archlab.compare("single", folder), "#case=1")
    expect(page.locator("article")).to_have_count(3)
    page.locator(".turn > summary").last.click()
    expect(page.locator(".answer").last).to_have_text("Yes 99.")


def test_a_report_without_text_still_has_timelines(visit, with_mistakes):
    page = visit(with_mistakes, with_text=False)
    page.click("#findings a:text('case 1')")
    expect(page.locator(".bar").first).to_be_visible()
    expect(page.locator("pre, .answer")).to_have_count(0)


def test_a_case_over_the_cap_says_where_its_traces_are(visit, support_run, monkeypatch):
    monkeypatch.setattr(selection, "MOST_CALLS", 1)
    expect(visit(support_run, "#case=1").locator("#turns")).to_contain_text("archlab show")


def test_a_run_with_no_attempts_lists_its_cases(visit, shop):
    run = archlab.compare("single,skills", shop)
    (run.path / "records.jsonl").write_bytes(b"")
    page = visit(archlab.load(run.path), "#case=1")
    expect(page.locator(f"{ROWS} td")).to_have_text(["not run"] * 2)
    expect(page.locator("#turns")).to_contain_text("No attempt at this case has finished.")

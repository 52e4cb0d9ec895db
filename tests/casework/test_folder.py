import json

import pytest

import archlab
from archlab.errors import InputError
from archlab.evalsets import check, find_evalset, load_evalset
from archlab.evalsets.casework import read_documents, write_casework

BUNDLED = find_evalset("casework").parent
IDS = list(json.loads((BUNDLED / "index.json").read_text()))


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def folder(tmp_path):
    write_casework(tmp_path / "fresh", 0)
    return tmp_path / "fresh"


def test_the_bundled_set_is_what_seed_0_gives(folder):
    assert contents(folder) == contents(BUNDLED)


def test_nothing_is_written_if_any_file_is_there(tmp_path):
    (tmp_path / "cases.jsonl").write_text("mine")
    with pytest.raises(InputError, match=r"already has cases\.jsonl"):
        write_casework(tmp_path, 1)
    assert contents(tmp_path) == {"cases.jsonl": "mine"}


def test_a_file_in_place_of_the_folder_is_bad_input(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="Cannot write"):
        write_casework(tmp_path / "file", 1)


def test_the_set_has_twelve_cases_and_no_warnings():
    casework = load_evalset("casework")
    assert [case.id for case in casework.cases] == [
        f"{domain}-{profile}"
        for domain in ("operations", "procurement", "planning")
        for profile in ("compact", "independent", "large", "uncertain")
    ]
    assert {"documents.json", "index.json"} <= casework.files.keys()
    assert [finding for finding in check(casework).findings if finding.level != "note"] == []


def test_documents_come_in_the_order_asked_and_once_each():
    served = read_documents(BUNDLED, [IDS[1], IDS[0], IDS[1]])
    assert [line.split()[1] for line in served.splitlines() if line.startswith("#")] == [
        f"{IDS[1]}:",
        f"{IDS[0]}:",
    ]


@pytest.mark.parametrize(
    "name",
    ["", "*", "c0-policy", "key", "operations-compact", "cases.jsonl", "../casework/cases.jsonl"],
)
def test_an_id_outside_the_index_is_refused(name):
    for asked in (name, str(BUNDLED / name), f"{IDS[0]}/../{name}"):
        with pytest.raises(ValueError, match="No document has the id"):
            read_documents(BUNDLED, [IDS[0], asked])


@pytest.mark.parametrize("text", ["cutoff: 2030-01-01", None])
def test_a_changed_document_is_withheld(folder, text):
    path = folder / "documents.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {IDS[0]: text, "extra": "Unlisted"}))
    with pytest.raises(ValueError, match="does not match its hash"):
        read_documents(folder, IDS[:2])
    with pytest.raises(ValueError, match="No document has the id"):
        read_documents(folder, ["extra"])
    assert read_documents(folder, IDS[1:]) == read_documents(BUNDLED, IDS[1:])


def test_no_document_holds_or_needs_any_of_the_key(folder):
    cases = load_evalset("casework").cases
    (folder / "cases.jsonl").unlink()
    served = read_documents(folder, IDS)
    for key in (case.turns[0].key for case in cases):
        assert not any(name in served for name in [*key["facts"], *key["findings"]])


def test_every_architecture_passes_every_case_with_the_ideal_model(tmp_path):
    run = archlab.compare("all", "casework", out=tmp_path / "run", config={})
    assert run.attempts.arm.nunique() == 6 and len(run.attempts) == 72
    assert run.attempts.passed.all() and not run.attempts.tool_selection_errors.any()
    assert set(run.tool_calls.outcome.dropna()) == {"ran"}


def test_a_fresh_set_runs_on_its_own_documents(tmp_path):
    write_casework(tmp_path / "fresh", -7)
    run = archlab.compare("single", tmp_path / "fresh", out=tmp_path / "run", config={})
    assert run.attempts.passed.all() and set(run.tool_calls.outcome.dropna()) == {"ran"}

import asyncio

import pytest

from archlab.errors import InputError
from archlab.evalsets import load_evalset, read_yaml, validate
from archlab.evalsets.checkup.check import check
from archlab.evalsets.starter import write_starter
from archlab.records import Arm


def test_the_starter_loads_and_draws_no_warning(tmp_path):
    written = write_starter(tmp_path / "new")
    assert set(written) == {path for path in tmp_path.rglob("*") if path.is_file()}
    report = check(load_evalset(str(tmp_path / "new")))
    assert (report.cases, len(report.domains)) == (8, 2)
    assert {finding.level for finding in report.findings} == {"note"}


def test_its_tools_give_the_facts_that_its_cases_expect(tmp_path):
    write_starter(tmp_path)
    evalset = load_evalset(str(tmp_path))

    def result(call):
        return call.result or asyncio.run(evalset.code[call.tool].run(call.args, {}))[0]

    for turn in (turn for case in evalset.cases for turn in case.turns if turn.calls):
        results = str([result(call) for call in turn.calls])
        assert all(fact.found_in(results) for fact in turn.facts)


def test_its_config_and_workflow_are_valid(tmp_path):
    write_starter(tmp_path)
    for name, arm in read_yaml(tmp_path / "archlab.yaml")["arms"].items():
        validate(Arm, arm, name)
    steps = read_yaml(tmp_path / ".github/workflows/archlab.yml")["jobs"]["gate"]["steps"]
    assert steps[-1] == {"run": "archlab gate runs/ci --arch handoffs"}


def test_nothing_is_written_if_one_file_is_in_the_way(tmp_path):
    (tmp_path / ".gitignore").write_text("mine")
    with pytest.raises(InputError, match=r"already has \.gitignore"):
        write_starter(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    with pytest.raises(InputError, match="Cannot write"):
        write_starter(tmp_path / ".gitignore")

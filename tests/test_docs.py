"""The manual's commands and examples run as they are written."""

import re
import shlex
from pathlib import Path

import pytest
import yaml

from archlab.evalsets import write_starter
from archlab.evalsets.spec import EvalSetFile
from archlab.harness.config import Config
from archlab.records import Limits

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def commands(page):
    lines = (line for block in blocks(page, "sh") for line in block.splitlines())
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("archlab ")]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if commands(page)], ids=lambda page: page.name
)
def test_commands(page, cli, serve, monkeypatch, tmp_path):
    write_starter(tmp_path / "served")
    own_set = page.name == "your-assistant.md"
    monkeypatch.setenv("OPENAI_BASE_URL", serve(tmp_path / "served" if own_set else "support").url)
    for command in commands(page):
        done = cli(*command)
        assert done.code == 0 and done.out, (command, done.err)


def test_the_python_example(capsys):
    (example,) = blocks(ROOT / "docs/reports.md", "python")
    exec(example, {})
    assert "modelled" in capsys.readouterr().out


def test_the_yaml_examples_are_valid_and_the_stated_limits_are_the_defaults():
    examples = [yaml.safe_load(block) for page in PAGES for block in blocks(page, "yaml")]
    parsed = [
        (EvalSetFile if "domains" in example else Config).model_validate(example)
        for example in examples
    ]
    assert len(parsed) == 3
    assert [example["limits"] for example in examples if "limits" in example] == [
        Limits().model_dump()
    ]


@every_page
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text()):
        path, _, anchor = target.partition("#")
        file = page.parent / path if path else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings
            ], target

import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

from archlab.errors import InputError
from archlab.evalsets import (
    Fact,
    Turn,
    read_cases,
)
from archlab.evalsets.casefiles.writer import write_cases
from casefiles.samples import SHOP, assistant, read, tool, turn

PUBLIC = Path(__file__).resolve().parents[3] / "shared" / "data" / "case-files"


def test_numbers_are_text_only_where_text_is_meant():
    line = '{"input": "Q", "answer": 1.50, "calls": [{"tool": "track", "args": %s}]}'
    [found] = read(line % '{"code": 12, "weight": 1.50}', "cases.jsonl")[0].turns
    assert (found.answer, found.calls[0].args) == ("1.50", {"code": "12", "weight": 1.5})


@pytest.mark.parametrize(
    "record",
    [
        {"calls": ["books.find"]},
        {"calls": ["find"], "domains": ["books"]},
        {"calls": [{"tool": "find", "domain": "Books"}], "domains": ["Orders"]},
        {"calls": [{"tool": "find", "args": {"title": "Emma"}}]},
    ],
)
def test_a_shared_name_is_settled(record):
    assert turn(**record).calls[0].tool == "Books_find"


@pytest.mark.parametrize(
    ("record", "facts"),
    [
        ({"answer": "Paris."}, [("Paris",)]),
        ({"ideal": ["Season 11", 11]}, [("Season 11", "11")]),
        ({"answer": "Lyon", "ground_truth": "Paris"}, [("Paris",)]),
        ({"answer": "Paris", "facts": []}, []),
        ({"answer": "Yes."}, []),
        ({"answer": False}, []),
        ({"answer": "It is in Leeds."}, []),
        ({"answer": "one two three four five six"}, []),
        ({"answer": "您的包裹目前在北京的分拣中心"}, []),
        ({"__expected": "icontains: Leeds", "__expected2": "equals:5"}, [("Leeds",), ("5",)]),
        ({"assert": [{"type": "contains-any", "value": ["a", "b"]}]}, [("a", "b")]),
    ],
)
def test_facts_that_follow_from_other_labels(record, facts):
    assert turn(**record).facts == tuple(Fact(any_of=f, computed=True) for f in facts)


def test_assertions_are_never_answers():
    assert turn(__expected="not-contains: AI") == Turn(question="Q", forbidden=["AI"])
    assert turn(__expected="grade: Be kind") == Turn(question="Q", rubric="Be kind")
    for other in ("javascript: 1/0", "is-json", "similar(0.8):Hi", "file://a.py", "equals:{{a}}"):
        assert turn(__expected=other) == Turn(question="Q")


def test_past_results_and_other_columns_are_no_labels():
    log = {"actual_output": "a", "tools_called": ["x"], "tool_calls": ["x"], "context": ["a"]}
    assert turn(**log, content="a", question_id=1, task="a", turns=3) == Turn(question="Q")


def test_a_chat_gives_a_turn_for_each_user_message():
    roles = ["system", "user", "assistant", "user"]
    chat = [{"role": role, "content": f"m{number}"} for number, role in enumerate(roles)]
    [case] = read(json.dumps({"input": chat, "ideal": "x"}), "cases.jsonl")
    assert [(t.question, t.answer) for t in case.turns] == [("m1", None), ("m3", "x")]


def test_ids_outlast_edits():
    a, b, again = (case.id for case in read("question\na\nb\na"))
    assert [case.id for case in read("question,answer\nnew,\nb,1\na,2")][1:] == [b, a]
    assert again == f"{a}-2"


def test_writing_is_short_and_never_overwrites(tmp_path):
    line = '{"id": "a", "question": "Q", "calls": ["Get order"], "answer": "Leeds"}\n'
    write_cases(path := tmp_path / "new.jsonl", read(line, "cases.jsonl"), SHOP)
    with pytest.raises(InputError, match="already has"):
        write_cases(path, [], SHOP)
    assert path.read_text() == line


def test_jsonl_needs_no_heavy_library():
    code = (
        "import sys, archlab.evalsets as e; e.load_evalset('patterns');"
        "assert not {'pandas', 'openpyxl'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.skipif(not PUBLIC.is_dir(), reason="needs the public case files")
@pytest.mark.parametrize(
    ("name", "count", "label"),
    [
        ("inspect_biology_qa.jsonl", 20, "answer"),
        ("deepeval_goldens.csv", 15, "calls"),
        ("langsmith_titanic_qa.csv", 49, "answer"),
        ("openai_evals_samples.jsonl", 6, "facts"),
        ("promptfoo_self_grading.csv", 10, "rubric"),
    ],
)
def test_other_tools_files(name, count, label):
    rows = csv.DictReader(io.StringIO((PUBLIC / "deepeval_goldens.csv").read_text("utf-8")))
    tools = {call["name"] for row in rows for call in json.loads(row["expected_tools"])}
    cases = read_cases(PUBLIC / name, assistant(All=tuple(map(tool, tools))))
    assert len(cases) == count
    assert all(getattr(case.turns[0], label) and not case.context for case in cases)


def test_yaml_pasted_with_its_code_fence():
    text = "- question: Q\n  answer: 1.50\n"
    assert read(f"```yaml\n{text}```\n", "cases.yaml") == read(text, "cases.yaml")

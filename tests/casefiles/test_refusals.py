import json

import pytest

from archlab.errors import InputError
from casefiles.samples import read, workbook


@pytest.mark.parametrize(
    ("kind", "content", "message"),
    [
        ("csv", "question,answer\nWell, where?,", "row 2: It has 3 cells.*quotes"),
        ("csv", 'question,answer\na,b\n"Where,b\nc,d', "row 3: A quote is not closed"),
        ("csv", 'id,question\n1,"a\nb"\n1,c', r"row 3 \(line 4\): The id '1' .* row 2"),
        ("csv", "question,calls\nQ,trak", "row 2: Unknown tool 'trak'. Did you mean 'track'"),
        ("csv", "question,domains\nQ,Toys", "row 2: Unknown domain 'Toys'"),
        ("csv", "question,calls\nQ,find", "row 2: 'find' could be 'Orders.find' or 'Books.find'"),
        ("csv", 'question,calls\nQ,"[""track"""', "row 2: .* not valid JSON"),
        ("csv", "question,fatcs\nQ,a", "row 1: 'fatcs' .* Did you mean 'facts'"),
        ("csv", "question,tools\nQ,track", "Did you mean 'expected_tools'"),
        ("csv", "question,facts,Facts\nQ,a,b", "row 1: 'facts' is there twice"),
        ("csv", "question,answer\n,a", "row 2: The question is empty"),
        ("csv", "text,type\nHi,question\nHo,bug", "No question among 'text', 'type'"),
        ("csv", "question\nJosé".encode("cp1252"), "Save it as UTF-8"),
        ("csv", "question\n", "no cases"),
        ("jsonl", '"Q"\n\n{"question": "Q", "facts": [" "]}', "line 3: .*empty"),
        ("jsonl", '"Q"\n{"question": "Q"\n"Q"', "line 2: .* not valid"),
        ("jsonl", '{"question": "a", "question": "b"}', "line 1: .* twice"),
        ("jsonl", '{"turns": ["a"], "facts": ["b"]}', "`facts` stands beside `turns`"),
        ("jsonl", '{"turns": ["a", {"input": "b", "anwser": "c"}]}', "Turn 2: 'anwser'"),
        ("jsonl", '{"input": "Q", "calls": [{"tool": "track", "reslt": 1}]}', "mean 'result'"),
        ("jsonl", json.dumps({"turns": ["Q"] * 501}), "over 500 turns"),
        ("json", "[" * 5000, "not valid"),
        ("yaml", "- question: a\n- question: b\n  facts:\n  - Total: 5", "case 2: .* quotes"),
        ("yaml", "- id: a\n  question:\xa0b\n  answer: c", "line 2: .* no-break space"),
        ("xlsx", "question\nQ", "Save it from Excel"),
        ("xls", "", "Unknown kind of case file"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_refusals_name_the_file_the_row_and_the_fix(kind, content, message):
    with pytest.raises(InputError, match=rf"cases\.{kind}.*{message}") as caught:
        read(content, f"cases.{kind}")
    assert "\n" not in str(caught.value)


def test_limits(monkeypatch):
    monkeypatch.setattr("archlab.evalsets.casefiles.source.MOST_CASES", 2)
    with pytest.raises(InputError, match="over 2 cases"):
        read("question\na\nb\nc")
    packed = workbook(cases=[["question"], ["a" * 30_000]])
    monkeypatch.setattr("archlab.evalsets.casefiles.source.MOST_BYTES", 2 * len(packed))
    for name, content in {"cases.xlsx": packed, "cases.csv": "a" * 30_000}.items():
        with pytest.raises(InputError, match="MB"):
            read(content, name)

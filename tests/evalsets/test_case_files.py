import csv
import datetime
import io
import json
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import openpyxl
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from archlab.errors import InputError
from archlab.evalsets import (
    Assistant,
    Case,
    Domain,
    ExpectedCall,
    Fact,
    Tool,
    Turn,
    load_evalset,
    read_cases,
)
from archlab.evalsets.casefiles.writer import write_cases

PUBLIC = Path(__file__).resolve().parents[3] / "shared" / "data" / "case-files"
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=50)


def tool(label, *parameters):
    properties = {name: {"type": "string"} for name in parameters}
    return Tool(label.replace(".", "_").replace(" ", "_"), label, "", {"properties": properties})


def assistant(**domains):
    listed = (Domain(name.lower(), name, "", "", "", "", t) for name, t in domains.items())
    return Assistant("shop", "", (), tuple(listed))


SHOP = assistant(
    Orders=(tool("track", "code"), tool("Get order"), tool("Orders.find", "order")),
    Books=(tool("Books.find", "title"),),
)


def read(content, name="cases.csv", columns=None, using=SHOP):
    with TemporaryDirectory() as folder:
        path = Path(folder) / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_cases(path, using, columns)


def turn(**record):
    return read(json.dumps({"question": "Q"} | record), "cases.jsonl")[0].turns[-1]


def table(*rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def workbook(number_format=None, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        if number_format:
            sheet["B2"].number_format = number_format
    book.save(data := io.BytesIO())
    return data.getvalue()


def wordings(turn):
    return [fact.any_of for fact in turn.facts]


@pytest.mark.parametrize(
    "content",
    [
        '\ufeffID;Question;Expected Tools\r\n007;"Where,\r\nthen?";track\r\n;;\r\n',
        'sep=;\nOur cases;;\n\nid;question;expected_tools\n\n007;"Where,\nthen?";track\n',
        'Query,all\nInput,,Expected\nid, question, expectedTools, by\n007, "Where,\nthen?", TRACK',
        'id\tquestion\texpected-tools\t\r007\t"Where,\nthen?"\ttrack\t\r',
        '```csv\nid,question,calls\n007,"Where,\nthen?",track\nid,question,calls\n```\n',
    ],
)
def test_a_table_as_it_gets_saved(content):
    expected = Turn(question="Where,\nthen?", calls=[ExpectedCall(tool="track")])
    assert read(content) == [Case(id="007", turns=[expected])]


def test_one_column_has_no_separator():
    assert read("question\nWell, where; and when?")[0].turns[0].question == "Well, where; and when?"


@pytest.mark.parametrize(
    "cell",
    [
        "track;Get order",
        "track, get ORDER,",
        "[track, Get order]",
        "['track', 'Get order']",
        '["track", {"name": "Get order", "inputParameters": {}}]',
        '[{"tool": "track"}, {"id": "1", "function": {"name": "Get order", "arguments": "{}"}}]',
    ],
)
def test_ways_to_list_tools(cell):
    [case] = read(table(["question", "expected_tools"], ["Q", cell]))
    assert [call.tool for call in case.turns[0].calls] == ["track", "Get_order"]


def test_an_empty_cell_is_unknown_and_none_is_no_call():
    cases = read("question,expected_tools\na,\nb,[]\nc,None\n")
    assert [case.turns[0].calls for case in cases] == [None, (), ()]


@pytest.mark.parametrize("typed", ["007", "1.50", "NA", "no", "12:30", "2024-03-05", "5%", "1e3"])
def test_text_stays_as_typed(typed):
    for name, content in {
        "cases.csv": f"question,answer,facts\nQ,{typed},{typed}",
        "cases.yaml": f"- question: Q\n  answer: {typed}\n  facts: [{typed}]",
    }.items():
        [found] = read(content, name)[0].turns
        assert (found.answer, wordings(found)) == (typed, [(typed,)])


def test_numbers_are_text_only_where_text_is_meant():
    line = '{"input": "Q", "answer": 1.50, "calls": [{"tool": "track", "args": %s}]}'
    [found] = read(line % '{"code": 12, "weight": 1.50}', "cases.jsonl")[0].turns
    assert (found.answer, found.calls[0].args) == ("1.50", {"code": "12", "weight": 1.5})


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        ("007", None, "007"),
        (7, "000", "007"),
        (1.5, "0.00", "1.50"),
        (0.1 + 0.2, None, "0.3"),
        (1200, None, "1200"),
        (0.125, "0.00%", "12.5%"),
        (-1200.5, '"$"#,##0.00_);[Red]("$"#,##0.00)', "-$1,200.50"),
        (5, "#,##0.00\\ [$€-407]", "5.00 €"),
        (True, None, "TRUE"),
        (datetime.date(2024, 3, 5), None, "2024-03-05"),
        (datetime.time(14, 0), None, "14:00"),
    ],
)
def test_workbook_cells(value, number_format, text):
    rows = [["question", "answer", "notes"], ["Q", value, "=1+1"]]
    content = workbook(number_format, notes=[["About"]], data=rows)
    assert read(content, "cases.XLSX")[0].turns[0].answer == text


def test_a_formula_gives_its_stored_result():
    unsaved = ZipFile(io.BytesIO(workbook(cases=[["question", "answer"], ["Q", "=1+1"]])))
    with ZipFile(data := io.BytesIO(), "w") as saved:
        for name in unsaved.namelist():
            saved.writestr(name, re.sub(rb"</f><v(></v| ?/)>", b"</f><v>2</v>", unsaved.read(name)))
    assert read(data.getvalue(), "cases.xlsx")[0].turns[0].answer == "2"


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ({"a": [["question", "answer"], ["Q", "=1+1"]]}, "'a', row 2: .* no stored result"),
        ({"a": [["question", "answer"], ["Q", "#REF!"]]}, "row 2: .* error #REF!"),
        ({"a": [["question"], ["Q"]], "b": [["input"], ["Q"]]}, "Name the one to read"),
    ],
)
def test_workbook_refusals(sheets, message):
    with pytest.raises(InputError, match=message):
        read(workbook(**sheets), "cases.xlsx")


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


def test_mapped_columns():
    columns = {"question": "frage", "expected_tools": "Tools", "facts": ""}
    [case] = read("Frage,question,Tools,fatcs\nQ,other,track,a", columns=columns)
    assert case.turns == (Turn(question="Q", calls=[ExpectedCall(tool="track")]),)
    assert read('{"inputs": {"q": "Q"}}', "cases.json", {"question": "inputs.q"})[0].id == case.id
    with pytest.raises(InputError, match="no column 'Gold'"):
        read("question\nQ", columns={"answer": "Gold"})


def test_ids_outlast_edits():
    a, b, again = (case.id for case in read("question\na\nb\na"))
    assert [case.id for case in read("question,answer\nnew,\nb,1\na,2")][1:] == [b, a]
    assert again == f"{a}-2"


def test_writing_is_short_and_never_overwrites(tmp_path):
    line = '{"id": "a", "question": "Q", "calls": ["Get order"], "answer": "Leeds"}\n'
    write_cases(path := tmp_path / "new.jsonl", read(line, "cases.jsonl"), SHOP)
    with pytest.raises(InputError, match="exists"):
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


def few(strategy):
    return st.lists(strategy, max_size=2)


texts = st.builds("{}a{}".format, st.text(max_size=4), st.text(max_size=4))
data = st.none() | st.integers() | st.floats() | st.text(max_size=4) | st.dates() | few(texts)
objects = st.dictionaries(st.sampled_from("xy"), data)
tool_names = st.sampled_from(list(SHOP.tools))
calls = st.builds(ExpectedCall, tool=tool_names, args=st.none() | objects, result=data)
turns = st.builds(
    Turn,
    question=texts,
    calls=st.none() | few(calls),
    allowed=few(tool_names),
    domains=few(st.sampled_from(["orders", "books"])),
    facts=few(st.builds(Fact, any_of=st.lists(texts, min_size=1), computed=st.booleans())),
    forbidden=few(texts),
    answer=st.none() | texts,
    rubric=st.none() | texts,
    key=data,
)
cases = st.builds(
    Case, id=texts, turns=st.lists(turns, min_size=1, max_size=2), tags=few(texts), context=objects
)


@seeded
@given(cases)
def test_any_case_comes_back_equal(case):
    assert Case.model_validate_json(case.model_dump_json()) == case
    assert read(case.model_dump_json(), "cases.jsonl") == [case]
    with TemporaryDirectory() as folder:
        write_cases(path := Path(folder) / "cases.jsonl", [case], SHOP)
        assert read_cases(path, SHOP) == [case]


cell = st.text("a7 .,;\t\n\"'é北#:", max_size=8).map("x{}".format)


@settings(seeded, max_examples=20)
@given(st.lists(st.tuples(cell, cell), min_size=1, max_size=3), st.sampled_from(",;\t"))
def test_every_format_gives_the_same_cases(rows, separator):
    header = ("question", "answer")
    records = [dict(zip(header, row, strict=True)) for row in rows]
    expected = read("\n".join(map(json.dumps, records)), "cases.jsonl")
    assert read(json.dumps({"cases": records}, indent=1), "cases.json") == expected
    assert read(yaml.safe_dump(records), "cases.yaml") == expected
    assert read(table(header, *rows, delimiter=separator)) == expected
    assert read(workbook(cases=[header, *rows]), "cases.xlsx") == expected


KEYS = (
    "question turns calls facts answer tags allowed context id assert tool args text role content"
)
keys = st.sampled_from(KEYS.split())
junk = st.recursive(
    st.sampled_from([None, True, 1, 1.5, "", "track", "[", '{"', "[{}]", "\ud800"]),
    lambda inner: few(inner) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=6,
)


@settings(seeded, max_examples=150)
@given(keys, junk)
def test_junk_loads_or_is_refused(key, value):
    with suppress(InputError):
        read(json.dumps({"question": "Q", key: value}), "cases.jsonl")
    with suppress(InputError):
        read(table(["input", key], ["Q", json.dumps(value)]))


def test_a_cell_merged_over_several_rows_holds_for_each(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["Cases"],
        ["question", "expected_tools"],
        ["One?", "get_ticket"],
        ["Two?"],
        ["Three?"],
    ):
        book.active.append(row)
    book.active.merge_cells("A1:B1")
    book.active.merge_cells("B3:B4")
    book.save(tmp_path / "merged.xlsx")
    cases = load_evalset("support", tmp_path / "merged.xlsx").cases
    assert [case.turns[0].calls and case.turns[0].calls[0].tool for case in cases] == [
        "get_ticket",
        "get_ticket",
        None,
    ]

import pytest

from archlab.errors import InputError
from archlab.evalsets import (
    Case,
    ExpectedCall,
    Turn,
)
from casefiles.samples import read, table, wordings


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


def test_mapped_columns():
    columns = {"question": "frage", "expected_tools": "Tools", "facts": ""}
    [case] = read("Frage,question,Tools,fatcs\nQ,other,track,a", columns=columns)
    assert case.turns == (Turn(question="Q", calls=[ExpectedCall(tool="track")]),)
    assert read('{"inputs": {"q": "Q"}}', "cases.json", {"question": "inputs.q"})[0].id == case.id
    with pytest.raises(InputError, match="no column 'Gold'"):
        read("question\nQ", columns={"answer": "Gold"})


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-8-sig"])
def test_the_unicode_encodings_that_windows_writes(encoding):
    for name, text in {
        "cases.txt": "question\tfacts\r\nJosé?\t北京\r\n",
        "cases.jsonl": '"José?"\r\n',
    }.items():
        assert read(text.encode(encoding), name) == read(text, name)

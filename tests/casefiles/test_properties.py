import json
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from archlab.errors import InputError
from archlab.evalsets import (
    Case,
    ExpectedCall,
    Fact,
    Turn,
    read_cases,
)
from archlab.evalsets.casefiles.writer import write_cases
from casefiles.samples import SHOP, read, table, workbook

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=50)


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

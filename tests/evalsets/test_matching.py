import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from archlab.evalsets.matching import contains, is_findable, same_value

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
words = st.lists(st.text("abcxyzéß", min_size=1, max_size=6), min_size=1, max_size=4)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("It takes 7 days.", "7 days"),
        ("In Leeds, today", "Leeds."),
        ("A 7-day wait", "7 day"),
        ("Use E-MAIL", "email"),
        ("It is in **Leeds**.", "leeds"),
        ("It costs $1,200.", "1200"),
        ("It is **-5** outside", "-5"),
        ("Ask Jose\u0301", "José"),
        ("7\u00a0days", "7 days"),
        ("It\u2019s Lee\u00adds", "it's Leeds"),
        ("包裹在北京。", "北京"),
        ("서울입니다", "서울"),
    ],
)
def test_found(text, phrase):
    assert contains(text, phrase)


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("17 days", "7 days"),
        ("1.7 days", "7 days"),
        ("1-2 days", "12 days"),
        ("It is **-5** outside", "5"),
        ("It is 5 outside", "-5"),
        ("version 4.2.1", "4.2"),
        ("1,200", "200"),
        ("unpaid", "paid"),
        ("சென்னை", "சென"),
        ("anything", " - "),
    ],
)
def test_not_found(text, phrase):
    assert not contains(text, phrase)


@seeded
@given(st.text())
def test_a_findable_text_contains_itself(text):
    assert contains(text, text) == is_findable(text)


@seeded
@given(words, words, st.sampled_from([" ", "-", "  ", "\n", "\u00a0"]))
def test_case_spacing_and_hyphens_do_not_matter(before, phrase, gap):
    assert contains(gap.join([*before, *phrase]).upper() + ".", " ".join(phrase))


@seeded
@given(st.integers(0, 10**7), st.integers(0, 10**7))
def test_a_number_is_found_only_as_itself(said, wanted):
    assert contains(f"It is {said:,} days.", f"{said} days")
    assert contains(f"It is {said:,} days.", f"{wanted} days") == (said == wanted)


@pytest.mark.parametrize(
    ("expected", "actual", "same"),
    [
        (5, "5.0", True),
        (1e-7, "0.0000001", True),
        ("New  York", " new york", True),
        (True, "true", True),
        ({"a": [1]}, {"a": ("1",)}, True),
        ("007", 7, False),
        (True, 1, False),
        (None, "none", False),
        ([1, 2], [2, 1], False),
    ],
)
def test_same_value(expected, actual, same):
    assert same_value(expected, actual) == same


@seeded
@given(values, values)
def test_same_value_is_symmetric_and_survives_json(one, other):
    assert same_value(one, json.loads(json.dumps(one)))
    assert same_value(one, other) == same_value(other, one)

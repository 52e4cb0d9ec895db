import json

import pytest
from jsonschema import Draft202012Validator

from archlab.evalsets import find_evalset, read_yaml
from archlab.evalsets.schema import SCHEMA_FILE, schema_text
from archlab.evalsets.starter import TEMPLATES

SCHEMA = json.loads(SCHEMA_FILE.read_text(encoding="utf-8"))


def test_the_schema_is_current():
    assert json.loads(schema_text()) == SCHEMA, "Run: python -m archlab.evalsets.schema"


def test_every_key_is_described():
    for model in [SCHEMA, *SCHEMA["$defs"].values()]:
        assert all(key["description"] for key in model["properties"].values())


@pytest.mark.parametrize("source", ["support", "patterns", TEMPLATES], ids=lambda s: str(s)[-7:])
def test_it_accepts_the_files_that_ship(source):
    Draft202012Validator(SCHEMA).validate(read_yaml(find_evalset(str(source))))


def test_it_takes_a_bare_reference_and_refuses_a_mistyped_key():
    validator = Draft202012Validator(SCHEMA)
    assert validator.is_valid({"domains": {"a": {"tools": ["tools.py:look"]}}})
    assert not validator.is_valid({"domains": {"a": {"tool": []}}})

"""The JSON Schema of `evalset.yaml`, for editors. Run this module to bring the file up to date."""

import json
from pathlib import Path

from .spec import EvalSetFile

SCHEMA_FILE = Path(__file__).with_name("evalset.schema.json")


def schema_text() -> str:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | EvalSetFile.model_json_schema(), indent=2) + "\n"


if __name__ == "__main__":
    SCHEMA_FILE.write_text(schema_text(), encoding="utf-8")

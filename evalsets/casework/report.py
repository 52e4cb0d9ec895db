"""Reading an answer as a report of the right structure."""

import json
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

from archlab.records import Json

from ..casefiles.objects import without_repeats
from ..documents import read_yaml
from ..tools.parameters import schema_validator

# Instructions and schema are the same for every seed, so the bundled set holds the only copy.
SET_FILE = Path(__file__).parents[1] / "bundled" / "casework" / "evalset.yaml"


def read_report(answer: str) -> Json:
    """Raises ValueError, with the reason, for anything but a report that fits the schema."""
    try:
        text = _unfenced(answer.strip())
        report: Json = json.loads(text, object_pairs_hook=without_repeats, parse_constant=_refuse)
        error = next(_validator().iter_errors(report), None)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if error:
        raise ValueError(f"at {error.json_path}, {error.message}")
    return report


def _unfenced(text: str) -> str:
    if text.startswith("{") or "```" not in text:
        return text
    inside = text.partition("```")[2].rpartition("```")[0]
    return inside[4:] if inside[:4].lower() == "json" else inside


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


@cache
def _validator() -> Any:
    return schema_validator(read_yaml(SET_FILE)["answer_schema"])

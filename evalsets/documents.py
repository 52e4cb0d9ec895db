"""Reading a user's text and YAML files."""

import re
from io import TextIOWrapper
from json import detect_encoding
from pathlib import Path
from typing import Any

import yaml

from archlab.errors import InputError

from .yaml_loader import parse_yaml

MOST_YAML_BYTES = 20_000_000
USUAL_FIX = "Check the indentation, and quote text that holds ': ' or starts with a sign."
OPENING_FENCE = re.compile(r"\s*```\w*")
# Where YAML needs a real space: in the indentation, and after a key or a dash.
NO_BREAK_SPACE = re.compile(r"^ *(?:- *)?(?:[\w-]+:)?\xa0", re.MULTILINE)


def read_text(path: Path) -> str:
    """UTF-8, or UTF-16 as Excel's "Unicode Text" and PowerShell's `>` write it."""
    try:
        with path.open("rb") as file:
            return TextIOWrapper(file, detect_encoding(file.peek(4))).read()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except UnicodeError:
        raise InputError(
            f'{path} is not UTF-8 text. Save it as UTF-8 (in Excel, "CSV UTF-8").'
        ) from None


def read_data(path: Path) -> str:
    """Without the code fence that comes along from a chat or a README. Lines keep their numbers."""
    text = read_text(path)
    if OPENING_FENCE.match(text):
        return re.sub(r"```\w*", "", text, count=1).rstrip().removesuffix("```")
    return text


def read_yaml(path: Path, most_bytes: int = MOST_YAML_BYTES) -> Any:
    """The file's data. Keys are always text, and so are dates, times, `no` and `007`."""
    if path.is_file() and path.stat().st_size > most_bytes:
        raise InputError(
            f"{path} is over the limit of {most_bytes:,} bytes for a YAML file. "
            "Move long instructions to an instructions_file, and cases to a JSONL file."
        )
    text = read_data(path)
    try:
        return parse_yaml(text)
    except yaml.MarkedYAMLError as error:
        raise InputError(_explain(error, path, text)) from None
    except (yaml.YAMLError, ValueError, KeyError) as error:
        problem = str(error).partition("\n")[0]
        raise InputError(f"{path} is not valid YAML: {problem}. Remove or quote it.") from None


def _explain(error: yaml.MarkedYAMLError, path: Path, text: str) -> str:
    number = error.problem_mark.line if error.problem_mark else 0
    line = "".join(text.split("\n")[number : number + 1])
    problem, fix = ", ".join(filter(None, [error.context, error.problem])), error.note
    if not fix and (found := NO_BREAK_SPACE.search(text)):
        number = text.count("\n", 0, found.start())
        problem, fix = "a no-break space, as copied from a web page", "Type a plain space there."
    elif not fix and "\t" in line.removesuffix(line.lstrip()):
        problem, fix = "a tab in the indentation", "Indent with spaces."
    return f"{path}, line {number + 1}: not valid YAML: {problem}. {fix or USUAL_FIX}"

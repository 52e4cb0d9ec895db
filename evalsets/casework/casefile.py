"""What each domain makes of a case: documents to read, and the claims that follow from them."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple


class Document(NamedTuple):
    name: str
    title: str
    text: str


class Claim(NamedTuple):
    """A fact or a finding, with the documents it must cite and the facts it rests on."""

    key: str
    explanation: str
    sources: Sequence[str] = ()
    needs: Sequence[str] = ()
    value: int | None = None


class Solution(NamedTuple):
    facts: list[Claim]
    findings: list[Claim]
    decision: str


class CaseFile(NamedTuple):
    task: str
    # The shared documents, then those of each branch, vendor or hub.
    groups: list[list[Document]]
    finding_formats: Sequence[str]
    decisions: Sequence[str]
    solution: Solution


def documents(owner: str, texts: Mapping[str, str]) -> list[Document]:
    return [Document(f"{owner}-{kind}", f"{owner.title()} {kind}", texts[kind]) for kind in texts]


def table(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    return "\n".join(",".join(map(_cell, row)) for row in [columns, *rows])


def terms(values: Mapping[str, Any]) -> str:
    return "\n".join(f"{name}: {_cell(value)}" for name, value in values.items())


def half_up(numerator: int, denominator: int) -> int:
    return (2 * numerator + denominator) // (2 * denominator)


def _cell(value: Any) -> str:
    if isinstance(value, list | tuple):
        return " ".join(map(str, value)) or "none"
    return "not stated" if value is None else str(value)

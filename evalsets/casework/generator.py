"""Writing a casework eval set from a seed."""

import json
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

from archlab.records import Json

from ..writing import write_new
from . import operations, planning, procurement
from .casefile import CaseFile, Claim, Document
from .dice import Dice
from .evidence import DOCUMENTS, INDEX, text_hash
from .report import SET_FILE

DOMAINS = {
    "operations": operations.draw,
    "procurement": procurement.draw,
    "planning": planning.draw,
}
PROFILES = ("compact", "independent", "large", "uncertain")


class Drawn(NamedTuple):
    """A model sees `reference` and never the profile, which would hint at the answer."""

    domain: str
    profile: str
    reference: str
    file: CaseFile

    def id_of(self, name: str) -> str:
        return f"{self.reference}-{name}"

    def reads(self) -> list[dict[str, Document]]:
        """The documents by id, in the groups that are read together."""
        groups = self.file.groups
        if self.profile == "compact":
            groups = [[document for group in groups for document in group]]
        return [{self.id_of(document.name): document for document in group} for group in groups]


def write_casework(folder: Path, seed: int) -> None:
    """Write twelve fresh cases as an eval set, or nothing if any of its files is there already."""
    write_new(folder, _files(list(_draw(seed))))


def _draw(seed: int) -> Iterator[Drawn]:
    numbers = iter(Dice(f"{seed} references").shuffled(range(100, 1000)))
    for domain, profile in product(DOMAINS, PROFILES):
        file = DOMAINS[domain](Dice(f"{seed} {domain} {profile}"), profile)
        yield Drawn(domain, profile, f"c{next(numbers)}", file)


def _files(cases: list[Drawn]) -> dict[str, str]:
    documents = {name: d for case in cases for group in case.reads() for name, d in group.items()}
    index = {name: {"title": d.title, "sha256": text_hash(d.text)} for name, d in documents.items()}
    fixed = (SET_FILE, SET_FILE.with_name("tools.py"))
    return {
        **{path.name: path.read_text(encoding="utf-8") for path in fixed},
        INDEX: json.dumps(index, indent=1) + "\n",
        DOCUMENTS: json.dumps({name: d.text for name, d in documents.items()}, indent=1) + "\n",
        "cases.jsonl": "".join(json.dumps(_row(case)) + "\n" for case in cases),
    }


def _row(case: Drawn) -> Json:
    return {
        "id": f"{case.domain}-{case.profile}",
        "tags": [case.profile, case.domain],
        "question": _question(case),
        "domains": [case.domain],
        "calls": [{"tool": "read_evidence", "args": {"document_ids": [*g]}} for g in case.reads()],
        "facts": [],
        "answer": json.dumps(_report(case)),
        "key": _key(case),
    }


def _question(case: Drawn) -> str:
    file = case.file
    groups = ("; ".join(f"{name} ({d.title})" for name, d in g.items()) for g in case.reads())
    paragraphs = [
        f"Case {case.reference}. {file.task}",
        "\n- ".join(["Index:", *groups]),
        f"Fact keys: {', '.join(fact.key for fact in file.solution.facts)}",
        f"Finding formats: {', '.join(file.finding_formats)}",
        f"Decision options: {', '.join(file.decisions)}",
    ]
    return "\n\n".join(paragraphs)


def _report(case: Drawn) -> Json:
    def basis(claim: Claim) -> Json:
        return {"sources": [*map(case.id_of, claim.sources)], "explanation": claim.explanation}

    facts, findings, decision = case.file.solution
    return {
        "case": case.reference,
        "facts": [{"key": fact.key, "value": fact.value, **basis(fact)} for fact in facts],
        "findings": [{"key": finding.key, **basis(finding)} for finding in findings],
        "decision": decision,
        "limitations": list(dict.fromkeys(f.explanation for f in facts if f.value is None)),
    }


def _key(case: Drawn) -> Json:
    def basis(claim: Claim) -> Json:
        return {"sources": [*map(case.id_of, claim.sources)], "needs": claim.needs}

    facts, findings, decision = case.file.solution
    return {
        "case": case.reference,
        "documents": [name for group in case.reads() for name in group],
        "facts": {fact.key: {"value": fact.value, **basis(fact)} for fact in facts},
        "findings": {finding.key: basis(finding) for finding in findings},
        "decision": decision,
    }

"""Grading a report against its case's key."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any, Protocol

from archlab.records import Json

from .report import read_report

SCORES = (
    "structure",
    "fact_accuracy",
    "finding_precision",
    "finding_recall",
    "finding_f1",
    "fact_sources",
    "finding_sources",
    "decision",
)
MOST_NAMED = 3
LONGEST_FAULT = 200


class Answered(Protocol):
    """The part of a scorer's argument that this one reads."""

    @property
    def answer(self) -> str: ...
    @property
    def key(self) -> Any: ...


def grade(given: Answered) -> Json:
    """Scores from 0 to 1. The report passes only if all of them are 1."""
    try:
        report = read_report(given.answer)
    except ValueError as error:
        return _verdict(dict.fromkeys(SCORES, 0.0), [f"not a report: {error}"])
    structure, content = _structure_faults(report, given.key), _content_faults(report, given.key)
    named = (structure | content).items()
    faults = [f"{kind}: {_some(names)}" for kind, names in named if names]
    return _verdict(_scores(report, given.key, not any(structure.values()), content), faults)


def _structure_faults(report: Json, key: Json) -> dict[str, list[str]]:
    claims = [*report["facts"], *report["findings"]]
    cited = dict.fromkeys(source for claim in claims for source in claim["sources"])
    return {
        "wrong case": _outside([report["case"]], [key["case"]]),
        "repeated": [name for name, n in Counter(c["key"] for c in claims).items() if n > 1],
        "missing facts": _outside(key["facts"], _by_key(report["facts"])),
        "extra facts": _outside(_by_key(report["facts"]), key["facts"]),
        "unknown documents": _outside(cited, key["documents"]),
    }


def _content_faults(report: Json, key: Json) -> dict[str, list[str]]:
    facts, findings = _by_key(report["facts"]), _by_key(report["findings"])
    right = [
        n for n, f in key["facts"].items() if n in facts and _same(f["value"], facts[n]["value"])
    ]
    sourced = _supported(key["facts"], facts, right)
    sound = [name for name in sourced if name in right]
    backed = [n for n, basis in key["findings"].items() if _supports(findings.get(n), basis, sound)]
    return {
        "wrong facts": _outside(key["facts"], right),
        "invented findings": _outside(findings, key["findings"]),
        "missed findings": _outside(key["findings"], findings),
        "unsupported facts": _outside(key["facts"], sourced),
        "unsupported findings": _outside(key["findings"], backed),
        "wrong decision": _outside([report["decision"]], [key["decision"]]),
    }


def _supported(expected: Json, facts: Json, right: list[str]) -> list[str]:
    """One pass is enough, since a key lists each fact after those that it rests on."""
    sourced: list[str] = []
    for name, basis in expected.items():
        if _supports(facts.get(name), basis, [fact for fact in sourced if fact in right]):
            sourced.append(name)
    return sourced


def _supports(claim: Json | None, basis: Json, sound: list[str]) -> bool:
    """It is explained, cites what it must, and rests on facts that are right and supported."""
    if claim is None or not claim["explanation"].strip():
        return False
    return not (_outside(basis["sources"], claim["sources"]) or _outside(basis["needs"], sound))


def _scores(report: Json, key: Json, well_formed: bool, faults: dict[str, list[str]]) -> Json:
    def share(total: int, *kinds: str) -> float:
        return 1 - sum(len(faults[kind]) for kind in kinds) / total if total else 1.0

    facts, due, made = len(key["facts"]), len(key["findings"]), len(_by_key(report["findings"]))
    return {
        "structure": float(well_formed),
        "fact_accuracy": share(facts, "wrong facts"),
        "finding_precision": share(made, "invented findings"),
        "finding_recall": share(due, "missed findings"),
        "finding_f1": share(made + due, "invented findings", "missed findings"),
        "fact_sources": share(facts, "unsupported facts"),
        "finding_sources": share(due, "unsupported findings"),
        "decision": share(1, "wrong decision"),
    }


def _verdict(scores: Json, faults: list[str]) -> Json:
    # Faults quote the answer, which may be huge or hold text that cannot be stored.
    shown = (fault[:LONGEST_FAULT].encode(errors="replace").decode() for fault in faults)
    return {"passed": not faults, "reason": "; ".join(shown), "scores": scores}


def _same(expected: Any, actual: Any) -> bool:
    return bool(expected == actual) and isinstance(expected, bool) == isinstance(actual, bool)


def _by_key(claims: list[Json]) -> Json:
    return {claim["key"]: claim for claim in claims}


def _outside(names: Iterable[str], known: Collection[str]) -> list[str]:
    return [name for name in names if name not in known]


def _some(names: list[str]) -> str:
    rest = len(names) - MOST_NAMED
    return ", ".join(names[:MOST_NAMED]) + (f" and {rest} more" if rest > 0 else "")

"""Holding a run to its lines, and the outcome as text, JUnit XML and Markdown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from xml.etree import ElementTree

from pydantic import NonNegativeFloat

from archlab.metrics import (
    Check,
    Ratio,
    capped_check,
    coordination_check,
    cost_check,
    pass_rate_check,
    regression_check,
)
from archlab.records import Share, Strict

from .diff import Diff
from .formats import markdown, plain
from .run import Run
from .table import Table

OUTCOME = {True: "PASS", False: "FAIL", None: "CANNOT TELL"}


class Lines(Strict):
    max_coordination: Share
    ratio: Ratio
    min_pass_rate: Share | None
    max_capped: Share | None
    max_cost: NonNegativeFloat | None


@dataclass(frozen=True, repr=False)
class GateResult:
    """True only if every check passed. Prints as `archlab gate` does."""

    checks: list[Check]

    @property
    def exit_code(self) -> int:
        outcomes = {check.passed for check in self.checks}
        return 1 if False in outcomes else 2 if None in outcomes else 0

    def __bool__(self) -> bool:
        return self.exit_code == 0

    def __repr__(self) -> str:
        return as_text(self.checks)


def hold(run: Run, arms: Sequence[str], lines: Lines, against: Run | None) -> GateResult:
    if not run.finished:
        unfinished = f"the run is unfinished. Finish it with: archlab resume {run.path}"
        return GateResult([Check(arm, f"{lines.ratio}_ratio", None, unfinished) for arm in arms])
    diff = Diff(against, run, only=arms) if against else None
    return GateResult([check for arm in arms for check in _checks(run, arm, lines, diff)])


def _checks(run: Run, arm: str, lines: Lines, diff: Diff | None) -> Iterator[Check]:
    yield coordination_check(arm, run.scores[arm], lines.max_coordination, lines.ratio)
    if lines.min_pass_rate is not None:
        yield pass_rate_check(arm, run.arms[arm], lines.min_pass_rate, run.plan.modelled)
    if lines.max_capped is not None:
        yield capped_check(arm, run.arms[arm], lines.max_capped)
    if lines.max_cost is not None:
        yield cost_check(arm, run.arms[arm], lines.max_cost)
    if diff and arm in diff.arms:
        yield regression_check(arm, diff.comparisons[arm], len(diff.cases), run.plan.modelled)
    elif diff:
        yield Check(arm, "regression", None, f"{diff.before.path} has no such arm")


def as_text(checks: Sequence[Check]) -> str:
    lines = []
    for check in checks:
        lines.append(f"{OUTCOME[check.passed]}  {check.arm}  {check.name}: {check.message}")
        lines += (f"      {detail}" for detail in check.details)
    return plain("\n".join(lines))


def as_markdown(checks: Sequence[Check], caption: str) -> str:
    rows = [[c.arm, c.name, OUTCOME[c.passed], "; ".join([c.message, *c.details])] for c in checks]
    table = Table("archlab gate", ["arm", "check", "outcome", "finding"], rows, prose=True)
    return f"{table.as_markdown()}\n{markdown(caption)}\n"


def as_junit(checks: Sequence[Check], caption: str) -> bytes:
    outcomes = [check.passed for check in checks]
    counts = {
        "tests": len(checks),
        "failures": outcomes.count(False),
        "errors": outcomes.count(None),
    }
    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        suites, "testsuite", {k: str(v) for k, v in counts.items()}, name="archlab gate"
    )
    for check in checks:
        case = ElementTree.SubElement(
            suite, "testcase", classname=check.name, name=plain(check.arm)
        )
        if not check.passed:
            tag = "error" if check.passed is None else "failure"
            ElementTree.SubElement(case, tag, message=plain(check.message)).text = as_text([check])
    ElementTree.SubElement(suite, "system-out").text = plain(caption)
    return bytes(ElementTree.tostring(suites, encoding="utf-8", xml_declaration=True))

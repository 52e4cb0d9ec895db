"""A gate's checks as text, JUnit XML and Markdown."""

from collections.abc import Sequence
from xml.etree import ElementTree

from archlab.metrics import Check

from .formats import markdown, plain
from .tables import Table

OUTCOME = {True: "PASS", False: "FAIL", None: "CANNOT TELL"}


def as_text(checks: Sequence[Check]) -> str:
    lines = []
    for check in checks:
        lines.append(f"{OUTCOME[check.passed]}  {check.arm}  {check.name}: {check.message}")
        lines += (f"      {detail}" for detail in check.details)
    return plain("\n".join(lines))


def as_markdown(checks: Sequence[Check], caption: str) -> str:
    rows = [[c.arm, c.name, OUTCOME[c.passed], "; ".join([c.message, *c.details])] for c in checks]
    table = Table("archlab gate", ["arm", "check", "outcome", "finding"], rows)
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

"""What `check` reports."""

from dataclasses import dataclass
from typing import Literal

Level = Literal["error", "warning", "note"]
LEVELS: tuple[Level, ...] = ("error", "warning", "note")


@dataclass(frozen=True)
class Finding:
    """An error spoils some attempts, a warning may skew the result, and a note only informs."""

    level: Level
    kind: str
    place: str
    message: str


@dataclass(frozen=True)
class DomainSize:
    """A domain's own context in estimated tokens, without what all domains share."""

    domain: str
    tools: int
    instruction_tokens: int
    tool_tokens: int
    tokens: int
    over_rule_of_thumb: bool


@dataclass(frozen=True)
class CheckReport:
    name: str
    tools: int
    cases: int
    # Cases in which some turn does not say which calls it expects.
    cases_without_calls: int
    cases_unscored: int
    shared_tokens: int
    domains: tuple[DomainSize, ...]
    # The gravest first.
    findings: tuple[Finding, ...]

    @property
    def ok(self) -> bool:
        return all(finding.level != "error" for finding in self.findings)

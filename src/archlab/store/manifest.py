"""What a run freezes, and what it does not."""

from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field, NonNegativeFloat

from archlab.evalsets import Assistant, Case
from archlab.records import ModelSettings, Plan, Price, Strict

FORMAT = 1


class Source(Strict):
    """Where the user's files were. The first two are as the user typed them."""

    evalset: str
    cases: str | None = None
    # The working directory and the run that this one replays, as paths from the run's folder.
    cwd: str = "."
    replayed: str | None = None


class Start(Strict):
    """The settings of one start or resume that may change between them."""

    budget_usd: NonNegativeFloat
    concurrency: Annotated[int, Field(ge=1, le=10_000)]
    judge: ModelSettings | None = None
    judge_price: Price | None = None


class Manifest(Strict):
    format: int = FORMAT
    created: str
    source: Source
    plan: Plan
    files: dict[str, str]
    prompts: dict[str, str]
    versions: dict[str, str]
    schedule: str
    # Not frozen: each resume adds a later one beside the manifest.
    start: Start

    def changes(self, now: "Manifest") -> list[str]:
        """What differs in the parts that decide the result."""
        parts = {
            "the file": (self.files, now.files),
            "the prompts or code of arm": (self.prompts, now.prompts),
            "the version of": (self.versions, now.versions),
        }
        changed = [
            f"{part} {name}"
            for part, (old, new) in parts.items()
            for name in sorted(old.keys() | new.keys())
            if old.get(name) != new.get(name)
        ]
        return changed or ([] if self.schedule == now.schedule else ["the order of attempts"])


@dataclass(frozen=True)
class Labels:
    """The assistant and the cases that ran, so that a run can be scored without its eval set."""

    assistant: Assistant
    cases: list[Case]
    has_scorer: bool = False
    # The user's own headings, by the suffix of the file that they are for.
    columns: dict[str, dict[str, str]] = field(default_factory=dict)
    # By arm and case: the ideal model's calls, on the sample that a live run starts with.
    floor: dict[str, dict[str, int]] = field(default_factory=dict)

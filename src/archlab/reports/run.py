"""A stored run, scored from its records."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from archlab.architectures import UNSPLIT, arm_named
from archlab.errors import InputError, unknown
from archlab.metrics import (
    TESTED,
    ArmSummary,
    AttemptScore,
    Comparison,
    Mixed,
    Scorer,
    Spend,
    Tally,
    compare_pairs,
    reweight,
    summarize,
    tally,
)
from archlab.records import Json, Trace
from archlab.store import RunFolder

from .corrections import corrected_cases
from .study import study_json
from .verdict import Verdict, verdict

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_SHAPES = 12
FRAMES = ("summary", "attempts", "turns", "calls", "tool_calls", "differences", "findings")


class Run:
    """Its `FRAMES` are pandas DataFrames."""

    def __init__(
        self, path: Path, cases_file: Path | None = None, baseline: str | None = None
    ) -> None:
        """With `cases_file`, the run is scored against those labels and not its own."""
        self.path, self.folder = path, RunFolder(path)
        self.plan, self.assistant = self.folder.manifest.plan, self.folder.labels.assistant
        self.cases = {case.id: case for case in self.folder.labels.cases}
        if cases_file:
            self.cases |= corrected_cases(self.folder.labels, cases_file)
        self.unsplit = [name for name, arm in self.plan.arms.items() if arm.architecture in UNSPLIT]
        usual = (
            "single" if "single" in self.plan.arms else next(iter(self.unsplit or self.plan.arms))
        )
        self.baseline = arm_named(baseline or self.plan.baseline or usual, self.plan)

    @cached_property
    def scorer(self) -> Scorer:
        used = {
            "function": self.folder.labels.has_scorer,
            "judge": self.folder.latest_start().judge,
        }
        graders = [kind for kind, in_use in used.items() if in_use]
        return Scorer(
            self.plan, self.assistant, self.cases, self.folder.grades(), graders, self.result_text
        )

    def result_text(self, content_hash: str) -> str:
        return self._texts.get(content_hash, "")

    @cached_property
    def _texts(self) -> dict[str, str]:
        return {key: value for key, value in self.folder.contents() if isinstance(value, str)}

    @cached_property
    def tally(self) -> Tally:
        return tally(self.folder.traces(), self.scorer)

    @cached_property
    def judge_spend(self) -> Spend:
        return sum(map(Spend.of, self.folder.judge_traces()), Spend())

    @cached_property
    def scores(self) -> dict[str, list[AttemptScore]]:
        """By arm, in the order of the cases, whatever order they finished in."""
        place = {case: index for index, case in enumerate(self.cases)}
        by_arm: dict[str, list[AttemptScore]] = {arm: [] for arm in self.plan.arms}
        for score in self.tally.scores:
            by_arm[score.arm].append(score)
        for scores in by_arm.values():
            scores.sort(key=lambda score: (place[score.case], score.repeat))
        return by_arm

    @cached_property
    def arms(self) -> dict[str, ArmSummary]:
        return {arm: summarize(scores, self.plan.modelled) for arm, scores in self.scores.items()}

    @cached_property
    def comparisons(self) -> dict[str, Comparison]:
        """Every other arm against the baseline."""
        baseline = self.scores[self.baseline]
        pairs = {
            arm: (scores, baseline) for arm, scores in self.scores.items() if arm != self.baseline
        }
        return compare_pairs(
            pairs, self.plan.modelled, (*TESTED, "time") if self.plan.paired else TESTED
        )

    @cached_property
    def verdict(self) -> Verdict:
        return verdict(self)

    def mixed(self, weights: Mapping[str, float]) -> dict[str, Mixed]:
        """Each arm's figures if requests came in these proportions of tags."""
        tags = dict.fromkeys(tag for case in self.cases.values() for tag in case.tags)
        if strangers := [tag for tag in weights if tag not in tags]:
            raise unknown("tag", strangers[0], tags)
        if not 0 < sum(weights.values()) < math.inf or min(weights.values()) < 0:
            raise InputError(
                "A mix needs weights of 0 or more, such as one-shot=70,multi-domain=30."
            )
        tagged = {tag: self._tagged(tag) for tag in weights}
        return {
            arm: reweight({tag: tagged[tag][arm] for tag in weights}, weights, self.plan.modelled)
            for arm in self.scores
        }

    @cached_property
    def shapes(self) -> dict[str, dict[str, list[AttemptScore]]]:
        """The scores of each arm under the commonest tags."""
        tags = Counter(tag for case in self.cases.values() for tag in case.tags)
        common = dict(tags.most_common(MOST_SHAPES))
        return {tag: self._tagged(tag) for tag in tags if tag in common}

    @cached_property
    def numbered(self) -> dict[str, str]:
        """Names for reports without text, since users name cases after their content."""
        return {case: f"case {number}" for number, case in enumerate(self.cases, 1)}

    @property
    def planned(self) -> int:
        return len(self.cases) * len(self.plan.arms) * self.plan.repeats

    @property
    def finished(self) -> bool:
        return len(self.tally.scores) >= self.planned

    def arms_named(self, names: Sequence[str]) -> list[str]:
        if not names or "all" in names:
            return list(self.plan.arms)
        return list(dict.fromkeys(arm_named(name, self.plan) for name in names))

    def traces(self) -> Iterator[Trace]:
        return self.folder.attempts()

    def as_json(self) -> Json:
        def spent(spend: Spend) -> Json:
            return {**asdict(spend), "cost_usd": spend.cost_usd}

        return {
            "run": str(self.path),
            "model": self.plan.model,
            "modelled": self.plan.modelled,
            "finished": self.finished,
            "arms": {arm: asdict(summary) for arm, summary in self.arms.items()},
            "baseline": self.baseline,
            "comparisons": {arm: asdict(compared) for arm, compared in self.comparisons.items()},
            "verdict": asdict(self.verdict),
            **({"study": study_json(self)} if self.plan.paired else {}),
            "spend": spent(self.tally.spend),
            "abandoned": spent(self.tally.abandoned),
            "judge": spent(self.judge_spend),
        }

    @cached_property
    def summary(self) -> DataFrame:
        return self._frame("summary")

    @cached_property
    def attempts(self) -> DataFrame:
        return self._frame("attempts")

    @cached_property
    def turns(self) -> DataFrame:
        return self._frame("turns")

    @cached_property
    def calls(self) -> DataFrame:
        return self._frame("calls")

    @cached_property
    def tool_calls(self) -> DataFrame:
        return self._frame("tool_calls")

    @cached_property
    def differences(self) -> DataFrame:
        return self._frame("differences")

    @cached_property
    def findings(self) -> DataFrame:
        return self._frame("findings")

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r}: {', '.join(self.plan.arms)} on {self.plan.model})"

    def _tagged(self, tag: str) -> dict[str, list[AttemptScore]]:
        return {
            arm: [s for s in scores if tag in self.cases[s.case].tags]
            for arm, scores in self.scores.items()
        }

    def _frame(self, name: str) -> DataFrame:
        from .frames import frame

        return frame(self, name)

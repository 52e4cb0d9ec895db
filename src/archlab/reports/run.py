"""A stored run, scored from its records."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from archlab.architectures import canonical_name
from archlab.errors import InputError, unknown
from archlab.evalsets import Case, read_cases
from archlab.metrics import ArmSummary, AttemptScore, Scorer, Spend, Tally, summarize, tally
from archlab.records import Json, Trace
from archlab.store import RunFolder

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_SHAPES = 12


class Run:
    """`summary`, `attempts`, `turns`, `calls` and `tool_calls` are pandas DataFrames."""

    def __init__(self, path: Path, cases_file: Path | None = None) -> None:
        """With `cases_file`, the run is scored against those labels and not its own."""
        self.path, self.folder = path, RunFolder(path)
        self.plan, self.assistant = self.folder.manifest.plan, self.folder.labels.assistant
        self.cases = {case.id: case for case in self.folder.labels.cases}
        if cases_file:
            self.cases |= self._corrected(cases_file)

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.plan, self.assistant, self.cases, self.folder.grades())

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
    def shapes(self) -> dict[str, dict[str, list[AttemptScore]]]:
        """The scores of each arm under the commonest tags."""
        tags = Counter(tag for case in self.cases.values() for tag in case.tags)
        common = dict(tags.most_common(MOST_SHAPES))
        return {
            tag: {
                arm: [s for s in scores if tag in self.cases[s.case].tags]
                for arm, scores in self.scores.items()
            }
            for tag in tags
            if tag in common
        }

    @property
    def planned(self) -> int:
        return len(self.cases) * len(self.plan.arms) * self.plan.repeats

    @property
    def finished(self) -> bool:
        return len(self.tally.scores) >= self.planned

    def arms_named(self, names: Sequence[str]) -> list[str]:
        if not names or "all" in names:
            return list(self.plan.arms)
        found = [name if name in self.plan.arms else canonical_name(name) for name in names]
        for name, arm in zip(names, found, strict=True):
            if arm not in self.plan.arms:
                raise unknown("arm", name, self.plan.arms)
        return list(dict.fromkeys(map(str, found)))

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

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r}: {', '.join(self.plan.arms)} on {self.plan.model})"

    def _frame(self, name: str) -> DataFrame:
        from .frames import frame

        return frame(self, name)

    def _corrected(self, file: Path) -> dict[str, Case]:
        corrected = {c.id: c for c in read_cases(file, self.assistant) if c.id in self.cases}
        if not corrected:
            raise InputError(
                f"No id in {file} is a case of this run. Keep the ids, such as "
                f"{next(iter(self.cases))!r}."
            )
        for case in corrected.values():
            if _questions(case) != _questions(self.cases[case.id]):
                raise InputError(
                    f"{file}: case {case.id!r} asks another question than the run did. Change "
                    "only labels, or run it again."
                )
        return corrected


def _questions(case: Case) -> list[Any]:
    return [turn.question.split() for turn in case.turns]

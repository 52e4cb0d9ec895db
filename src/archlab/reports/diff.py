"""Two runs side by side."""

from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass
from functools import cached_property

from archlab.errors import InputError
from archlab.metrics import TESTED, Comparison, compare_pairs, too_many
from archlab.records import Json

from .corrections import same_questions
from .differences import differences
from .formats import counted, listed, points
from .run import Run
from .table import Table

CHANGES = "passes less", "passes more"
CHANGES_IN_A_FLOOR = "can no longer serve", "can now serve"


@dataclass(frozen=True)
class Diff:
    before: Run
    after: Run
    # The arms of the later run to look at. None is all of them.
    only: Collection[str] | None = None

    def __post_init__(self) -> None:
        for run in (self.before, self.after):
            if not run.finished:
                raise InputError(
                    f"{run.path} is unfinished. Finish it with: archlab resume {run.path}"
                )
        if self.before.plan.modelled != self.after.plan.modelled:
            raise InputError(
                "One run is modelled and the other is measured. Compare two of a kind."
            )
        if not self.arms:
            raise InputError("The runs have no arm in common. Run the same --arch in both.")
        if not self.cases:
            raise InputError(
                "The runs have no case in common: the same id with the same questions."
            )

    @cached_property
    def arms(self) -> dict[str, str]:
        """Each later arm with its counterpart. Two lone arms pair up, whatever their names."""
        before, after = self.before.plan.arms, self.after.plan.arms
        if len(before) == len(after) == 1:
            return dict(zip(after, before, strict=True))
        return {arm: arm for arm in self.only or after if arm in before}

    @cached_property
    def cases(self) -> set[str]:
        before = self.before.cases
        return {
            id_
            for id_, case in self.after.cases.items()
            if id_ in before and same_questions(case, before[id_])
        }

    @cached_property
    def comparisons(self) -> dict[str, Comparison]:
        pairs = {
            arm: (
                [s for s in self.after.scores[arm] if s.case in self.cases],
                self.before.scores[old],
            )
            for arm, old in self.arms.items()
        }
        return compare_pairs(pairs, self.after.plan.modelled)

    def tables(self) -> list[Table]:
        worse, better = CHANGES_IN_A_FLOOR if self.after.plan.modelled else CHANGES
        changed = [
            [arm, words, ", ".join(cases)]
            for arm, compared in self.comparisons.items()
            for words, cases in ((worse, compared.lost), (better, compared.gained))
            if cases
        ]
        title = f"{self.after.path} against {self.before.path}"
        return [
            differences(title, self.comparisons, self.after.plan.modelled),
            Table("Cases that changed", ["arm", "change", "cases"], changed, prose=True),
        ]

    def sentences(self) -> Iterator[str]:
        if left_out := len(self.before.cases.keys() | self.after.cases.keys()) - len(self.cases):
            yield f"Left out, as only one run has them in this form: {counted(left_out, 'case')}."
        if any(self.before.cases[case] != self.after.cases[case] for case in self.cases):
            yield "Some labels differ between the runs. Each run is scored against its own."
        if self.after.plan.modelled:
            yield "Both runs are modelled floors, and say nothing of answer quality."
            return
        for arm, compared in self.comparisons.items():
            yield f"{arm}: {self._outcome(arm, compared)}"

    def as_json(self) -> Json:
        return {
            "before": str(self.before.path),
            "after": str(self.after.path),
            "modelled": self.after.plan.modelled,
            "comparisons": {arm: asdict(compared) for arm, compared in self.comparisons.items()},
            "sentences": list(self.sentences()),
        }

    def _outcome(self, arm: str, compared: Comparison) -> str:
        sides = self.after.arms[arm], self.before.arms[self.arms[arm]]
        if any(too_many(side.invalid, side.attempts) for side in sides):
            return "no verdict, as over a tenth of the attempts are no evidence."
        found = [
            f"{word} in {listed(names)}"
            for word, better in (("better", True), ("worse", False))
            if (names := [f.replace("_", " ") for f in TESTED if compared.found(f, better)])
        ]
        outcome = "; ".join(found) or "no difference found"
        passes = compared.figures.get("pass_rate")
        if passes and not passes.found and passes.interval:
            low, high = map(points, passes.interval)
            return f"{outcome}. A change in pass rate of {low} to {high} points is still plausible."
        return f"{outcome}."

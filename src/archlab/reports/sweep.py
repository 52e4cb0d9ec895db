"""The floors of several arms across a range of sizes."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from archlab.evalsets import RULE_OF_THUMB_TOKENS
from archlab.metrics import Comparison, break_even
from archlab.records import Json

from .formats import UNKNOWN, counted, times
from .table import Table

if TYPE_CHECKING:
    from pandas import DataFrame

COSTS = {"cost": "cold", "cached_cost": "with a warm cache"}
UNITS = {"instructions": "tokens of instructions a domain", "domains": "unrelated domains"}


@dataclass(frozen=True)
class Sweep:
    varied: str
    baseline: str
    # By arm, then by size.
    comparisons: dict[str, dict[int, Comparison]]

    @property
    def unit(self) -> str:
        return UNITS[self.varied]

    @property
    def sizes(self) -> list[int]:
        return sorted(next(iter(self.comparisons.values())))

    @property
    def points(self) -> DataFrame:
        from pandas import DataFrame

        return DataFrame(self.rows())

    def rows(self) -> list[Json]:
        return [
            {
                "arm": arm,
                "size": size,
                "figure": name,
                "value": gap.arm,
                "baseline_value": gap.baseline,
                "ratio": gap.ratio,
            }
            for arm, by_size in self.comparisons.items()
            for size, compared in by_size.items()
            for name, gap in compared.figures.items()
            if name != "uncached_cost"
        ]

    def break_even(self, arm: str, figure: str = "cost") -> float | None:
        return break_even(self.comparisons[arm], figure) if self._knows(arm, figure) else None

    def tables(self) -> list[Table]:
        return [
            Table(
                f"Cost over that of {self.baseline}, {words}, by {self.unit}",
                ["arm", *(f"{size:,}" for size in self.sizes), "pays from"],
                [
                    [arm, *self._ratios(arm, figure), self._pays_from(arm, figure)]
                    for arm in self.comparisons
                ],
            )
            for figure, words in COSTS.items()
        ]

    def sentences(self) -> Iterator[str]:
        for arm, by_size in self.comparisons.items():
            if lost := max(len(compared.lost) for compared in by_size.values()):
                yield (
                    f"{arm} cannot serve {counted(lost, 'case')} that {self.baseline} can. Its "
                    "figures are for the rest."
                )
        if not all(self._knows(arm, "cost") for arm in self.comparisons):
            yield "Cost is unknown where cases lack expected calls, their arguments or an answer."
        if self.varied == "instructions":
            yield f"The rule of thumb is to split above {RULE_OF_THUMB_TOKENS:,} tokens a domain."
        yield f'"never" means not up to {self.sizes[-1]:,} {self.unit}.'
        yield (
            "These are modelled floors. A long prompt may also cost accuracy, which only a live "
            "model shows."
        )

    def as_json(self) -> Json:
        found = {
            arm: {figure: self.break_even(arm, figure) for figure in COSTS}
            for arm in self.comparisons
        }
        return {
            "modelled": True,
            "varied": self.varied,
            "baseline": self.baseline,
            "break_even": found,
            "points": self.rows(),
        }

    def _knows(self, arm: str, figure: str) -> bool:
        return all(figure in compared.figures for compared in self.comparisons[arm].values())

    def _ratios(self, arm: str, figure: str) -> list[str]:
        gaps = (self.comparisons[arm][size].figures.get(figure) for size in self.sizes)
        return [f"{times(gap.ratio)}x" if gap else UNKNOWN for gap in gaps]

    def _pays_from(self, arm: str, figure: str) -> str:
        if not self._knows(arm, figure):
            return UNKNOWN
        if (size := self.break_even(arm, figure)) is None:
            return "never"
        step = 10 if self.varied == "instructions" else 1
        return "the start" if size == self.sizes[0] else f"{math.ceil(size / step) * step:,}"

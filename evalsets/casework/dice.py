"""Seeded choices that are the same on every platform and Python version."""

import random
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from itertools import cycle, islice
from typing import TypeVar

T = TypeVar("T")


class Dice:
    def __init__(self, seed: str) -> None:
        # Of all the methods, only `random()` is promised to keep its sequence.
        self._random = random.Random(seed).random

    def between(self, low: int, high: int) -> int:
        return low + int(self._random() * (high - low + 1))

    def pick(self, options: Sequence[T]) -> T:
        return options[self.between(0, len(options) - 1)]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self._random())

    def deal(self, items: Iterable[T], count: int) -> list[T]:
        """No item comes again until all have come."""
        return list(islice(cycle(self.shuffled(items)), count))

    def day(self) -> date:
        return date(2026, 1, 1) + timedelta(self.between(0, 364))

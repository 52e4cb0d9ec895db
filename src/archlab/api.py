"""The Python API. The command line is a thin layer over it."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, get_args

from archlab.errors import InputError, unknown
from archlab.harness import Choices, Watcher, grade_again, resume_run, start_run
from archlab.metrics import DEFAULT_LINE, Check, Ratio, coordination_check
from archlab.reports import Run as Run
from archlab.reports.gate import as_text

Place = str | PathLike[str]
Names = str | Sequence[str]


class Printing(Watcher):
    def say(self, line: str) -> None:
        print(line, file=sys.stderr)


def compare(
    arch: Names = "all",
    evalset: Place | None = None,
    model: str = "ideal",
    *,
    base_url: str | None = None,
    cases: Place | None = None,
    config: Place | dict[str, Any] | None = None,
    repeats: int | None = None,
    limit: int | None = None,
    seed: int | None = None,
    concurrency: int | None = None,
    budget: float | None = None,
    judge: str | None = None,
    judge_base_url: str | None = None,
    run_writes: bool = False,
    out: Place | None = None,
    watcher: Watcher | None = None,
) -> Run:
    """Run an eval set (`support` by default) through each arm, as `archlab compare` does.

    Raises `InputError` for bad input, and `RunStopped` if the run can be resumed.
    """
    choices = Choices(
        arch=split_names(arch) or ["all"],
        evalset=_text(evalset),
        model=model,
        base_url=base_url,
        cases=_text(cases),
        config=config if isinstance(config, dict) else _path(config),
        repeats=repeats,
        limit=limit,
        seed=seed,
        run_writes=run_writes,
        concurrency=concurrency,
        budget=budget,
        judge=judge,
        judge_base_url=judge_base_url,
    )
    return Run(start_run(choices, _path(out), watcher or Printing()))


def resume(
    path: Place,
    *,
    base_url: str | None = None,
    budget: float | None = None,
    concurrency: int | None = None,
    watcher: Watcher | None = None,
) -> Run:
    """Finish a run that stopped, and try again the attempts that the provider failed."""
    choices = Choices(base_url=base_url, budget=budget, concurrency=concurrency)
    resume_run(Path(path), choices, watcher or Printing())
    return Run(Path(path))


def load(path: Place, cases: Place | None = None) -> Run:
    """Score a stored run from its records, against corrected labels if `cases` names a file."""
    return Run(Path(path), _path(cases))


def regrade(run: Run, choices: Choices, watcher: Watcher) -> None:
    grade_again(run.path, list(run.cases.values()), choices, watcher)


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


def gate(
    run: Run | Place,
    arch: Names = (),
    max_coordination: float = DEFAULT_LINE,
    ratio: Ratio = "coordination",
) -> GateResult:
    """Hold each arm's median ratio to a line."""
    run = run if isinstance(run, Run) else load(run)
    if ratio not in get_args(Ratio):
        raise unknown("ratio", ratio, get_args(Ratio))
    if not 0 <= max_coordination <= 1:
        raise InputError(
            f"--max-coordination is a share from 0 to 1, such as 0.30, not {max_coordination:g}."
        )
    arms = run.arms_named(split_names(arch))
    if not run.finished:
        unfinished = f"the run is unfinished. Finish it with: archlab resume {run.path}"
        return GateResult([Check(arm, f"{ratio}_ratio", None, unfinished) for arm in arms])
    return GateResult(
        [coordination_check(arm, run.scores[arm], max_coordination, ratio) for arm in arms]
    )


def split_names(names: Names) -> list[str]:
    parts = names.split(",") if isinstance(names, str) else map(str, names)
    return [name.strip() for name in parts if name.strip()]


def _path(place: Place | None) -> Path | None:
    return None if place is None else Path(place)


def _text(place: Place | None) -> str | None:
    return None if place is None else str(place)

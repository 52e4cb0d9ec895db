"""The Python API. The command line is a thin layer over it."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from archlab.errors import RunStopped
from archlab.evalsets import validate_options
from archlab.harness import (
    Choices,
    Varied,
    Watcher,
    compare_across_sizes,
    grade_again,
    resume_run,
    start_run,
)
from archlab.metrics import DEFAULT_LINE, Ratio
from archlab.reports import Run as Run
from archlab.reports.diff import Diff
from archlab.reports.gate import GateResult, Lines, hold
from archlab.reports.html import write_report
from archlab.reports.sweep import Sweep

Place = str | PathLike[str]
Names = str | Sequence[str]
# The settings and limits of the study that docs/study.md credits.
STUDY_CONFIG = {
    "settings": {
        "reasoning_effort": "medium",
        "verbosity": "medium",
        "prompt_cache": False,
        "max_output_tokens": 32_768,
    },
    "limits": {
        "seconds_per_turn": 600,
        "calls_per_turn": 12,
        "usd_per_attempt": 0.90,
        "retries": 0,
    },
}


def compare(
    arch: Names = "all",
    evalset: Place | None = None,
    model: str = "ideal",
    *,
    base_url: str | None = None,
    temperature: float | None = None,
    cases: Place | None = None,
    config: Place | dict[str, Any] | None = None,
    repeats: int | None = None,
    limit: int | None = None,
    seed: int | None = None,
    baseline: str | None = None,
    concurrency: int | None = None,
    scheduler: str | None = None,
    workers: int | None = None,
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
        temperature=temperature,
        cases=_text(cases),
        config=_config(config),
        repeats=repeats,
        limit=limit,
        seed=seed,
        baseline=baseline,
        run_writes=run_writes,
        concurrency=concurrency,
        scheduler=scheduler,
        workers=workers,
        budget=budget,
        judge=judge,
        judge_base_url=judge_base_url,
    )
    return _reported(start_run(choices, _path(out), watcher or Watcher()))


def resume(
    path: Place,
    *,
    base_url: str | None = None,
    budget: float | None = None,
    concurrency: int | None = None,
    scheduler: str | None = None,
    workers: int | None = None,
    watcher: Watcher | None = None,
) -> Run:
    """Finish a run that stopped, and try again the attempts that the provider failed."""
    choices = Choices(
        base_url=base_url,
        budget=budget,
        concurrency=concurrency,
        scheduler=scheduler,
        workers=workers,
    )
    resume_run(Path(path), choices, watcher or Watcher())
    return _reported(Path(path))


def load(path: Place, cases: Place | None = None, baseline: str | None = None) -> Run:
    """Score a stored run from its records, against corrected labels if `cases` names a file."""
    return Run(Path(path), _path(cases), baseline)


def regrade(
    path: Place,
    *,
    cases: Place | None = None,
    judge: str | None = None,
    judge_base_url: str | None = None,
    budget: float | None = None,
    watcher: Watcher | None = None,
) -> Run:
    """Grade stored answers with the eval set's scorer as it is now, and with `judge` if given."""
    choices = Choices(judge=judge, judge_base_url=judge_base_url, budget=budget)
    grade_again(Path(path), list(load(path, cases).cases.values()), choices, watcher or Watcher())
    return load(path, cases)


def gate(
    run: Run | Place,
    arch: Names = "all",
    max_coordination: float = DEFAULT_LINE,
    ratio: Ratio = "coordination",
    *,
    min_pass_rate: float | None = None,
    max_capped: float | None = None,
    max_cost: float | None = None,
    against: Run | Place | None = None,
) -> GateResult:
    """Hold each arm to the coordination line, and to any other limit that is given."""
    given = {"min_pass_rate": min_pass_rate, "max_capped": max_capped, "max_cost": max_cost}
    lines = validate_options(Lines, {"max_coordination": max_coordination, "ratio": ratio, **given})
    run = _loaded(run)
    return hold(
        run, run.arms_named(split_names(arch)), lines, _loaded(against) if against else None
    )


def diff(before: Run | Place, after: Run | Place) -> Diff:
    """Compare each arm of a later run with the same arm of an earlier one."""
    return Diff(_loaded(before), _loaded(after))


def sweep(
    arch: Names = "single,handoffs,subagents,router,skills",
    evalset: Place | None = None,
    vary: Varied = "instructions",
    *,
    sizes: Sequence[int] | None = None,
    baseline: str = "single",
    model: str = "ideal",
    cases: Place | None = None,
    config: Place | dict[str, Any] | None = None,
    limit: int = 40,
    watcher: Watcher | None = None,
) -> Sweep:
    """Find, on the ideal model, the size from which each arm costs less than the baseline."""
    choices = Choices(
        [baseline, *split_names(arch)],
        _text(evalset),
        model,
        cases=_text(cases),
        config=_config(config),
        limit=limit,
        baseline=baseline,
    )
    return Sweep(vary, *compare_across_sizes(choices, vary, sizes, watcher or Watcher()))


def study(
    model: str = "ideal",
    evalset: Place = "casework",
    *,
    base_url: str | None = None,
    pairs: int = 5,
    limit: int | None = None,
    seed: int | None = None,
    budget: float = 25,
    out: Place | None = None,
    watcher: Watcher | None = None,
) -> Run:
    """Run `hosted-single` against `hosted` in pairs. On the ideal model it is a rehearsal."""
    choices = Choices(
        ["hosted-single", "hosted"],
        str(evalset),
        model,
        base_url,
        config=STUDY_CONFIG,
        repeats=pairs,
        limit=limit,
        seed=seed,
        paired=True,
        concurrency=2,
        budget=budget,
    )
    return _reported(start_run(choices, _path(out), watcher or Watcher()))


def split_names(names: Names) -> list[str]:
    parts = names.split(",") if isinstance(names, str) else map(str, names)
    return [name.strip() for name in parts if name.strip()]


def _path(place: Place | None) -> Path | None:
    return None if place is None else Path(place)


def _text(place: Place | None) -> str | None:
    return None if place is None else str(place)


def _config(config: Place | dict[str, Any] | None) -> Path | dict[str, Any] | None:
    return config if isinstance(config, dict) else _path(config)


def _reported(path: Path) -> Run:
    run = Run(path)
    try:
        write_report(run, path / "report.html")
    except OSError as error:
        raise RunStopped(f"Cannot write to {path}: {error.strerror}.", path) from None
    except KeyboardInterrupt:
        raise RunStopped("Interrupted.", path) from None
    return run


def _loaded(run: Run | Place) -> Run:
    return run if isinstance(run, Run) else load(run)

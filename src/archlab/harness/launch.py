"""Starting and resuming a run. Bad input is found here, before any model call."""

import re
from collections.abc import Coroutine, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from secrets import token_hex
from typing import Any

from archlab.errors import InputError, RunStopped
from archlab.evalsets import Case, EvalSet, draw, find_evalset, validate
from archlab.gateway.specs import Spec
from archlab.records import ModelSettings, Plan
from archlab.store import Labels, RunFolder, RunWriter, Source, Start

from .config import Config, load_config
from .execution import Execution, Watcher
from .experiment import Experiment, cwd_of, load_source
from .loop import run_to_end
from .planning import live_settings, make_plan, price_of
from .preview import describe_floor

DEFAULT_BUDGET_USD = 5.0
DEFAULT_CONCURRENCY = 8
MOST_ATTEMPTS = 10_000_000


@dataclass(frozen=True)
class Choices:
    """What a user may choose. None takes the default, or what the stored run had."""

    arch: Sequence[str] = ("all",)
    evalset: str | None = None
    model: str = "ideal"
    base_url: str | None = None
    cases: str | None = None
    config: Path | dict[str, Any] | None = None
    repeats: int | None = None
    limit: int | None = None
    seed: int | None = None
    run_writes: bool = False
    concurrency: int | None = None
    budget: float | None = None
    judge: str | None = None
    judge_base_url: str | None = None


def start_run(choices: Choices, out: Path | None, watcher: Watcher) -> Path:
    experiment, config = design(choices)
    plan, evalset = experiment.plan, experiment.evalset
    # Ollama queues requests, and the queue would be timed as latency.
    usual = Start(
        budget_usd=DEFAULT_BUDGET_USD,
        concurrency=1 if plan.model.startswith("ollama:") else DEFAULT_CONCURRENCY,
    )
    start = _start(usual, choices, plan, config)
    path = out or _new_folder(experiment)
    RunWriter.check_unused(path)
    if plan.live:
        watcher.say(
            run_to_end(describe_floor(plan, experiment.evalset, experiment.cases, experiment.cwd))
        )
    _announce_budget(plan, start, watcher)
    manifest = experiment.manifest(path, start)
    with RunWriter(path) as writer:
        writer.create(manifest, Labels(evalset.assistant, experiment.cases, bool(evalset.scorer)))
        try:
            _carry_out(Execution(experiment, start, writer, watcher).finish(), path)
        except InputError:
            writer.discard_if_empty()
            raise
    return path


def resume_run(path: Path, choices: Choices, watcher: Watcher) -> None:
    folder = RunFolder(path)
    with RunWriter(path) as writer:
        experiment = Experiment.stored(folder, choices.base_url)
        start = _start(folder.latest_start(), choices, experiment.plan, Config())
        writer.add(start)
        _announce_budget(experiment.plan, start, watcher)
        _carry_out(Execution(experiment, start, writer, watcher).finish(), path)


def grade_again(path: Path, cases: list[Case], choices: Choices, watcher: Watcher) -> None:
    """Grade stored answers with a judge, and with the eval set's scorer as it is now."""
    folder = RunFolder(path)
    source, plan, cwd = folder.manifest.source, folder.manifest.plan, cwd_of(folder)
    evalset = EvalSet(cwd, folder.labels.assistant, cases)
    if folder.labels.has_scorer:
        evalset = load_source(source, cwd)
    if choices.base_url:
        plan = plan.model_copy(update={"base_url": choices.base_url})
    config, _ = load_config(choices.config, evalset.folder)
    start = _start(folder.latest_start(), choices, plan, config)
    start = start if choices.judge else start.model_copy(update={"judge": None})
    with RunWriter(path) as writer:
        if choices.judge:
            writer.add(start)
        experiment = Experiment(plan, source, cwd, evalset, cases)
        _carry_out(Execution(experiment, start, writer, watcher).grade(), path)


def design(choices: Choices) -> tuple[Experiment, Config]:
    spec = Spec.parse(choices.model)
    source = Source(evalset=choices.evalset or "support", cases=choices.cases)
    config, config_folder = load_config(choices.config, find_evalset(source.evalset).parent)
    names = ("repeats", "limit", "seed", "run_writes")
    given = {name: value for name in names if (value := getattr(choices, name)) is not None}
    if spec.kind == "replay":
        stored = RunFolder(Path(spec.name))
        return Experiment.replaying(
            stored, choices.arch, choices.evalset, choices.cases, **given
        ), config
    evalset = load_source(source, Path())
    base_url = None if spec.kind == "ideal" and choices.judge else choices.base_url
    plan = make_plan(choices.arch, choices.model, base_url, evalset, config, config_folder, **given)
    cases = draw(evalset.cases, plan.limit, plan.seed)
    if len(cases) * len(plan.arms) * plan.repeats > MOST_ATTEMPTS:
        raise InputError(
            f"A run holds at most {MOST_ATTEMPTS:,} attempts. Lower --repeats or --limit."
        )
    return Experiment(plan, source, Path(), evalset, cases), config


def _start(before: Start, choices: Choices, plan: Plan, config: Config) -> Start:
    given: dict[str, Any] = {"budget_usd": choices.budget, "concurrency": choices.concurrency}
    if choices.judge:
        spec = Spec.parse(choices.judge)
        address = choices.judge_base_url or (None if plan.live else choices.base_url)
        given["judge"] = live_settings(
            ModelSettings(base_url=address), spec, Spec.parse(plan.model)
        )
        before = before.model_copy(update={"judge_price": price_of(spec, config)})
    return validate(
        Start, dict(before) | {k: v for k, v in given.items() if v is not None}, "The options"
    )


def _announce_budget(plan: Plan, start: Start, watcher: Watcher) -> None:
    prices = dict(plan.prices) if plan.live else {}
    if start.judge:
        prices[str(start.judge.model)] = start.judge_price
    for model in (model for model, price in prices.items() if price is None):
        watcher.say(
            f"{model} has no known price, so its cost is unknown and the budget cannot act on it. "
            "You can give one under `prices` in archlab.yaml."
        )
    if any(prices.values()):
        watcher.say(f"Budget: ${start.budget_usd:g}. Change it with --budget.")


def _carry_out(work: Coroutine[Any, Any, None], path: Path) -> None:
    try:
        run_to_end(work)
    except RunStopped as stop:
        stop.run = path
        raise


def _new_folder(experiment: Experiment) -> Path:
    words = f"{experiment.evalset.assistant.name[:30]}-{experiment.plan.model.partition(':')[0]}"
    name = re.sub(r"[^\w-]+", "-", words)
    return Path("runs", f"{datetime.now():%Y%m%d-%H%M%S}-{name}-{token_hex(2)}")

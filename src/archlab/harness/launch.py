"""Starting and resuming a run. Bad input is found here, before any model call."""

import re
from collections.abc import Coroutine
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path
from secrets import token_hex
from typing import Any

from archlab.errors import InputError, RunStopped
from archlab.evalsets import Case, EvalSet, validate_options
from archlab.gateway.specs import Spec
from archlab.records import ModelSettings, Plan
from archlab.store import Labels, RunFolder, RunWriter, Start

from .config import Config, load_config
from .design import Choices, design
from .execution import Execution
from .experiment import Experiment, cwd_of, load_source
from .loop import run_to_end
from .planning import live_settings, price_of
from .preview import calls_by_arm_and_case, describe_floor, describe_power, sample_floor
from .watcher import Watcher

DEFAULT_BUDGET_USD = 5.0
DEFAULT_CONCURRENCY = 8


def start_run(choices: Choices, out: Path | None, watcher: Watcher) -> Path:
    experiment, config = design(choices)
    plan, evalset = experiment.plan, experiment.evalset
    # Ollama queues requests, and the queue would be timed as latency.
    usual = Start(
        budget_usd=DEFAULT_BUDGET_USD,
        concurrency=1 if plan.model.startswith("ollama:") else DEFAULT_CONCURRENCY,
    )
    start = _start(usual, choices, plan, config)
    cluster = _cluster(choices, experiment)
    path = out or _new_folder(experiment)
    RunWriter.check_unused(path)
    floor = _preview(experiment, watcher)
    _announce_budget(plan, start, watcher)
    manifest = experiment.manifest(path, start)
    labels = Labels(
        evalset.assistant, experiment.cases, bool(evalset.scorer), evalset.columns, floor
    )
    with RunWriter(path) as writer:
        writer.create(manifest, labels)
        try:
            _carry_out(Execution(experiment, start, writer, watcher, cluster).finish(), path)
        except InputError:
            writer.discard_if_empty()
            raise
    return path


def resume_run(path: Path, choices: Choices, watcher: Watcher) -> None:
    folder = RunFolder(path)
    with RunWriter(path) as writer:
        experiment = Experiment.stored(folder, choices.base_url)
        start = _start(folder.latest_start(), choices, experiment.plan, Config())
        cluster = _cluster(choices, experiment)
        writer.add(start)
        _announce_budget(experiment.plan, start, watcher)
        _carry_out(Execution(experiment, start, writer, watcher, cluster).finish(), path)


def grade_again(path: Path, cases: list[Case], choices: Choices, watcher: Watcher) -> None:
    """Grade stored answers with a judge, and with the eval set's scorer as it is now."""
    folder = RunFolder(path)
    source, plan, cwd = folder.manifest.source, folder.manifest.plan, cwd_of(folder)
    evalset = EvalSet(cwd, folder.labels.assistant, cases)
    if folder.labels.has_scorer:
        evalset = load_source(source, cwd)
    elif not choices.judge:
        raise InputError(
            f"{path} ran without a scorer. Give --judge, or score it with one that you have added "
            f"since: archlab compare --model replay:{path}"
        )
    config, _ = load_config(choices.config, evalset.folder)
    start = _start(folder.latest_start(), choices, plan, config)
    start = start if choices.judge else start.model_copy(update={"judge": None})
    with RunWriter(path) as writer:
        if choices.judge:
            writer.add(start)
        experiment = Experiment(plan, source, cwd, evalset, cases)
        _carry_out(Execution(experiment, start, writer, watcher).grade(), path)


def _preview(experiment: Experiment, watcher: Watcher) -> dict[str, dict[str, int]]:
    if not experiment.plan.live:
        return experiment.replayed.labels.floor if experiment.replayed else {}
    floor = run_to_end(sample_floor(experiment))
    watcher.say(describe_floor(experiment, floor))
    if len(experiment.plan.arms) > 1:
        watcher.say(describe_power(experiment))
    return calls_by_arm_and_case(floor)


def _start(before: Start, choices: Choices, plan: Plan, config: Config) -> Start:
    given: dict[str, Any] = {"budget_usd": choices.budget, "concurrency": choices.concurrency}
    if choices.judge_base_url and not choices.judge:
        raise InputError("The judge's address needs a judge. Add --judge MODEL.")
    if choices.judge:
        spec = Spec.parse(choices.judge)
        address = choices.judge_base_url or (None if plan.live else choices.base_url)
        given["judge"] = live_settings(
            ModelSettings(base_url=address), spec, Spec.parse(plan.model)
        )
        before = before.model_copy(update={"judge_price": price_of(spec, config)})
    return validate_options(Start, dict(before) | {k: v for k, v in given.items() if v is not None})


def _cluster(choices: Choices, experiment: Experiment) -> str | int | None:
    if choices.scheduler and choices.workers:
        raise InputError("Give --scheduler or --workers, not both.")
    cluster = choices.scheduler or choices.workers
    if cluster and experiment.replayed:
        raise InputError("A replay runs in one process. Leave out --scheduler and --workers.")
    if cluster and not find_spec("distributed"):
        raise InputError(
            "--scheduler and --workers need Dask. Install archlab with its `dask` extra."
        )
    return cluster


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

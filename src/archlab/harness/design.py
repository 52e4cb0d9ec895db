"""From a user's choices to an experiment."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from archlab.architectures import arm_named
from archlab.errors import InputError
from archlab.evalsets import draw, find_evalset, validate_options
from archlab.gateway.specs import Spec
from archlab.records import ModelSettings
from archlab.store import RunFolder, Source

from .config import Config, load_config
from .experiment import Experiment, load_source
from .planning import make_plan

MOST_ATTEMPTS = 10_000_000


@dataclass(frozen=True)
class Choices:
    """What a user may choose. None takes the default, or what the stored run had."""

    arch: Sequence[str] = ("all",)
    evalset: str | None = None
    model: str = "ideal"
    base_url: str | None = None
    temperature: float | None = None
    cases: str | None = None
    config: Path | dict[str, Any] | None = None
    repeats: int | None = None
    limit: int | None = None
    seed: int | None = None
    baseline: str | None = None
    run_writes: bool = False
    paired: bool | None = None
    concurrency: int | None = None
    scheduler: str | None = None
    workers: int | None = None
    budget: float | None = None
    judge: str | None = None
    judge_base_url: str | None = None


def design(choices: Choices) -> tuple[Experiment, Config]:
    experiment, config = _design(choices)
    if choices.baseline:
        plan = experiment.plan.model_copy(
            update={"baseline": arm_named(choices.baseline, experiment.plan)}
        )
        experiment = replace(experiment, plan=plan)
    return experiment, config


def _design(choices: Choices) -> tuple[Experiment, Config]:
    spec = Spec.parse(choices.model)
    source = Source(evalset=choices.evalset or "support", cases=choices.cases)
    config, config_folder = load_config(choices.config, find_evalset(source.evalset).parent)
    names = ("repeats", "limit", "seed", "run_writes", "paired")
    given = {name: value for name in names if (value := getattr(choices, name)) is not None}
    if choices.temperature is not None:
        config = _at_temperature(config, choices.temperature, spec)
    if spec.kind == "replay":
        stored = RunFolder(Path(spec.name))
        replay = Experiment.replaying(stored, choices.arch, choices.evalset, choices.cases, **given)
        return replay, config
    evalset = load_source(source, Path())
    base_url = None if spec.kind == "ideal" and choices.judge else choices.base_url
    plan = make_plan(choices.arch, choices.model, base_url, evalset, config, config_folder, **given)
    cases = draw(evalset.cases, plan.limit, plan.seed)
    if len(cases) * len(plan.arms) * plan.repeats > MOST_ATTEMPTS:
        raise InputError(
            f"A run holds at most {MOST_ATTEMPTS:,} attempts. Lower --repeats or --limit."
        )
    return Experiment(plan, source, Path(), evalset, cases), config


def _at_temperature(config: Config, temperature: float, spec: Spec) -> Config:
    if spec.kind == "replay":
        raise InputError("A replay keeps the stored run's settings. Leave out --temperature.")
    chosen = validate_options(ModelSettings, {"temperature": temperature})
    return config.model_copy(update={"settings": chosen.over(config.settings)})

"""From what the user asked for to a plan in which nothing is left open."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from archlab.architectures import BUILT_IN, COMPARED_BY_DEFAULT, canonical_name, check_options
from archlab.errors import InputError, unknown
from archlab.evalsets import EvalSet, validate_options
from archlab.gateway.specs import Spec, without_secrets
from archlab.records import HOSTED, Arm, ModelSettings, Plan, Price

from .config import Config


def make_plan(
    arch: Sequence[str],
    model: str,
    base_url: str | None,
    evalset: EvalSet,
    config: Config,
    config_folder: Path,
    **choices: Any,
) -> Plan:
    spec = Spec.parse(model)
    if spec.kind == "ideal" and base_url:
        raise InputError("--base-url needs a live model. Add --model chat:NAME, for example.")
    if spec.kind != "ideal" and config.slips.planted:
        raise InputError(
            "Slips can be planted only in the ideal model. Remove them from the config."
        )
    arms = {}
    for name, arm in _named_arms(arch, config, config_folder):
        check_options(arm.architecture, arm.options, evalset.described(arm.descriptions))
        arms[name] = _with_models(name, arm, config.settings, spec)
    if not arms:
        raise unknown("architecture", "", ["all", *BUILT_IN])
    used = {str(settings.model) for arm in arms.values() for settings in (arm.lead, arm.specialist)}
    fields = {
        "model": str(spec),
        "base_url": None if spec.kind == "ideal" else spec.address(base_url),
        "arms": arms,
        "prices": {text: price_of(Spec.parse(text), config) for text in sorted(used)},
        "modelled": spec.kind == "ideal",
        **{name: getattr(config, name) for name in ("limits", "slips", "tracing")},
    }
    return validate_options(Plan, fields | choices)


def price_of(spec: Spec, config: Config) -> Price | None:
    return config.prices.get(str(spec)) or config.prices.get(spec.name) or spec.listed_price()


def _named_arms(arch: Sequence[str], config: Config, folder: Path) -> Iterator[tuple[str, Arm]]:
    for name in arch:
        if name in config.arms:
            arm = config.arms[name]
            architecture = _architecture(arm.architecture, folder)
            yield name, arm.model_copy(update={"architecture": architecture})
        elif name.lower() == "all":
            yield from _named_arms(COMPARED_BY_DEFAULT, config, folder)
        else:
            architecture = _architecture(name, Path(), ["all", *config.arms])
            yield canonical_name(name) or name, Arm(architecture=architecture)


def _architecture(name: str, folder: Path, other_names: Sequence[str] = ()) -> str:
    if ".py:" in name:
        return (folder / name).as_posix()
    if built_in := canonical_name(name):
        return built_in
    raise unknown("architecture", name, [*BUILT_IN, *other_names], "a build as file.py:build")


def _with_models(name: str, arm: Arm, defaults: ModelSettings, main: Spec) -> Arm:
    lead, specialist = (_settled(own.over(defaults), main) for own in (arm.lead, arm.specialist))
    can_host = Spec.parse(str(lead.model)).kind in ("ideal", "openai")
    if arm.architecture in HOSTED and not can_host:
        raise InputError(
            f"{name} needs OpenAI's hosted mode, which {lead.model} lacks. Use openai:NAME, "
            "or ideal for a rehearsal."
        )
    return arm.model_copy(update={"lead": lead, "specialist": specialist})


def _settled(settings: ModelSettings, main: Spec) -> ModelSettings:
    """In an ideal run, an arm's own model lends its price and nothing is spent on it."""
    spec = Spec.parse(settings.model) if settings.model else main
    if main.kind == "ideal":
        return settings.model_copy(
            update={"model": str(Spec("ideal", spec.name)), "base_url": None}
        )
    return live_settings(settings, spec, main)


def live_settings(settings: ModelSettings, spec: Spec, main: Spec) -> ModelSettings:
    """A model with no address of its own, given or usual, shares the run's."""
    if spec.kind in ("ideal", "replay"):
        raise InputError(f"{spec} cannot serve here. Name an openai:, ollama: or chat: model.")
    spec.key()
    shares = spec.kind == main.kind or (spec.kind == "chat" and main.kind in ("openai", "ollama"))
    own_server = settings.base_url or not shares
    base_url = spec.address(settings.base_url) if own_server else None
    if base_url and base_url != without_secrets(base_url):
        raise InputError(
            f"The address of {spec} holds a password or a query. Put its key in ARCHLAB_API_KEY."
        )
    return settings.model_copy(update={"model": str(spec), "base_url": base_url})

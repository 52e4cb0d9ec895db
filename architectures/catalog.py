"""From an architecture's name, or a `file.py:build` reference, to its build."""

from importlib import import_module
from pathlib import Path

from archlab.errors import InputError, unknown
from archlab.evalsets import Assistant, import_object
from archlab.records import Options, Plan, digest

from .seam import Build

# Each with the options that it reads.
BUILT_IN: dict[str, set[str]] = {
    "single": set(),
    "handoffs": {"max_transfers", "first_agent"},
    "subagents": {"max_parallel", "forward_report"},
    "router": set(),
    "skills": set(),
    "sdk-handoffs": {"max_transfers", "first_agent", "strip_tool_history", "transfer_reason"},
    "hosted": {"max_parallel"},
    "hosted-single": set(),
}
COMPARED_BY_DEFAULT = ("single", "handoffs", "subagents", "router", "skills", "sdk-handoffs")
UNSPLIT = ("single", "hosted-single")
ALIASES = {"supervisor": "subagents"}


def canonical_name(name: str) -> str | None:
    """The built-in architecture that a user means by `name`, if any."""
    name = name.casefold().replace("_", "-")
    return name if name in BUILT_IN else ALIASES.get(name)


def arm_named(name: str, plan: Plan) -> str:
    """The arm of a plan that a user means by `name`."""
    found = name if name in plan.arms else canonical_name(name)
    if found is None or found not in plan.arms:
        raise unknown("arm", name, plan.arms)
    return found


def find_build(architecture: str, folder: Path) -> tuple[Build, str]:
    """The build, and a hash of the code that holds its prompts."""
    build: Build
    if architecture in BUILT_IN:
        module = import_module(f".{architecture.replace('-', '_')}", __package__)
        build, file = module.build, Path(str(module.__file__))
        sources = [file, file.with_name("prompts.py")]
    else:
        build, file = import_object(architecture, folder)
        sources = [file]
    return build, digest([source.read_text(encoding="utf-8") for source in sources])


def check_options(architecture: str, options: Options, assistant: Assistant) -> None:
    """Refuse an option that would silently do nothing."""
    changed = set(options.model_dump(exclude_defaults=True))
    if unread := changed - BUILT_IN.get(architecture, changed):
        known = ", ".join(sorted(BUILT_IN[architecture])) or "none"
        raise InputError(f"{architecture} has no option {min(unread)}. Its options: {known}.")
    labels = [domain.label for domain in assistant.domains]
    if options.first_agent not in (None, *labels):
        raise InputError(f"first_agent {options.first_agent!r} is not one of: {', '.join(labels)}.")

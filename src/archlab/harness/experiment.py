"""A plan together with the eval set and cases that it runs on."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from archlab.architectures import arm_named, find_build
from archlab.errors import InputError
from archlab.evalsets import Case, EvalSet, draw, load_evalset, validate_options
from archlab.gateway.replay import Replay
from archlab.gateway.specs import HIDDEN, Spec, without_secrets
from archlab.records import HOSTED, Plan
from archlab.store import Manifest, RunFolder, Source, Start

from .schedule import schedule_hash

PACKAGES = (
    "archlab",
    "langchain",
    "langchain-core",
    "langchain-openai",
    "langgraph",
    "openai",
    "openai-agents",
    "genai-prices",
)


@dataclass(frozen=True)
class Experiment:
    plan: Plan
    source: Source
    # What the paths in the plan and the source start from.
    cwd: Path
    evalset: EvalSet
    cases: list[Case]
    # Kept apart from `cwd`, which for a replay is that of the stored run.
    replayed: RunFolder | None = None

    @classmethod
    def replaying(
        cls,
        stored: RunFolder,
        arch: Sequence[str],
        evalset_name: str | None,
        cases_file: str | None,
        **choices: object,
    ) -> "Experiment":
        """Arms, cases and settings are the stored run's, unless they are narrowed."""
        old, cwd = stored.manifest.plan, cwd_of(stored)
        names = [*old.arms] if "all" in arch else [arm_named(name, old) for name in arch]
        if hosted := [name for name in names if old.arms[name].architecture in HOSTED]:
            raise InputError(
                f"{hosted[0]} cannot be replayed. Leave it out with --arch, or use "
                "`archlab report`."
            )
        source = stored.manifest.source
        if evalset_name:
            source = Source(evalset=_from(cwd, evalset_name))
        if cases_file:
            source = source.model_copy(update={"cases": _from(cwd, cases_file)})
        evalset = load_source(source, cwd)
        changes = {
            "arms": {name: old.arms[name] for name in names},
            "limit": None,
            "baseline": old.baseline if old.baseline in names else None,
            **choices,
        }
        plan = validate_options(Plan, {**dict(old), **changes, "model": f"replay:{stored.path}"})
        recorded = {case.id for case in stored.labels.cases}
        cases = draw([case for case in evalset.cases if case.id in recorded], plan.limit, plan.seed)
        if not cases:
            raise InputError(f"No case of this eval set is in {stored.path}. Leave out --evalset.")
        return cls(plan, source, cwd, evalset, cases, stored)

    @classmethod
    def stored(cls, folder: RunFolder, base_url: str | None) -> "Experiment":
        """The experiment of a run, if nothing that decides its result has changed."""
        manifest, cwd = folder.manifest, cwd_of(folder)
        plan, spec = manifest.plan, Spec.parse(manifest.plan.model)
        if plan.live and base_url:
            plan = plan.model_copy(update={"base_url": spec.address(base_url)})
        elif plan.live and HIDDEN in str(plan.base_url):
            raise InputError(
                "The run's address held a secret, which is not stored. Give --base-url again."
            )
        evalset = load_source(manifest.source, cwd)
        ran = {case.id for case in folder.labels.cases}
        replayed = (
            RunFolder(folder.path / manifest.source.replayed) if manifest.source.replayed else None
        )
        cases = [case for case in evalset.cases if case.id in ran]
        experiment = cls(plan, manifest.source, cwd, evalset, cases, replayed)
        if changes := manifest.changes(experiment.manifest(folder.path, manifest.start)):
            raise InputError(
                f"Cannot go on with {folder.path}, because this changed: {'; '.join(changes)}. "
                "Undo the change, or start a new run."
            )
        return experiment

    def manifest(self, out: Path, start: Start) -> Manifest:
        plan, address = self.plan, self.plan.base_url
        places = {"cwd": self.cwd, "replayed": self.replayed and self.replayed.path}
        relative = {name: _relative(path, out) for name, path in places.items() if path}
        return Manifest(
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            source=self.source.model_copy(update={"replayed": None, **relative}),
            plan=plan.model_copy(update={"base_url": address and without_secrets(address)}),
            files=self.evalset.files,
            prompts={
                name: find_build(arm.architecture, self.cwd)[1] for name, arm in plan.arms.items()
            },
            versions=versions(),
            schedule=schedule_hash(plan, self.cases),
            start=start,
        )

    def replay(self) -> Replay | None:
        if self.replayed is None:
            return None
        traces = {trace.id.key: trace for trace in self.replayed.attempts()}
        return Replay(lambda attempt: traces.get(attempt.key), dict(self.replayed.contents()))


def versions() -> dict[str, str]:
    return {package: version(package) for package in PACKAGES}


def cwd_of(folder: RunFolder) -> Path:
    return (folder.path / folder.manifest.source.cwd).resolve()


def load_source(source: Source, cwd: Path) -> EvalSet:
    return load_evalset(
        found_from(source.evalset, cwd),
        Path(found_from(source.cases, cwd)) if source.cases else None,
    )


def found_from(name: str, cwd: Path) -> str:
    return str(cwd / name) if cwd != Path() and (cwd / name).exists() else name


def _from(cwd: Path, name: str) -> str:
    """The same file or bundled set, as seen from another folder."""
    return _relative(Path(name), cwd) if Path(name).exists() else name


def _relative(path: Path, start: Path) -> str:
    """Relative, so that a run can move with its repository and names nobody's home folder."""
    if path.resolve().anchor != start.resolve().anchor:
        return str(path.resolve())
    return Path(os.path.relpath(path.resolve(), start.resolve())).as_posix()

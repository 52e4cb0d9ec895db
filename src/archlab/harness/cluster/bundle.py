"""An experiment's files as plain data, so that workers need no shared disk."""

import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from archlab.architectures import BUILT_IN
from archlab.errors import InputError
from archlab.evalsets import EvalSet, UserCode, find_evalset, load_evalset, project_roots
from archlab.records import Arm, Plan

from ..experiment import Experiment, found_from, versions

MOST_BYTES = 500_000_000
# Beside its known files, a set's folder may hold data that its tools open. A larger one is
# probably a whole repository, and then only what `data:` names is sent.
MOST_UNDECLARED_BYTES = 20_000_000


@dataclass(frozen=True)
class Bundle:
    """All paths start from one root, which a worker replaces with a folder of its own."""

    plan: Plan
    files: dict[str, bytes]
    evalset: str
    cases: str | None
    import_roots: list[str]
    versions: dict[str, str]

    @classmethod
    def of(cls, experiment: Experiment) -> "Bundle":
        source, folder, cwd = experiment.source, experiment.evalset.folder, experiment.cwd.resolve()
        files = {
            *(folder / name for name in experiment.evalset.files),
            *_beside(folder),
            *_build_files(experiment),
        }
        if sum(file.stat().st_size for file in files) > MOST_BYTES:
            raise InputError(
                f"Over {MOST_BYTES // 10**6} MB would go to each worker. Name less under `data:`."
            )
        arms = {name: _rooted_arm(arm, cwd) for name, arm in experiment.plan.arms.items()}
        return cls(
            experiment.plan.model_copy(update={"arms": arms}),
            {_rooted(file): file.read_bytes() for file in files},
            _rooted(folder / find_evalset(found_from(source.evalset, cwd)).name),
            source.cases and _rooted(cwd / source.cases),
            [_rooted(root) for root in project_roots(folder)],
            versions(),
        )

    def unpack(self, root: Path) -> EvalSet:
        if other := [name for name, own in versions().items() if own != self.versions[name]]:
            raise InputError(
                f"A worker has another version of {', '.join(other)}. Install the same everywhere."
            )
        for name, content in self.files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
        sys.path += [str(root / name) for name in self.import_roots]
        return load_evalset(str(root / self.evalset), root / self.cases if self.cases else None)


def _rooted(path: Path) -> str:
    return Path(os.path.normpath(path)).relative_to(path.anchor).as_posix()


def _rooted_arm(arm: Arm, cwd: Path) -> Arm:
    if arm.architecture in BUILT_IN:
        return arm
    return arm.model_copy(update={"architecture": _rooted(cwd / arm.architecture)})


def _build_files(experiment: Experiment) -> set[Path]:
    code = UserCode(experiment.cwd)
    for arm in experiment.plan.arms.values():
        if arm.architecture not in BUILT_IN:
            code.find(arm.architecture)
    return code.files


def _beside(folder: Path) -> list[Path]:
    files, size = [], 0
    for file in _walk(folder):
        files.append(file)
        if (size := size + file.stat().st_size) > MOST_UNDECLARED_BYTES:
            return []
    return files


def _walk(folder: Path) -> Iterator[Path]:
    """Hidden files stay behind, since that is where keys are kept."""
    for entry in folder.iterdir():
        if not entry.name.startswith(".") and entry.name not in ("runs", "__pycache__"):
            if entry.is_file():
                yield entry
            elif entry.is_dir() and not entry.is_symlink():
                yield from _walk(entry)

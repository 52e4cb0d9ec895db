"""The files that decide how an eval set behaves, and their hashes."""

import glob
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from archlab.errors import InputError

from ..spec import ServerEntry
from .modules import file_hash
from .sources import file_sources, project_roots


def hashes(files: Iterable[Path], folder: Path) -> dict[str, str]:
    """By path from the folder, so that a copy of the project has the same ones."""
    try:
        return dict(sorted((_relative(file, folder), file_hash(file)) for file in files))
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from None


def data_files(patterns: Iterable[str], folder: Path) -> Iterator[Path]:
    """A folder stands for all that is in it."""
    for pattern in patterns:
        whole = f"{pattern}/**" if (folder / pattern).is_dir() else pattern
        # Unlike Path.glob, this takes absolute patterns and leaves out hidden files.
        found = (folder / name for name in glob.glob(whole, root_dir=folder, recursive=True))  # noqa: PTH207
        files = [path for path in found if path.is_file() and "__pycache__" not in path.parts]
        if not files:
            raise InputError(f"data: {pattern!r} matches no file in {folder}. Check the pattern.")
        yield from files


def server_files(entry: ServerEntry, folder: Path) -> Iterator[Path]:
    """A local server's script and its modules. Other arguments may be files that it changes."""
    for argument in (entry.command or "", *entry.args):
        script = folder / entry.cwd / argument
        if script.suffix in (".py", ".js", ".mjs", ".ts") and script.is_file():
            yield script
            if script.suffix == ".py":
                sources = file_sources(script.resolve(), project_roots(folder))[1]
                yield from filter(Path.is_file, sources.values())


def _relative(file: Path, folder: Path) -> str:
    file = file.absolute()
    # Windows has no path from one drive to another.
    return (
        Path(os.path.relpath(file, folder)).as_posix() if file.drive == folder.drive else file.name
    )

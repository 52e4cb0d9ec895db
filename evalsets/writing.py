"""Writing files for the user, never over any that are there."""

from collections.abc import Mapping
from pathlib import Path

from archlab.errors import InputError


def write_new(
    folder: Path, texts: Mapping[str, str], fix: str = "Name a new folder."
) -> list[Path]:
    """Write each text under its name, or nothing if any of the names is taken."""
    paths = {name: folder / name for name in texts}
    if taken := [name for name, path in paths.items() if path.exists() or path.is_symlink()]:
        raise InputError(f"{folder} already has {', '.join(taken)}, so nothing was written. {fix}")
    try:
        for name, path in paths.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                file.write(texts[name].encode())
    except OSError as error:
        problem = f"Cannot write {error.filename}: {error.strerror}"
        raise InputError(f"{problem}. Name a folder that you can write to.") from None
    return list(paths.values())

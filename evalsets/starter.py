"""The files that `archlab init` writes."""

from pathlib import Path

from archlab.errors import InputError

from .schema import SCHEMA_FILE

TEMPLATES = Path(__file__).with_name("starter")
# Hidden files may not ship as package data, so those are stored under plain names.
FILES = {
    "evalset.yaml": TEMPLATES / "evalset.yaml",
    "tools.py": TEMPLATES / "tools.py",
    "cases.jsonl": TEMPLATES / "cases.jsonl",
    "archlab.yaml": TEMPLATES / "archlab.yaml",
    "evalset.schema.json": SCHEMA_FILE,
    ".gitignore": TEMPLATES / "gitignore",
    ".github/workflows/archlab.yml": TEMPLATES / "workflow.yml",
}


def write_starter(folder: Path) -> list[Path]:
    """Write a small working eval set, or nothing if any of its files is there already."""
    if taken := [
        name for name in FILES if (folder / name).exists() or (folder / name).is_symlink()
    ]:
        raise InputError(
            f"{folder} already has {', '.join(taken)}, so nothing was written. "
            f"Name a new folder, such as {folder / 'evals'}."
        )
    try:
        return [_copy(source, folder / name) for name, source in FILES.items()]
    except OSError as error:
        problem = f"Cannot write {error.filename}: {error.strerror}"
        raise InputError(f"{problem}. Name a folder that you can write to.") from None


def _copy(source: Path, target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(source.read_bytes())
    return target

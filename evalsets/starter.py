"""The files that `archlab init` writes."""

from pathlib import Path

from .schema import SCHEMA_FILE
from .writing import write_new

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
    return write_new(folder, {name: path.read_text("utf-8") for name, path in FILES.items()})

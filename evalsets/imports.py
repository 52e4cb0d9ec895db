"""Importing the user's code from a `file.py:name` reference."""

import importlib.util
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from archlab.errors import InputError, describe, unknown
from archlab.records import digest


def import_object(reference: str, folder: Path) -> tuple[Any, Path]:
    """The object that a reference names, and the file that it is in."""
    file, _, name = reference.rpartition(":")
    path = (folder / file).resolve()
    if not file or not path.is_file():
        raise InputError(f"{reference!r} names no file in {folder}. Write it as file.py:name.")
    module = _import_file(path)
    if not hasattr(module, name):
        raise unknown(f"name in {file}", name, (n for n in vars(module) if n[0] != "_"))
    return getattr(module, name), path


def _import_file(path: Path) -> ModuleType:
    name = f"archlab_user_{digest([str(path), path.stat().st_mtime_ns])}"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec and spec.loader
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except Exception as error:
            del sys.modules[name]
            raise InputError(f"Importing {path} failed: {describe(error)}") from error
    return sys.modules[name]

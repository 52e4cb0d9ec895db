"""Importing the user's code from a `file.py:name` or `package.module:name` reference."""

import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, redirect_stdout
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from archlab.errors import InputError, describe, unknown

from .modules import USER_MODULES
from .sources import Sources, file_sources, module_sources, project_roots

FORMS = "Write it as file.py:name or package.module:name."


def import_object(reference: str, folder: Path) -> tuple[Any, Path]:
    """The object that a reference names, and the file that it is in."""
    code = UserCode(folder)
    found = code.find(reference)
    return found, Path(code.module(_split(reference)[0]).__file__ or folder)


class UserCode:
    """The code that one folder refers to."""

    def __init__(self, folder: Path) -> None:
        USER_MODULES.forget_if_edited()
        self._folder = folder.resolve()
        self._roots = project_roots(self._folder)
        self._modules: dict[str, ModuleType] = {}
        self._sources: Sources = {}
        self.files: set[Path] = set()

    def find(self, reference: str) -> Any:
        source, names = _split(reference)
        found: Any = self.module(source)
        for name in names:
            if not hasattr(found, name):
                raise unknown(f"name in {source}:", name, _own_names(found))
            found = getattr(found, name)
        return found

    def module(self, source: str) -> ModuleType:
        if source not in self._modules:
            name, sources = self._locate(source)
            self._adopt(sources)
            self._modules[source] = _import(name, source)
        return self._modules[source]

    @asynccontextmanager
    async def active(self) -> AsyncIterator[None]:
        """Point imports inside functions at this folder's modules, whatever was loaded since."""
        USER_MODULES.use(self._sources)
        yield

    def _locate(self, source: str) -> tuple[str, Sources]:
        if not source.endswith(".py"):
            return source, module_sources(source, self._roots)
        file = (self._folder / source).resolve()
        if not file.is_file():
            raise InputError(f"There is no file {source} in {self._folder}. Check the path.")
        return file_sources(file, self._roots)

    def _adopt(self, sources: Sources) -> None:
        self._sources |= sources
        self.files |= {place for place in sources.values() if place.is_file()}
        USER_MODULES.use(sources)
        USER_MODULES.watch(self.files)
        # For imports by a computed name. Last, so that they hide no library.
        sys.path += [str(root) for root in self._roots if str(root) not in sys.path]


def _split(reference: str) -> tuple[str, list[str]]:
    source, _, name = (part.strip() for part in reference.rpartition(":"))
    is_module = all(part.isidentifier() for part in source.split("."))
    if not name or not (source.endswith(".py") or is_module):
        raise InputError(f"{reference!r} does not refer to code. {FORMS}")
    return source, name.split(".")


def _own_names(owner: object) -> list[str]:
    return [name for name in dir(owner) if not name.startswith("_")]


def _import(name: str, source: str) -> ModuleType:
    try:
        with _leaving_no_trace():
            return import_module(name)
    except (Exception, SystemExit) as error:
        missing = isinstance(error, ModuleNotFoundError)
        fix = "Install it beside archlab, or run from the folder that holds it"
        fix = fix if missing else "Make the file importable on its own"
        raise InputError(f"Importing {source} failed: {describe(error)}. {fix}.") from error


@contextmanager
def _leaving_no_trace() -> Iterator[None]:
    """Stdout may be carrying JSON, and cached bytecode hides an edit made in the same second."""
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.dont_write_bytecode = before

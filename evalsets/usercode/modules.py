"""Users' modules in `sys.modules`, under their own names, though two projects may share a name."""

import sys
from collections.abc import Iterable
from hashlib import file_digest
from importlib import invalidate_caches
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType

from .sources import Sources


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


class UserModules:
    """An import finder. Each file has one module, until a watched file is edited."""

    def __init__(self) -> None:
        self._places: Sources = {}
        self._set_aside: dict[tuple[str, Path | None], ModuleType] = {}
        self._hashes: dict[Path, str] = {}

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        place = self._places.get(name)
        if place is None or "." in name or not place.exists():
            return None
        if place.is_file():
            return spec_from_file_location(name, place)
        spec = ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = [str(place)]
        return spec

    def use(self, sources: Sources) -> None:
        """Make these names mean these files, setting aside any other module that has one."""
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)
        for name, place in sources.items():
            if name in sys.modules and (other := self._place_of(name)) != place.resolve():
                self._set_aside[name, other] = sys.modules.pop(name)
            if module := self._set_aside.pop((name, place.resolve()), None):
                sys.modules[name] = module
        self._places |= sources

    def watch(self, files: Iterable[Path]) -> None:
        self._hashes |= {file: file_hash(file) for file in files if file not in self._hashes}

    def forget_if_edited(self) -> None:
        """Drop them all, since a module that was not edited may hold parts of one that was."""
        invalidate_caches()
        if any(not f.is_file() or file_hash(f) != known for f, known in self._hashes.items()):
            for name in self._places:
                sys.modules.pop(name, None)
            self._places, self._set_aside, self._hashes = {}, {}, {}

    def _place_of(self, name: str) -> Path | None:
        place = getattr(sys.modules[name], "__file__", None) or self._places.get(name)
        return Path(place).resolve() if place else None


USER_MODULES = UserModules()

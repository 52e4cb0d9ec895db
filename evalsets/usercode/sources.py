"""Finding the user's own modules, and those that they import, without running any."""

import ast
import site
import sys
from collections.abc import Iterator, Sequence
from functools import lru_cache
from importlib.machinery import PathFinder
from pathlib import Path

from archlab.records import digest

# By dotted name, a module's file, or the folder of a package that has no `__init__.py`.
Sources = dict[str, Path]


def project_roots(folder: Path) -> list[Path]:
    """Where absolute imports are looked for: the folder, the current one and the repository."""
    repository = [path for path in (folder, *folder.parents) if (path / ".git").exists()][:1]
    roots = dict.fromkeys([folder, Path.cwd(), *repository])
    return [path for root in roots for path in (root, root / "src") if path.is_dir()]


def file_sources(file: Path, roots: Sequence[Path]) -> tuple[str, Sources]:
    """The name to import a file under, and the modules that it needs."""
    top = _top(file)
    parts = file.relative_to(top.parent).with_suffix("").parts
    # A file called calendar.py must not stand in for the library of that name.
    usable = parts[0].isidentifier() and not _is_library(parts[0])
    name = parts[0] if usable else f"archlab_user_{digest(str(top))}"
    sources = {name: _place(top.parent, parts[0]) if top.is_dir() else file}
    name = ".".join([name, *parts[1:]]).removesuffix(".__init__")
    return name, _follow(name, [top.parent, *roots, file.parent], sources)


def module_sources(name: str, roots: Sequence[Path]) -> Sources:
    """Empty for a module that is installed rather than found under the roots."""
    return _follow(name, roots, {})


def _top(file: Path) -> Path:
    """The outermost package that the file is in, or the file itself."""
    levels = max((len(name) - len(name.lstrip(".")) for name in _imports(file)), default=0)
    top = [file, *file.parents[:-1]][: levels + 1][-1]
    while (top.parent / "__init__.py").is_file() and top.parent.name:
        top = top.parent
    return top


def _follow(start: str, roots: Sequence[Path], known: Sources) -> Sources:
    found: Sources = {}
    pending, tried = [start], set()
    while pending:
        if (wanted := pending.pop()) not in tried:
            tried.add(wanted)
            new = {n: p for n, p in _locate(wanted, roots, known | found).items() if n not in found}
            found |= new
            pending += [name for module in new.items() for name in _absolute_imports(*module)]
    return found


def _locate(name: str, roots: Sequence[Path], known: Sources) -> Sources:
    """A module and the packages above it, if it is the user's own."""
    top, *rest = name.split(".")
    for place in [known[top]] if top in known else (_place(root, top) for root in roots):
        chain = {top: place}
        for depth, part in enumerate(rest, 1):
            folder = place.parent if place.name == "__init__.py" else place
            chain[".".join([top, *rest[:depth]])] = place = _place(folder, part)
        if place.suffix == ".py" and place.is_file() and (top in known or not _is_library(top)):
            return chain
    return {}


def _place(folder: Path, name: str) -> Path:
    files = (folder / name / "__init__.py", folder / f"{name}.py")
    return next((file for file in files if file.is_file()), folder / name)


def _is_library(name: str) -> bool:
    if name in sys.stdlib_module_names or name in ("archlab", "__main__"):
        return True
    installed = PathFinder.find_spec(name, [*site.getsitepackages(), site.getusersitepackages()])
    return installed is not None


def _absolute_imports(module: str, place: Path) -> Iterator[str]:
    package = module.split(".") if place.name == "__init__.py" else module.split(".")[:-1]
    for name in _imports(place) if place.is_file() else ():
        level = len(name) - len(name.lstrip("."))
        base = package[: len(package) - level + 1] if level else []
        if level <= len(package):
            yield ".".join(filter(None, [*base, name[level:]]))


def _imports(file: Path) -> tuple[str, ...]:
    return _imports_in(file.read_bytes())


@lru_cache(maxsize=1024)
def _imports_in(source: bytes) -> tuple[str, ...]:
    """Every name that may be a module, also inside functions. Relative ones keep their dots."""
    try:
        return tuple(name for node in ast.walk(ast.parse(source)) for name in _named_by(node))
    except (SyntaxError, ValueError):
        return ()  # Importing the file reports it.


def _named_by(node: ast.AST) -> list[str]:
    if isinstance(node, ast.ImportFrom):
        module = "." * node.level + (node.module or "")
        prefix = f"{module}." if node.module else module
        return [module, *(prefix + alias.name for alias in node.names if alias.name != "*")]
    return [alias.name for alias in node.names] if isinstance(node, ast.Import) else []

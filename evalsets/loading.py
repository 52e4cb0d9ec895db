"""Loading an eval set from its folder."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from archlab.errors import InputError, unknown

from .assistant import Assistant, Domain
from .casefiles.reader import read_cases
from .documents import read_text, read_yaml
from .evalset import EvalSet
from .spec import EvalSetFile, Section
from .tools.listings import Listing, ToolSources, at
from .tools.names import domain_names
from .tools.toolbox import Toolbox, build_toolbox
from .usercode.fingerprint import data_files, hashes, server_files
from .usercode.imports import UserCode
from .usercode.modules import USER_MODULES
from .validation import validate

BUNDLED = Path(str(files("archlab.evalsets"))) / "bundled"


def find_evalset(source: str) -> Path:
    """The `evalset.yaml` that a bundled name, a folder or a file stands for."""
    given = Path(source).expanduser()
    bundled = sorted(path.parent.name for path in BUNDLED.glob("*/evalset.yaml"))
    if source in bundled and not (given / "evalset.yaml").is_file():
        return BUNDLED / source / "evalset.yaml"
    path = given if given.is_file() else given / "evalset.yaml"
    if not path.is_file():
        raise unknown("eval set", source, bundled, "a folder with an evalset.yaml")
    return path


def load_evalset(source: str, cases_file: Path | None = None) -> EvalSet:
    """`cases_file` takes the place of the set's own cases."""
    path = find_evalset(source)
    spec, folder = validate(EvalSetFile, read_yaml(path), str(path)), path.parent.resolve()
    with at(path):
        evalset, read = _without_cases(spec, folder)
    own_cases = folder / (spec.cases or "cases.jsonl")
    cases_file = cases_file or own_cases
    # The headings of the set's spreadsheet say nothing about a file of another kind.
    columns = spec.columns if not spec.cases or cases_file.suffix == own_cases.suffix else None
    cases = read_cases(cases_file, evalset.assistant, columns or None)
    hashed = hashes([folder / path.name, cases_file, *read], folder)
    return replace(
        evalset, cases=cases, files=hashed, columns={cases_file.suffix: columns} if columns else {}
    )


def _without_cases(spec: EvalSetFile, folder: Path) -> tuple[EvalSet, list[Path]]:
    """The set, and the files that went into it."""
    user_code = UserCode(folder)
    sources = ToolSources(folder, user_code)
    listings, names = sources.listings(spec), domain_names(spec.domains)
    toolbox = build_toolbox(listings, names.values())
    assistant = _assistant(spec, folder, names, toolbox)
    _check_descriptions(spec, assistant)
    evalset = EvalSet(
        folder,
        assistant,
        cases=[],
        code=toolbox.code,
        descriptions=spec.descriptions,
        reset=_function("reset", spec.reset, user_code),
        scorer=_function("scorer", spec.scorer, user_code),
        resources=(user_code.active, *(server.open for server in sources.servers.values())),
    )
    return evalset, [*user_code.files, *_other_files(spec, folder, listings)]


def _assistant(spec: EvalSetFile, folder: Path, names: dict[str, str], box: Toolbox) -> Assistant:
    domains = tuple(
        Domain(
            name=names[label],
            label=label,
            description=entry.description.strip(),
            instructions=_instructions(entry, folder),
            boundary=entry.boundary.strip(),
            returns=entry.returns.strip(),
            tools=box.tools_of(label),
        )
        for label, entry in spec.domains.items()
    )
    name = spec.name or folder.name
    return Assistant(
        name, _instructions(spec, folder), box.tools_of(None), domains, spec.answer_schema
    )


def _instructions(section: Section, folder: Path) -> str:
    if not section.instructions_file:
        return section.instructions.strip()
    with at("instructions_file"):
        return read_text(folder / section.instructions_file).strip()


def _check_descriptions(spec: EvalSetFile, assistant: Assistant) -> None:
    tools = dict.fromkeys(tool.label for tool in assistant.tools.values())
    for name, words in spec.descriptions.items():
        for kind, given, known in (
            ("domain", words.domains, spec.domains),
            ("tool", words.tools, tools),
        ):
            if strangers := [label for label in given if label not in known]:
                raise InputError(f"descriptions.{name}: {unknown(kind, strangers[0], known)}")


def _function(key: str, reference: str | None, user_code: UserCode) -> Callable[..., Any] | None:
    if reference is None:
        return None
    with at(key):
        found: object = user_code.find(reference)
    if not callable(found):
        raise InputError(f"{key}: {reference} is a {type(found).__name__}. Refer to a function.")
    return found


def _other_files(spec: EvalSetFile, folder: Path, listings: list[Listing]) -> Iterator[Path]:
    sections: list[Section] = [spec, *spec.domains.values()]
    yield from (folder / s.instructions_file for s in sections if s.instructions_file)
    for server in {m.place: m.entry.mcp for m in listings if m.entry.mcp}.values():
        yield from server_files(server, folder)
    data = list(data_files(spec.data, folder))
    # A module may hold what it read from them.
    USER_MODULES.watch(data)
    yield from data

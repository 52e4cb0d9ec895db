"""Loading an eval set from its folder."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any

from archlab.errors import InputError, unknown

from .assistant import Assistant, Domain, Tool
from .cases import Case
from .documents import read_text, read_yaml, validate
from .functions import ToolCode, function_tool
from .imports import import_object
from .names import LONGEST_DOMAIN_NAME, LONGEST_TOOL_NAME, WireNames
from .resolve import read_cases
from .spec import Descriptions, EvalSetFile, Section, ToolEntry

BUNDLED = Path(str(files("archlab.evalsets"))) / "bundled"


@dataclass(frozen=True)
class EvalSet:
    folder: Path
    assistant: Assistant
    cases: list[Case]
    # By the tool's name on the wire. Declared tools have none.
    code: dict[str, ToolCode] = field(default_factory=dict)
    descriptions: dict[str, Descriptions] = field(default_factory=dict)
    reset: Callable[[], Any] | None = None
    scorer: Callable[..., Any] | None = None
    # Hashes of the files that it was read from, by their path from the folder.
    files: dict[str, str] = field(default_factory=dict)

    def described(self, name: str | None) -> Assistant:
        """The assistant in the words of one set of descriptions."""
        if name is None:
            return self.assistant
        if name not in self.descriptions:
            raise unknown("set of descriptions", name, self.descriptions)
        words = self.descriptions[name]

        def reworded(tools: tuple[Tool, ...]) -> tuple[Tool, ...]:
            return tuple(
                replace(t, description=words.tools.get(t.label, t.description)) for t in tools
            )

        domains = tuple(
            replace(
                d, description=words.domains.get(d.label, d.description), tools=reworded(d.tools)
            )
            for d in self.assistant.domains
        )
        shared = reworded(self.assistant.shared_tools)
        return replace(self.assistant, shared_tools=shared, domains=domains)

    def open(self) -> Any:
        """An async context manager that keeps the tools' servers up while attempts run."""
        from contextlib import AsyncExitStack

        return AsyncExitStack()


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
    path = find_evalset(source)
    spec = validate(EvalSetFile, read_yaml(path), str(path))
    folder, read = path.parent, [path]

    def instructions(section: Section) -> str:
        if not section.instructions_file:
            return section.instructions.strip()
        read.append(folder / section.instructions_file)
        return read_text(read[-1]).strip()

    def imported(reference: str) -> Any:
        found, file = import_object(reference, folder)
        read.append(file)
        return found

    domain_names = WireNames(LONGEST_DOMAIN_NAME)
    wire = {label: domain_names.claim(label) for label in spec.domains}
    reserved = [f"{p}_to_{name}" for name in wire.values() for p in ("transfer", "delegate")]
    tool_names = WireNames(LONGEST_TOOL_NAME, [*reserved, "route", "load_skill", "rejected_call"])
    sections: dict[str | None, Section] = {None: spec, **spec.domains}  # type: ignore[dict-item]
    distinct: dict[str, tuple[str | None, ToolEntry, ToolCode | None, bool]] = {}
    listed: dict[str | None, list[str]] = {label: [] for label in sections}
    for label, section in sections.items():
        for entry in section.tools:
            writes = next(
                (w for w in (entry.writes, section.writes, spec.writes) if w is not None), None
            )
            if entry.code and writes is None:
                raise InputError(
                    f"{path}: say whether {entry.code} writes. Add `writes: false` if it only "
                    "reads, or `writes: true` and it will never run."
                )
            code = function_tool(imported(entry.code)) if entry.code else None
            identity = entry.model_dump_json()
            distinct.setdefault(identity, (label, entry, code, bool(writes)))
            listed[label].append(identity)
    given = {k: e.name or (c.name if c else "") for k, (_, e, c, _) in distinct.items()}
    uses = Counter(given.values())
    tools, codes = {}, {}
    for identity, (label, entry, code, writes) in distinct.items():
        name = given[identity] if uses[given[identity]] == 1 else f"{label}.{given[identity]}"
        tools[identity] = tool = Tool(
            tool_names.claim(name),
            name,
            entry.description or (code.description if code else ""),
            entry.parameters or (code.parameters if code else {"type": "object", "properties": {}}),
            writes,
            entry.latency_s,
        )
        if code:
            codes[tool.name] = code
    domains = tuple(
        Domain(
            wire[label],
            label,
            d.description,
            instructions(d),
            d.boundary,
            d.returns,
            tuple(tools[k] for k in dict.fromkeys([*listed[label], *listed[None]])),
        )
        for label, d in spec.domains.items()
    )
    shared = tuple(tools[k] for k in listed[None])
    assistant = Assistant(spec.name or folder.name, instructions(spec), shared, domains)
    read.append(cases_file or folder / (spec.cases or "cases.jsonl"))
    cases = read_cases(read[-1], assistant)
    reset = imported(spec.reset) if spec.reset else None
    scorer = imported(spec.scorer) if spec.scorer else None
    hashes = {file.name: sha256(file.read_bytes()).hexdigest() for file in read}
    return EvalSet(folder, assistant, cases, codes, spec.descriptions, reset, scorer, hashes)

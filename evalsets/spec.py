"""The shape of `evalset.yaml`. The descriptions here are what editors show."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ConfigDict, Field, NonNegativeFloat, model_validator

from archlab.records import Json, Strict

MOST_DOMAINS = 200
MOST_TOOLS = 2_000

Name = Annotated[str, Field(pattern=r"\S")]


class _Entry(Strict):
    model_config = ConfigDict(coerce_numbers_to_str=True, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _without_empty_values(cls, value: Any) -> Any:
        """A key with nothing after it, such as `tools:`, counts as left out."""
        if not isinstance(value, dict):
            return {} if value is None else value
        return {k: v for k, v in value.items() if v is not None or k not in cls.model_fields}


class ServerEntry(_Entry):
    """An MCP server. `${NAME}` in any value is read from the environment and never stored."""

    command: Name | None = None
    """The program to start, for a server on stdio. `python` is the one that runs archlab."""
    args: tuple[str, ...] = ()
    """The program's arguments."""
    env: dict[str, str] = Field(default_factory=dict)
    """Its environment. It inherits only a few basics, such as PATH and HOME."""
    cwd: str = "."
    """Where it starts, from the eval set's folder."""
    url: Name | None = None
    """The address of a running server, for streamable HTTP."""
    headers: dict[str, str] = Field(default_factory=dict)
    """HTTP headers to send to `url`."""

    @model_validator(mode="after")
    def _has_one_transport(self) -> Self:
        if (self.command is None) == (self.url is None):
            raise ValueError("Give either `command` or `url`")
        if self.headers if self.command else self.args or self.env:
            raise ValueError("Use `args` and `env` with `command`, and `headers` with `url`")
        return self


class ToolEntry(_Entry):
    """Tools that really run (`code` or `mcp`), or one that is only declared (`name`)."""

    code: Name | None = None
    """`file.py:name` or `package.module:name`: a function, a framework's tool or a list of them."""
    mcp: ServerEntry | None = None
    """An MCP server whose tools to use."""
    only: Annotated[tuple[str, ...], Field(min_length=1)] | None = None
    """The tools to take from the server or the list. By default, all."""
    name: Name | None = None
    """The tool's name. Without `code` or `mcp`, it replies with the case's recorded result."""
    description: str | None = None
    """What the model is told about the tool. By default, the tool's own description."""
    parameters: Json | None = None
    """The arguments, as a JSON Schema of type object. By default, the tool's own."""
    writes: bool | None = None
    """Whether it changes anything. If true, it is answered like a declared tool and not run."""
    latency_s: NonNegativeFloat | None = None
    """The seconds that the real tool takes."""

    @property
    def runs(self) -> bool:
        return bool(self.code or self.mcp)

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.code and self.mcp:
            raise ValueError("Give `code` or `mcp`, not both")
        if not (self.runs or self.name):
            raise ValueError("Give `code`, `mcp`, or a `name` for a declared tool")
        if self.only and not self.runs:
            raise ValueError("Use `only` with `mcp` or `code`")
        return self


def _from_reference(value: Any) -> Any:
    return {"code": value} if isinstance(value, str) else value


ListedTool = Annotated[
    ToolEntry, BeforeValidator(_from_reference, json_schema_input_type=ToolEntry | str)
]


class Section(_Entry):
    """What the whole set and each of its domains have in common."""

    instructions: str = ""
    """At the top, what every agent is told. In a domain, what only its specialist is told."""
    instructions_file: Name | None = None
    """A UTF-8 file to read in place of `instructions`, from the eval set's folder."""
    tools: tuple[ListedTool, ...] = ()
    """At the top, tools that every specialist has. In a domain, its own."""
    writes: bool | None = None
    """The default `writes` for the tools below. No code runs until one level gives it."""

    @model_validator(mode="after")
    def _has_one_text(self) -> Self:
        if self.instructions and self.instructions_file:
            raise ValueError("Give `instructions` or `instructions_file`, not both")
        return self


class DomainEntry(Section):
    """One area of the assistant's work, which a split gives to one specialist."""

    description: str = ""
    """What a router or supervisor sees when it chooses a specialist."""
    boundary: str = ""
    """What this specialist should leave to others. Part of a subagent's brief."""
    returns: str = ""
    """What its report should hold. Part of a subagent's brief."""


class Descriptions(_Entry):
    """Other words for some domains and tools, which an arm can ask for."""

    domains: dict[str, str] = Field(default_factory=dict)
    """Descriptions by domain name."""
    tools: dict[str, str] = Field(default_factory=dict)
    """Descriptions by tool name."""


class EvalSetFile(Section):
    """An archlab eval set: one assistant, and the cases to run through it."""

    name: Name | None = None
    """The name in reports. By default, the folder's."""
    domains: dict[Name, DomainEntry] = Field(min_length=1, max_length=MOST_DOMAINS)
    """The assistant's domains, by name."""
    descriptions: dict[str, Descriptions] = Field(default_factory=dict)
    """Named sets of other descriptions, to compare wordings."""
    cases: Name | None = None
    """The case file: JSONL, JSON, YAML, CSV or xlsx. By default, cases.jsonl."""
    columns: dict[str, str] = Field(default_factory=dict)
    """For a case file with other headings: our field's name, then your column's."""
    data: tuple[Name, ...] = ()
    """Globs of the files that the tools read, so that a run notices when they change."""
    reset: Name | None = None
    """`file.py:name` of a function that resets the tools' state before each attempt."""
    answer_schema: Json | None = None
    """A JSON Schema for answers. Hosted builds use it to tell the report from other messages."""
    scorer: Name | None = None
    """`file.py:name` of a function that scores an answer."""

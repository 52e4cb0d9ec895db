"""The shape of `evalset.yaml`."""

from pydantic import Field, NonNegativeFloat

from archlab.records import Json, Strict


class ToolEntry(Strict):
    """A tool that really runs (`code`), or one that is only declared (`name`)."""

    code: str | None = None
    name: str | None = None
    description: str | None = None
    parameters: Json | None = None
    writes: bool | None = None
    latency_s: NonNegativeFloat | None = None


class Section(Strict):
    instructions: str = ""
    instructions_file: str | None = None
    tools: tuple[ToolEntry, ...] = ()
    writes: bool | None = None


class DomainEntry(Section):
    description: str = ""
    boundary: str = ""
    returns: str = ""


class Descriptions(Strict):
    """Other words for some domains and tools, which an arm can ask for."""

    domains: dict[str, str] = Field(default_factory=dict)
    tools: dict[str, str] = Field(default_factory=dict)


class EvalSetFile(Section):
    name: str | None = None
    domains: dict[str, DomainEntry] = Field(min_length=1)
    descriptions: dict[str, Descriptions] = Field(default_factory=dict)
    cases: str | None = None
    reset: str | None = None
    scorer: str | None = None

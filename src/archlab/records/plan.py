"""Everything besides the eval set that decides a run's result."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from .price import Price
from .strict import Share, Strict

HOSTED = ("hosted", "hosted-single")
Role = Literal["lead", "specialist"]


class Options(Strict):
    """What an arm may change about its architecture."""

    max_transfers: NonNegativeInt = 2
    first_agent: str | None = None
    strip_tool_history: bool = False
    transfer_reason: bool = False
    max_parallel: PositiveInt = 3
    forward_report: bool = False


class ModelSettings(Strict):
    """A model and how to call it. What is None is left to the server."""

    model: str | None = None
    base_url: str | None = None
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    reasoning_effort: str | None = None
    verbosity: str | None = None
    prompt_cache: bool | None = None
    max_output_tokens: PositiveInt | None = None

    def over(self, defaults: "ModelSettings") -> "ModelSettings":
        return defaults.model_copy(update=self.model_dump(exclude_none=True))


class Arm(Strict):
    """An architecture with its options and models."""

    architecture: str
    options: Options = Options()
    descriptions: str | None = None
    lead: ModelSettings = ModelSettings()
    specialist: ModelSettings = ModelSettings()

    def settings(self, role: Role) -> ModelSettings:
        return self.lead if role == "lead" else self.specialist


class Limits(Strict):
    calls_per_turn: PositiveInt = 25
    seconds_per_turn: PositiveFloat = 600
    usd_per_attempt: PositiveFloat = 2.0
    call_timeout_s: PositiveFloat = 180
    tool_timeout_s: PositiveFloat = 30
    retries: NonNegativeInt = 4


class Slips(Strict):
    """Mistakes planted in the ideal model, each as the share of turns that have it."""

    wrong_tool: Share = 0
    wrong_domain: Share = 0
    ping_pong: Share = 0

    @property
    def planted(self) -> bool:
        return bool(self.wrong_tool or self.wrong_domain or self.ping_pong)


class Plan(Strict):
    model: str
    base_url: str | None = None
    arms: dict[str, Arm]
    baseline: str | None = None
    repeats: PositiveInt = 1
    limit: PositiveInt | None = None
    seed: int = 0
    limits: Limits = Limits()
    slips: Slips = Slips()
    # By model spec. None is a model with no known price.
    prices: dict[str, Price | None] = Field(default_factory=dict)
    # The figures come from the ideal model, directly or through a replay of it.
    modelled: bool = False
    # The study: a case's arms run one after the other, so that they never compete.
    paired: bool = False
    run_writes: bool = False
    tracing: bool = False

    @property
    def replays(self) -> bool:
        return self.model.startswith("replay:")

    @property
    def live(self) -> bool:
        return not (self.modelled or self.replays)

    @property
    def has_hosted_arm(self) -> bool:
        return any(arm.architecture in HOSTED for arm in self.arms.values())

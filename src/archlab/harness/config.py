"""`archlab.yaml`: named arms, prices and limits."""

from pathlib import Path
from typing import Any

from pydantic import Field, model_validator

from archlab.evalsets import read_yaml, validate
from archlab.records import Arm, Limits, ModelSettings, Price, Slips, Strict

FILE_NAME = "archlab.yaml"


class Config(Strict):
    arms: dict[str, Arm] = Field(default_factory=dict)
    # For every agent of every arm, unless the arm says otherwise.
    settings: ModelSettings = ModelSettings()
    prices: dict[str, Price] = Field(default_factory=dict)
    limits: Limits = Limits()
    slips: Slips = Slips()
    tracing: bool = False

    @model_validator(mode="before")
    @classmethod
    def _without_empty_sections(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        return {name: section for name, section in fields.items() if section is not None}


def load_config(given: Path | dict[str, Any] | None, evalset_folder: Path) -> tuple[Config, Path]:
    """The given config, else the one here, else the eval set's; and the folder of its paths."""
    if isinstance(given, dict):
        return validate(Config, given, "config"), Path()
    usual = (Path(FILE_NAME), evalset_folder / FILE_NAME)
    path = given or next((path for path in usual if path.is_file()), None)
    if path is None:
        return Config(), Path()
    return validate(Config, read_yaml(path) or {}, str(path)), path.parent

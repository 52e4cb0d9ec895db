"""Reading the files of the Schema-Guided Dialogue data set."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from archlab.errors import InputError

from ..cases import MOST_TURNS
from ..documents import read_text


class _Part(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)


class Slot(_Part):
    name: str
    description: str = ""
    is_categorical: bool = False
    possible_values: tuple[str, ...] = ()


class Intent(_Part):
    name: str
    description: str = ""
    is_transactional: bool
    required_slots: tuple[str, ...] = ()
    optional_slots: dict[str, str] = Field(default_factory=dict)


class Service(_Part):
    service_name: str
    description: str = ""
    slots: tuple[Slot, ...] = ()
    intents: tuple[Intent, ...]

    def label(self, intent: str) -> str:
        """With the service's name, since intents of one name recur across services."""
        return f"{self.service_name}.{intent}"

    @property
    def lookups(self) -> list[str]:
        return [self.label(intent.name) for intent in self.intents if not intent.is_transactional]


class Action(_Part):
    act: str
    values: tuple[str, ...] = ()


class ServiceCall(_Part):
    method: str
    parameters: dict[str, str] = Field(default_factory=dict)


class Frame(_Part):
    service: str
    actions: tuple[Action, ...] = ()
    service_call: ServiceCall | None = None
    service_results: list[dict[str, str]] | None = None


class Utterance(_Part):
    speaker: str
    utterance: str
    frames: tuple[Frame, ...] = ()


class Dialogue(_Part):
    dialogue_id: str = Field(pattern=r"\S")
    turns: tuple[Utterance, ...]

    @property
    def exchanges(self) -> list[tuple[Utterance, Utterance]]:
        """Each thing that the user said, with the system's reply."""
        return [
            (asked, reply)
            for asked, reply in pairwise(self.turns)
            if (asked.speaker, reply.speaker) == ("USER", "SYSTEM") and asked.utterance.strip()
        ]


Part = TypeVar("Part", bound=_Part)


def read_schema(source: Path) -> dict[str, Service]:
    if not (source / "schema.json").is_file():
        parts = sorted(source.glob("*/schema.json"))
        example = parts[0].parent if parts else "its dev folder"
        raise InputError(f"{source} has no schema.json. Give one part of the data, like {example}.")
    services = _read(source / "schema.json", TypeAdapter(list[Service]))
    return {service.service_name: service for service in services}


def read_dialogues(source: Path, services: dict[str, Service]) -> Iterator[tuple[str, Dialogue]]:
    """Every dialogue under an id of its own, with one file in memory at a time."""
    taken: set[str] = set()
    for path in sorted(source.glob("dialogues*.json")):
        for number, dialogue in enumerate(_read(path, TypeAdapter(list[Dialogue])), 1):
            _check(dialogue, services, f"{path}, dialogue {dialogue.dialogue_id}")
            name = dialogue.dialogue_id
            taken.add(name := f"{name}-{path.stem}-{number}" if name in taken else name)
            yield name, dialogue
    if not taken:
        raise InputError(f"{source} has no dialogues. Add files named like dialogues_001.json.")


def _read(path: Path, shape: TypeAdapter[list[Part]]) -> list[Part]:
    try:
        return shape.validate_json(read_text(path))
    except ValidationError as error:
        first = error.errors()[0]
        problem = f"{'.'.join(map(str, first['loc'])) or 'the file'}: {first['msg']}"
        raise InputError(f"{path} is not a Schema-Guided Dialogue file: {problem}.") from None


def _check(dialogue: Dialogue, services: dict[str, Service], where: str) -> None:
    if not 0 < len(dialogue.exchanges) <= MOST_TURNS:
        raise InputError(f"{where}: It needs 1 to {MOST_TURNS} answered user turns. Remove it.")
    for frame in (frame for _, reply in dialogue.exchanges for frame in reply.frames):
        if lacking := _lacking(frame, services.get(frame.service)):
            fix = "Use the schema from the same part of the data."
            raise InputError(f"{where}: schema.json has no {lacking}. {fix}")


def _lacking(frame: Frame, service: Service | None) -> str | None:
    if service is None:
        return f"service {frame.service!r}"
    call = frame.service_call
    if call and all(intent.name != call.method for intent in service.intents):
        return f"intent {service.label(call.method)!r}"
    return None

"""Schema-Guided Dialogue files as an eval set: a service is a domain and an intent a tool."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from archlab.records import Json

from ..assistant import Assistant
from ..casefiles.writer import as_json_lines
from ..cases import Case, ExpectedCall, Fact, Turn
from ..matching import contains
from ..writing import write_new
from .files import Dialogue, Frame, Intent, Service, Utterance, read_dialogues, read_schema

INSTRUCTIONS = (
    "You are a virtual assistant. Today is Friday, 2019-03-01. Ask for any required detail that "
    "the user has not given, and have the user confirm before you book, buy or change anything. "
    "In tool calls, write dates as YYYY-MM-DD and times as HH:MM. Keep your replies short."
)
CREDIT = """\
# Source

`evalset.yaml` and `cases.jsonl` were converted by `archlab import sgd` from the Schema-Guided
Dialogue data set, https://github.com/google-research-datasets/dstc8-schema-guided-dialogue.

- Credit: Google; Rastogi, Zang, Sunkara, Gupta and Khaitan, AAAI 2020. Crowd workers wrote the
  utterances.
- Licence: CC BY-SA 4.0, https://creativecommons.org/licenses/by-sa/4.0/. It covers these files too.
- Changes: services became domains, intents tools and dialogues cases. The instructions were added,
  and the facts were picked from the annotations by rule.
"""
# A right reply may well say "two" for 2, and never says "True".
UNSAFE_FACT = re.compile(r"\d{1,2}|true|false|dontcare|\W*", re.IGNORECASE)


@dataclass(frozen=True)
class Imported:
    """How much an import wrote."""

    domains: int
    tools: int
    cases: int
    turns: int
    calls: int


def import_sgd(source: Path, out: Path) -> Imported:
    """Turn one part of the data set, such as `dev`, into a new eval set in `out`."""
    services = read_schema(source)
    cases = [_case(name, dialogue, services) for name, dialogue in read_dialogues(source, services)]
    turns = [turn for case in cases for turn in case.turns]
    calls = [call for turn in turns for call in turn.calls or ()]
    write_new(out, _files(_evalset(services, calls), cases))
    tools = sum(len(service.intents) for service in services.values())
    return Imported(len(services), tools, len(cases), len(turns), len(calls))


def _files(evalset: Json, cases: list[Case]) -> dict[str, str]:
    return {
        "evalset.yaml": yaml.safe_dump(evalset, sort_keys=False, allow_unicode=True),
        # These cases name things by label already, which an assistant without tools leaves alone.
        "cases.jsonl": as_json_lines(cases, Assistant("sgd", "", (), ())),
        "SOURCE.md": CREDIT,
    }


def _evalset(services: dict[str, Service], calls: list[ExpectedCall]) -> Json:
    made: dict[str, list[Json]] = {}
    for call in calls:
        made.setdefault(call.tool, []).append(call.args or {})
    domains = {name: _domain(service, made) for name, service in services.items()}
    return {"name": "sgd", "instructions": INSTRUCTIONS, "domains": domains, "cases": "cases.jsonl"}


def _domain(service: Service, made: dict[str, list[Json]]) -> Json:
    tools = [
        {
            "name": intent.name,
            "description": intent.description,
            "parameters": _parameters(service, intent, made.get(service.label(intent.name), [])),
            "writes": intent.is_transactional,
        }
        for intent in service.intents
    ]
    instructions = f"You run this service: {service.description.rstrip('.')}."
    return {"description": service.description, "instructions": instructions, "tools": tools}


def _parameters(service: Service, intent: Intent, made: list[Json]) -> Json:
    """The intent's slots, widened just enough to admit every recorded call."""
    names = [*intent.required_slots, *intent.optional_slots, *(n for args in made for n in args)]
    properties = {name: _parameter(service, intent, name, made) for name in dict.fromkeys(names)}
    required = [name for name in intent.required_slots if all(name in args for args in made)]
    return {"type": "object", "properties": properties, "required": required}


def _parameter(service: Service, intent: Intent, name: str, made: list[Json]) -> Json:
    slot = next((slot for slot in service.slots if slot.name == name), None)
    schema: dict[str, Any] = {"type": "string", "description": slot.description if slot else name}
    default = intent.optional_slots.get(name, "dontcare")
    if default != "dontcare":
        schema["default"] = default
    if slot and slot.is_categorical and slot.possible_values:
        seen = (args[name] for args in made if name in args)
        schema["enum"] = list(dict.fromkeys([*slot.possible_values, *seen]))
    return schema


def _case(name: str, dialogue: Dialogue, services: dict[str, Service]) -> Case:
    turns = [_turn(asked, reply, services) for asked, reply in dialogue.exchanges]
    used = {frame.service for _, reply in dialogue.exchanges for frame in reply.frames}
    tag = "multi-service" if len(used) > 1 else "single-service"
    return Case(id=name, turns=tuple(turns), tags=(tag,))


def _turn(asked: Utterance, reply: Utterance, services: dict[str, Service]) -> Turn:
    calls = tuple(_calls(reply, services))
    waiting = [] if calls else [services[frame.service] for frame in reply.frames]
    facts = dict.fromkeys(fact for frame in reply.frames for fact in _facts(frame, reply.utterance))
    return Turn(
        question=asked.utterance,
        calls=calls,
        allowed=tuple(label for service in waiting for label in service.lookups),
        # With no lookup to allow, only this can say that the service is the right place.
        domains=tuple(service.service_name for service in waiting if not service.lookups),
        facts=tuple(Fact(any_of=(fact,)) for fact in facts),
        answer=reply.utterance,
    )


def _calls(reply: Utterance, services: dict[str, Service]) -> Iterator[ExpectedCall]:
    for frame in reply.frames:
        if call := frame.service_call:
            tool = services[frame.service].label(call.method)
            yield ExpectedCall(tool=tool, args=call.parameters, result=frame.service_results)


def _facts(frame: Frame, utterance: str) -> list[str]:
    """What the system offers or states, in the very words of this turn's results."""
    found = {value for result in frame.service_results or () for value in result.values()}
    said = (v for act in frame.actions if act.act in ("OFFER", "INFORM") for v in act.values)
    return [
        v for v in said if v in found and contains(utterance, v) and not UNSAFE_FACT.fullmatch(v)
    ]

"""A case: one conversation, with what is expected of each turn."""

import json
import random
from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError, PydanticSerializationError, from_json, to_json

from archlab.records import Json, Strict

from .matching import contains, is_findable, same_value

MOST_TURNS = 500


def _findable(phrase: str) -> str:
    if not is_findable(phrase):
        raise PydanticCustomError("empty", "That is empty. Give the text to look for, or remove it")
    return phrase


def _as_stored(value: Any) -> Any:
    """As it will come back from a run's files, where a date is text and a tuple a list."""
    try:
        return None if value is None else from_json(to_json(value, inf_nan_mode="null"))
    except (PydanticSerializationError, ValueError):
        raise PydanticCustomError("not_json", "JSON cannot hold it. Write it as text") from None


Phrase = Annotated[str, AfterValidator(_findable)]
Prose = Annotated[str | None, AfterValidator(lambda text: text or None)]
Stored = AfterValidator(_as_stored)


class _CasePart(Strict):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)


class Fact(_CasePart):
    """Text that a right answer holds, in any one of its wordings."""

    any_of: tuple[Phrase, ...] = Field(min_length=1)
    # Worked out from the results, not found in them.
    computed: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_short_form(cls, value: Any) -> Any:
        fields = dict(value) if isinstance(value, dict) else {"text": value}
        if "text" in fields:
            text = fields.pop("text")
            fields["any_of"] = text if isinstance(text, list | tuple) else [text]
        return fields

    def found_in(self, text: str) -> bool:
        return any(contains(text, wording) for wording in self.any_of)


class ExpectedCall(_CasePart):
    """A tool call that the turn needs. `args` and `result` are None where they are not known."""

    tool: str
    args: Annotated[Json | None, Stored] = None
    result: Annotated[Any, Stored] = None
    step: int = 1

    @property
    def result_text(self) -> str | None:
        if self.result is None or isinstance(self.result, str):
            return self.result
        return json.dumps(self.result, ensure_ascii=False)

    def misfits(self, arguments: Json) -> int:
        """How many of the expected arguments a call lacks or gets wrong."""
        wanted = self.args or {}
        return sum(not same_value(value, arguments.get(key)) for key, value in wanted.items())


class Turn(_CasePart):
    """`calls` is None when nobody has said which calls are expected, and empty when none is."""

    question: str = Field(pattern=r"\S")
    calls: tuple[ExpectedCall, ...] | None = None
    allowed: tuple[str, ...] = ()
    domains: tuple[str, ...] = ()
    facts: tuple[Fact, ...] = ()
    forbidden: tuple[Phrase, ...] = ()
    answer: Prose = None
    # What a judge should look for, where that is not a reference answer.
    rubric: Prose = None
    # Anything that the eval set's own scoring function needs.
    key: Annotated[Any, Stored] = None


class Case(_CasePart):
    id: str = Field(min_length=1)
    turns: tuple[Turn, ...] = Field(min_length=1, max_length=MOST_TURNS)
    tags: tuple[str, ...] = ()
    context: Annotated[Json, Stored] = Field(default_factory=dict)
    # The arm whose behaviour the labels were drafted from, until the user has checked them.
    model_labelled: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_one_turn(cls, value: Any) -> Any:
        if not isinstance(value, dict) or "turns" in value:
            return value
        own = {key: item for key, item in value.items() if key in cls.model_fields}
        return {**own, "turns": [{key: item for key, item in value.items() if key not in own}]}


def draw(cases: Sequence[Case], limit: int | None, seed: int) -> list[Case]:
    """At most `limit` cases, taken from each set of tags in turn, in their order in the file."""
    if limit is None or limit >= len(cases):
        return list(cases)
    by_tags: dict[tuple[str, ...], list[int]] = {}
    for index in random.Random(seed).sample(range(len(cases)), len(cases)):
        by_tags.setdefault(cases[index].tags, []).append(index)
    rounds = chain.from_iterable(zip_longest(*by_tags.values()))
    chosen = (index for index in rounds if index is not None)
    return [cases[index] for index in sorted(next(chosen) for _ in range(limit))]

"""Which of a file's columns, or of a record's keys, holds each field of a case."""

import re
import unicodedata
from collections.abc import Mapping
from difflib import SequenceMatcher
from functools import lru_cache

from archlab.errors import InputError, unknown

# Where a file has several of a field's names, the first wins. So `answer` beside `ground_truth`
# is what a model once said, as in Ragas.
NAMES = {
    "id": "id case_id test_id sample_id",
    "question": "question questions input_question user_question user_input input query "
    "user_query user_message prompt messages",
    "calls": "expected_tools expected_tool expected_calls expected_tool_calls "
    "reference_tool_calls calls",
    "answer": "expected_answer expected_output expected_response reference_answer correct_answer "
    "gold_answer ground_truth ideal answer answers reference target expected output_text",
    "facts": "facts fact expected_facts must_contain",
    "forbidden": "forbidden must_not_contain",
    "allowed": "allowed allowed_tools",
    "domains": "domains expected_domains expected_domain domain",
    "rubric": "rubric",
    "key": "key",
    "tags": "tags tag",
    "context": "context",
    "turns": "turns",
    "model_labelled": "model_labelled model_labeled",
}
ASSERTION = re.compile(r"__expected\d*|assert", re.IGNORECASE)
# The tools that were expected, offered or used: only the user knows which.
DOUBTFUL = {"tool", "tools"}
# Common in logs, and only by chance one slip away from a name of ours.
UNRELATED = {"call", "cells", "content", "contest", "contexts", "tabs", "turn"}
LONG_NAME = 12


def fold(name: str) -> str:
    """A name without its letter case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


FIELD_OF = {fold(name): field for field, names in NAMES.items() for name in names.split()}
RANK = {name: rank for rank, name in enumerate(FIELD_OF)}
GUARDED = [*NAMES, *(name for name in " ".join(NAMES.values()).split() if "expected_" in name)]


class Columns:
    """Our names for the fields, overridden by the user's. An empty name turns a field off."""

    def __init__(self, chosen: Mapping[str, str] | None = None) -> None:
        self.chosen = {_field(name): column for name, column in (chosen or {}).items()}
        self._field_of = {name: f for name, f in FIELD_OF.items() if f not in self.chosen}
        self._field_of |= {fold(name): f for f, name in self.chosen.items() if name}
        self.layout = lru_cache(maxsize=1024)(self._layout)
        self._unseen = {field for field, name in self.chosen.items() if name}

    def field(self, name: str) -> str | None:
        """The field that a column could hold."""
        return "assertions" if ASSERTION.fullmatch(name.strip()) else self._field_of.get(fold(name))

    def hold_a_question(self, names: list[str]) -> bool:
        return any(self.field(name) in ("question", "turns") for name in names)

    def no_question(self, names: list[str]) -> InputError:
        """The error for a header or a record without a question."""
        if chosen := self.chosen.get("question"):
            return unknown("column", chosen, names)
        found = ", ".join(repr(name[:30]) for name in names[:10]) or "nothing"
        return InputError(
            f"No question among {found}. Name it `question`, or give its name under `columns`."
        )

    def check_all_seen(self) -> None:
        """Refuse a mapping to a column that the file turned out not to have."""
        if field := min(self._unseen, default=None):
            name = self.chosen[field]
            raise InputError(f"There is no column {name!r}. Correct `{field}` under `columns`.")

    def _layout(self, names: tuple[str, ...]) -> tuple[tuple[str, int], ...]:
        """Each field with the position of its column. Only assertions can have several."""
        found: dict[str | None, list[int]] = {}
        for position, name in enumerate(names):
            found.setdefault(self.field(name), []).append(position)
        for position in found.pop(None, []):
            self._check_unrelated(names[position], has_calls="calls" in found)
        self._unseen -= set(found)
        assertions = [("assertions", position) for position in found.pop("assertions", [])]
        return (*((f, _best(names, rivals)) for f, rivals in found.items() if f), *assertions)

    def _check_unrelated(self, name: str, has_calls: bool) -> None:
        doubtful = fold(name) in DOUBTFUL and not has_calls
        meant = "expected_tools" if doubtful else _near_miss(fold(name))
        if meant and FIELD_OF[fold(meant)] not in self.chosen:
            raise InputError(
                f"{name!r} would be ignored. Did you mean {meant!r}? Rename it, "
                f"or to ignore it put `{meant}: ''` under `columns`."
            )


def _field(name: str) -> str:
    if fold(name) not in FIELD_OF:
        raise unknown("field under `columns`", name, NAMES)
    return FIELD_OF[fold(name)]


def _best(names: tuple[str, ...], rivals: list[int]) -> int:
    best, *others = sorted(rivals, key=lambda position: RANK.get(fold(names[position]), -1))
    if others and fold(names[others[0]]) == fold(names[best]):
        raise InputError(f"{names[best]!r} is there twice. Remove or rename one.")
    return best


@lru_cache(maxsize=1024)
def _near_miss(name: str) -> str | None:
    """The name of ours that a folded name is probably a mistyping of."""
    if name in UNRELATED or name in FIELD_OF or len(name) > 2 * LONG_NAME:
        return None
    return next((ours for ours in GUARDED if len(ours) > 3 and _close(name, fold(ours))), None)


def _close(typed: str, ours: str) -> bool:
    """One letter added, dropped, changed or moved; in a long name, a little more."""
    if len(ours) >= LONG_NAME and SequenceMatcher(None, typed, ours).ratio() >= 0.9:
        return True
    if len(typed) == len(ours) and sorted(typed) != sorted(ours):
        return sum(a != b for a, b in zip(typed, ours, strict=True)) == 1
    return bool(_shortened(typed) & _shortened(ours))


def _shortened(name: str) -> set[str]:
    return {name[:index] + name[index + 1 :] for index in range(len(name) + 1)}

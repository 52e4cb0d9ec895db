"""Descriptions so alike that a model could take one for the other."""

import re
from collections.abc import Iterator

from ..assistant import Assistant
from ..evalset import EvalSet
from .findings import Finding

# The share of two descriptions' words that both have.
LEAST_OVERLAP = 0.6
# Scripts without spaces are compared character by character.
WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]|[^\W_]+")
# "Not for refunds." sets a description apart by using its neighbour's words.
EXCLUSION = re.compile(r"\b(?:not|never|except)\b[^.;]*")
FILLER = re.compile(
    r"\b(?:an?|about|all|and|any|are|as|at|be|by|for|from|given|how|in|is|its?|of|on|one|or|s|that"
    r"|the|their|this|to|use|what|when|which|with|get|find|fetch|look|up|returns?)\b"
)


def overlaps(evalset: EvalSet) -> Iterator[Finding]:
    """In the set's own words, and what each set of descriptions adds to that."""
    own = list(_in_assistant(evalset.assistant))
    yield from own
    for name in evalset.descriptions:
        for found in _in_assistant(evalset.described(name)):
            if found not in own:
                place = f"descriptions.{name}, {found.place}"
                yield Finding(found.level, found.kind, place, found.message)


def _in_assistant(assistant: Assistant) -> Iterator[Finding]:
    yield from _among("domain", {d.label: d.description for d in assistant.domains})
    yield from _among("tool", {t.label: t.description for t in assistant.tools.values()})


def _among(kind: str, descriptions: dict[str, str]) -> Iterator[Finding]:
    """Each against its closest predecessor, so that ten alike give nine findings and not 45."""
    earlier: dict[str, frozenset[str]] = {}
    for label, text in descriptions.items():
        if not (words := _words(text)):
            continue
        closest = max(earlier, key=lambda other: _overlap(words, earlier[other]), default=None)
        if closest is not None and (share := _overlap(words, earlier[closest])) >= LEAST_OVERLAP:
            message = (
                f"Their descriptions share {share:.0%} of their words: say what each is for, "
                "and what it is not for."
            )
            yield Finding("warning", f"{kind}_overlap", f"{kind}s {closest} and {label}", message)
        earlier[label] = words


def _words(text: str) -> frozenset[str]:
    telling = FILLER.sub(" ", EXCLUSION.sub(" ", text.casefold()))
    return frozenset(word.removesuffix("s") for word in WORD.findall(telling))


def _overlap(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other))

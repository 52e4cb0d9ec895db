"""When a text holds a fact, and when two argument values are the same."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from typing import Any

UNSPACED = (
    "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, kana and Han put no space between words
)
LETTER = rf"(?:[^\W_{UNSPACED}]|[\u0300-\u036f\u0900-\u0963])"
# A minus sign, and the point in 1.5 or 4.2.1, belong to their number.
WORD = re.compile(rf"(?:(?<![^\s(=:])-(?=\d))?(?:{LETTER}|(?<=\d)[.,](?=\d))+|[^\s\-_*`]")
THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")
PLAIN_MARKS = str.maketrans("\u2010\u2011\u2012\u2013\u2014\u2212\u2019\u201c\u201d", '------\'""')


def contains(text: str, phrase: str) -> bool:
    """Whether `phrase` is in `text` as whole words, whatever the case, spacing and hyphens."""
    haystack, edges = _squash(text)
    needle, _ = _squash(phrase)
    start = haystack.find(needle) if needle else -1
    while start >= 0:
        if start in edges and start + len(needle) in edges:
            return True
        start = haystack.find(needle, start + 1)
    return False


@lru_cache(maxsize=1024)
def _squash(text: str) -> tuple[str, frozenset[int]]:
    """The words run together, and the offsets at which a word starts or ends."""
    plain = unicodedata.normalize("NFKC", text).casefold().translate(PLAIN_MARKS)
    squashed, edges = "", [0]
    for word in WORD.findall(THOUSANDS.sub("", plain)):
        if word[0].isdigit() and squashed[-1:].isdigit():  # 1-2 days is not 12 days
            squashed += " "
            edges.append(len(squashed))
        squashed += word
        edges.append(len(squashed))
    return squashed, frozenset(edges)


def same_value(expected: Any, actual: Any) -> bool:
    """Equal but for letter case, outer spaces, and 5 against 5.0 or "5"."""
    return bool(_comparable(expected) == _comparable(actual))


def _comparable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _comparable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_comparable(item) for item in value]
    text = " ".join(str(value).split()).casefold()
    return None if value is None else Decimal(text) if NUMBER.fullmatch(text) else text

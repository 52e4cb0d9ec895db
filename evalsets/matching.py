"""When a text holds a fact, and when two argument values are the same."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from itertools import accumulate
from typing import Any

# Thai, Lao, Burmese, Khmer, kana and Han put no space between words. Korean joins its particles on.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3"
# Accents, and the vowel signs of Hebrew, Arabic and the scripts of India.
MARKS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0970-\u0dff"
LETTER = rf"(?:[^\W_{UNSPACED}]|[{MARKS}])"
# A minus sign, and the point in 1.5 or 4.2.1, belong to their number.
MINUS = r"""(?<![^\s(\[=:*_`"'~$€£])-(?=\d)"""
WORD = re.compile(rf"(?:{MINUS})?(?:{LETTER}|(?<=\d)[.,](?=\d))+|[^\s\-_*`]")
THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")
PLAIN_MARKS = str.maketrans(
    "\u2010\u2011\u2012\u2013\u2014\u2212\u2018\u2019\u201c\u201d",
    "------''\"\"",
    "\u00ad\u200b\u200e\u200f\u2060\ufeff",
)


def plain(text: str) -> str:
    """Without letter case, extra spaces, typographic forms and invisible characters."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(PLAIN_MARKS)
    return " ".join(text.casefold().split())


def contains(text: str, phrase: str) -> bool:
    """Whether `phrase` is in `text` as whole words, whatever the case, spacing and hyphens."""
    haystack, edges = _squash(text)
    needle, _ = _squash(phrase)
    needle = needle.rstrip(".\u3002") or needle  # A fact typed as a sentence may stand inside one.
    start = haystack.find(needle) if needle else -1
    while start >= 0:
        if start in edges and start + len(needle) in edges:
            return True
        start = haystack.find(needle, start + 1)
    return False


def is_findable(phrase: str) -> bool:
    """Whether any text could contain it. Spaces and hyphens alone are never found."""
    return WORD.search(plain(phrase)) is not None


def count_words(text: str) -> float:
    """Where words are not spaced, two characters count as one."""
    spaced, characters = re.subn(f"[{UNSPACED}]", " ", text)
    return sum(any(map(str.isalnum, word)) for word in spaced.split()) + characters / 2


@lru_cache(maxsize=1024)
def _squash(text: str) -> tuple[str, frozenset[int]]:
    """The words run together, and the offsets at which a word starts or ends."""
    pieces = [""]
    for word in WORD.findall(THOUSANDS.sub("", plain(text))):
        if word[0].isdigit() and pieces[-1][-1:].isdigit():  # 1-2 days is not 12 days
            pieces.append(" ")
        pieces.append(word)
    return "".join(pieces), frozenset(accumulate(map(len, pieces)))


def same_value(expected: Any, actual: Any) -> bool:
    """Equal but for letter case, extra spaces, and 5 against 5.0 or "5"."""
    return bool(_comparable(expected) == _comparable(actual))


def _comparable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _comparable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_comparable(item) for item in value]
    text = plain(f"{Decimal(repr(value)):f}" if isinstance(value, float) else str(value))
    return None if value is None else Decimal(text) if NUMBER.fullmatch(text) else text

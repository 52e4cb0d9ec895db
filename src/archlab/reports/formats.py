"""How figures and other people's text are written."""

import re
from collections.abc import Sequence

UNKNOWN = "?"
CONTROL = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
MARKDOWN = re.compile(r"([\\`*_\[\]<>|!&~#@$])")


def number(value: float | None, digits: int = 0) -> str:
    return UNKNOWN if value is None else f"{value:,.{digits}f}"


def seconds(value: float | None) -> str:
    return (
        UNKNOWN if value is None else f"{value:.{3 if value < 0.1 else 2 if value < 10 else 1}f}s"
    )


def usd(value: float | None) -> str:
    if value is None:
        return UNKNOWN
    return f"${value:,.{2 if value >= 1 or not value else 4 if value >= 0.001 else 6}f}"


def percent(value: float | None) -> str:
    """Only all is 100%, and only none is 0%."""
    if value is None:
        return UNKNOWN
    return ">99%" if 0.995 <= value < 1 else "<1%" if 0 < value <= 0.005 else f"{value:.0%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def plain(text: str) -> str:
    """Control characters made visible, so that text cannot steer a terminal or break XML."""
    return CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def markdown(text: str) -> str:
    return MARKDOWN.sub(r"\\\1", " ".join(plain(text).split()))


def times(ratio: float | None) -> str:
    return number(ratio, 1 if ratio is not None and ratio >= 2 else 2)


def points(share: float) -> str:
    return f"{share * 100:+z.0f}"


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def first_few(items: Sequence[str], most: int, between: str = ", ") -> str:
    return between.join([*items[:most], "..."] if len(items) > most else items)


def outcome_words(modelled: bool) -> tuple[str, str]:
    """For an attempt that passed, and for one that did not."""
    return ("can serve", "cannot serve") if modelled else ("passed", "did not pass")

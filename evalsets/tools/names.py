"""Names that are safe and distinct on the wire, whatever the user called things."""

import re
import unicodedata
from collections.abc import Collection, Iterable

from archlab.records import digest, folded_name

LONGEST_TOOL_NAME = 64
LONGEST_DOMAIN_NAME = LONGEST_TOOL_NAME - len("transfer_to_")
OWN_TOOLS = ("route", "load_skill", "rejected_call")
UNSAFE = re.compile(r"[^A-Za-z0-9_-]+")


def domain_names(labels: Collection[str]) -> dict[str, str]:
    return _wire_names(labels, LONGEST_DOMAIN_NAME, ())


def tool_names(labels: Collection[str], domains: Iterable[str]) -> dict[str, str]:
    """No tool gets the name of one that an architecture adds."""
    routing = [f"{verb}_to_{domain}" for domain in domains for verb in ("transfer", "delegate")]
    return _wire_names(labels, LONGEST_TOOL_NAME, [*routing, *OWN_TOOLS])


def _wire_names(labels: Collection[str], longest: int, reserved: Iterable[str]) -> dict[str, str]:
    """A name for each label. Labels that are already safe choose first, and so stay as they are."""
    taken, names = {folded_name(name) for name in reserved}, {}
    for label in sorted(labels, key=lambda label: _plain(label) != label):
        name = _plain(label)
        while not name or len(name) > longest or folded_name(name) in taken:
            name = f"{_plain(label)[: longest - 7] or 'x'}_{digest([label, name])[:6]}"
        taken.add(folded_name(name))
        names[label] = name
    return names


def _plain(label: str) -> str:
    unaccented = (c for c in unicodedata.normalize("NFKD", label) if not unicodedata.combining(c))
    return "_".join(filter(None, UNSAFE.split("".join(unaccented))))

"""Names that are safe and distinct on the wire, whatever the user called things."""

import re
import unicodedata
from collections.abc import Iterable

from archlab.records import digest

LONGEST_TOOL_NAME = 64
LONGEST_DOMAIN_NAME = LONGEST_TOOL_NAME - len("transfer_to_")


class WireNames:
    """Hands out names. Two that differ only in letter case or hyphens count as one."""

    def __init__(self, longest: int, reserved: Iterable[str] = ()) -> None:
        self._longest = longest
        self._taken = {_folded(name) for name in reserved}

    def claim(self, label: str) -> str:
        ascii_only = unicodedata.normalize("NFKD", label).encode("ascii", "ignore").decode()
        name = re.sub(r"[^\w-]+", "_", ascii_only.strip())
        if not name.strip("_") or len(name) > self._longest or _folded(name) in self._taken:
            suffix = digest([label, len(self._taken)])[:6]
            name = f"{name.strip('_')[: self._longest - 7] or 'x'}_{suffix}"
        self._taken.add(_folded(name))
        return name


def _folded(name: str) -> str:
    return name.casefold().replace("-", "_")

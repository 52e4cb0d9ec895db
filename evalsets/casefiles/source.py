"""What the readers of every format share: the limits, and the row that they yield."""

from typing import Any, NamedTuple, Self

from archlab.errors import InputError

MOST_CASES = 1_000_000
# For a workbook, this holds for its unpacked size too.
MOST_BYTES = 500_000_000


class Row(NamedTuple):
    """One case as its file has it."""

    where: str
    names: tuple[str, ...]
    values: list[Any]
    # Cells are all text, so lists and objects in them are still to be parsed.
    from_table: bool = False


class TypedNumber(float):
    """A number that remembers how it was typed, since the answer 1.50 is not the answer 1.5."""

    text: str

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text)
        number.text = text
        return number

    def __str__(self) -> str:
        return self.text


class RowError(InputError):
    """A mistake at one place in a case file. The caller adds the file's name."""

    def __init__(self, where: str, problem: object) -> None:
        super().__init__(f"{where}: {problem}")


def check_count(cases: int) -> None:
    if cases > MOST_CASES:
        raise InputError(f"It has over {MOST_CASES:,} cases. Split it, or take a sample.")


def check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(f"It holds over {MOST_BYTES // 10**6} MB. Split it, or take a sample.")

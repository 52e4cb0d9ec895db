"""Where a turn's output tokens went, and the two ratios that follow from it."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from archlab.records import Call

from .numbers import share, total

DEFAULT_LINE = 0.30
Bucket = Literal["routing", "work", "answer", "relay"]


class Buckets(NamedTuple):
    routing: int | None
    work: int | None
    answer: int | None
    relay: int | None

    @classmethod
    def added(cls, parts: Iterable["Buckets"]) -> "Buckets":
        return cls(*map(total, zip(cls(0, 0, 0, 0), *parts, strict=True)))

    @property
    def ratio(self) -> float | None:
        return share(self.routing, total([self.routing, self.answer]))


UNKNOWN_BUCKETS = Buckets(None, None, None, None)


def buckets_of(calls: Sequence[Call], answer: str | None) -> dict[int, Bucket]:
    """The bucket of each reply in a turn, by its number. Empty and cut-off replies have none."""
    usable = [call for call in calls if not call.fault]
    texts = [call for call in usable if not call.tool_calls]
    delivered = _delivered(texts, answer)
    return {call.seq: _bucket(call, delivered) for call in usable}


def bucket_tokens(calls: Sequence[Call], buckets: dict[int, Bucket]) -> Buckets:
    return Buckets(*(_tokens(c for c in calls if buckets.get(c.seq) == b) for b in Buckets._fields))


def transcript_tokens(
    calls: Sequence[Call], buckets: dict[int, Bucket]
) -> tuple[int | None, int | None]:
    """On the user's own thread: tokens in replies that route or have no text, and all tokens."""
    run_of: dict[int, int] = {}
    for call in calls:
        run_of[call.seq] = call.seq if call.follows is None else run_of[call.follows]
    relayed = {run_of[seq] for seq, bucket in buckets.items() if bucket == "relay"}
    thread = [call for call in calls if call.seq in buckets and run_of[call.seq] not in relayed]
    return _tokens(c for c in thread if c.routes or not c.text.strip()), _tokens(thread)


def _bucket(call: Call, delivered: set[int]) -> Bucket:
    if call.tool_calls:
        return "routing" if call.routes else "work"
    return "answer" if call.seq in delivered else "relay"


def _delivered(texts: Sequence[Call], answer: str | None) -> set[int]:
    """The replies whose words reached the user. Of two alike, the later one did."""
    if answer is None or not texts:
        return set()
    delivered = set()
    for call in reversed(texts):
        if call.text.strip() in answer:
            delivered.add(call.seq)
            answer = answer.replace(call.text.strip(), "", 1)
    # A build that reworks the last reply in code still answers with that reply.
    return delivered or {texts[-1].seq}


def _tokens(calls: Iterable[Call]) -> int | None:
    usages = (call.usage for call in calls)
    return total(
        None if u.output_tokens is None else u.output_tokens - u.reasoning_tokens for u in usages
    )

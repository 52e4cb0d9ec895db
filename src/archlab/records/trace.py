"""The records of one try, and which tries count."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from .observed import Attempt, AttemptId, Call, Miss, Record, Sent, ToolRun


@dataclass(slots=True)
class Trace:
    """All the records of one try. `end` is None if it was abandoned."""

    id: AttemptId
    calls: list[Call] = field(default_factory=list)
    tool_runs: list[ToolRun] = field(default_factory=list)
    misses: list[Miss] = field(default_factory=list)
    # Paid requests that may have been billed, but never got a reply.
    lost: list[Sent] = field(default_factory=list)
    end: Attempt | None = None

    def add(self, record: Record) -> None:
        match record:
            case Call():
                self.calls.append(record)
                self._settle(record.seq)
            case ToolRun():
                self.tool_runs.append(record)
            case Sent():
                self.lost.append(record)
            case Miss():
                self.misses.append(record)
                if not record.maybe_billed:
                    self._settle(record.seq)
            case Attempt():
                self.end = record

    def histories(self) -> dict[int, list[str]]:
        """The hashes of the messages that each call was sent, by the call's number."""
        whole: dict[int, list[str]] = {}
        for call in self.calls:
            shared = [] if call.base is None else whole[call.base][: call.kept]
            whole[call.seq] = shared + call.messages
        return whole

    def _settle(self, seq: int) -> None:
        if sent := next((sent for sent in reversed(self.lost) if sent.seq == seq), None):
            self.lost.remove(sent)


def with_standing(traces: Iterable[Trace]) -> Iterator[tuple[Trace, bool]]:
    """Each try, and whether it stands as its attempt. The others count only as spend."""
    # Only an attempt that the provider failed is ever run again.
    retriable: dict[tuple[str, str, int], Trace] = {}
    for trace in traces:
        if trace.end and (earlier := retriable.pop(trace.id.key, None)):
            yield earlier, False
        if trace.end and trace.end.status == "provider_error":
            retriable[trace.id.key] = trace
        else:
            yield trace, trace.end is not None
    yield from ((trace, True) for trace in retriable.values())

"""A turn's latency as the longest path through its calls, not as time on the wall."""

from archlab.records import Call


class Timeline:
    """Says when each step would have begun had nothing but the steps before it held it up."""

    def __init__(self) -> None:
        self.latest = 0.0
        self._calls: dict[str, Call] = {}
        self._ready: dict[int, float] = {}
        # Specialists that the last routing reply asked for, and that have made no call yet.
        self.unstarted = 0
        # When each tool was asked for, where that was in the middle of a streamed response.
        self.asked_at: dict[str, float] = {}

    def call_behind(self, tool_call_id: str | None) -> Call | None:
        """The model call of this turn that made a tool call."""
        return self._calls.get(tool_call_id or "")

    def call_start(self, follows: Call | None) -> float:
        if follows is None:
            self.unstarted -= 1
            return self.latest
        # An agent that only used tools waits for nobody else, so parallel branches overlap.
        routed = any(c.domains is not None and not c.rejected for c in follows.tool_calls)
        return self.latest if routed else self._ready[follows.seq]

    def add_call(self, call: Call) -> None:
        self._calls.update((tool_call.id, call) for tool_call in call.tool_calls)
        if call.routes:
            self.unstarted = sum(len(c.domains or ()) for c in call.tool_calls if not c.rejected)
        self._ready[call.seq] = end = call.start_s + (call.seconds or 0)
        self.latest = max(self.latest, end)

    def tool_start(self, tool_call_id: str) -> float:
        if tool_call_id in self.asked_at:
            return self.asked_at[tool_call_id]
        call = self.call_behind(tool_call_id)
        return call.start_s + (call.seconds or 0) if call else self.latest

    def add_tool_run(self, tool_call_id: str, end: float) -> None:
        if call := self.call_behind(tool_call_id):
            self._ready[call.seq] = max(self._ready[call.seq], end)
        self.latest = max(self.latest, end)

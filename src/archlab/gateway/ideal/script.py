"""What the ideal model knows of a turn: the things to do, and in which domain each belongs."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from archlab.evalsets import Assistant, Domain, ExpectedCall, Turn


@dataclass(frozen=True, eq=False)
class Need:
    """A call to make, or (with no call) a domain whose instructions to consult."""

    number: int
    domain: Domain
    call: ExpectedCall | None = None
    # The case leaves out arguments that the tool requires.
    assumed: bool = False

    @property
    def step(self) -> float:
        return self.call.step if self.call else -float("inf")

    @property
    def mark(self) -> str:
        """How a report shows the next agent that it carries this result."""
        return f"[part {self.number}]"


@dataclass(frozen=True)
class Script:
    turn: Turn
    assistant: Assistant
    # Tools that give a real result, as opposed to one recorded in the case.
    running_tools: frozenset[str]

    @cached_property
    def needs(self) -> list[Need]:
        calls = sorted(self.turn.calls or (), key=lambda call: call.step)
        owners = self._owners(calls)
        domain = self.assistant.domain
        lookups = [
            Need(number, domain(owners[call.tool]), call, self._lacks_arguments(call))
            for number, call in enumerate(calls, 1)
        ]
        consulted = [domain(name) for name in self.turn.domains if name not in owners.values()]
        return lookups + [Need(*numbered) for numbered in enumerate(consulted, len(lookups) + 1)]

    @cached_property
    def domains(self) -> list[Domain]:
        return list({need.domain.name: need.domain for need in self.needs}.values())

    @cached_property
    def results_unknown(self) -> bool:
        return any(
            need.call.result is None and (need.assumed or need.call.tool not in self.running_tools)
            for need in self.needs
            if need.call
        )

    @cached_property
    def computes(self) -> bool:
        """Some fact cannot be read off a result, and is stated once all the evidence is in."""
        return any(fact.computed or self.results_unknown for fact in self.turn.facts)

    @cached_property
    def marks_reports(self) -> bool:
        """Facts alone would not tell the next agent how far the turn has come."""
        steps = {need.step for need in self.needs if need.call}
        return len(self.domains) > 1 and (len(steps) > 1 or self.computes or not self.turn.facts)

    def visits(self, domain: Domain) -> int:
        """The most times that a supervisor can need a domain."""
        steps = {need.step for need in self.needs if need.domain is domain}
        return len(steps) if self.marks_reports else 1

    def _owners(self, calls: list[ExpectedCall]) -> dict[str, str]:
        """A tool that several domains have goes to one that the turn needs anyway."""
        options = {call.tool: self.assistant.domains_with[call.tool] for call in calls}
        needed = {*self.turn.domains, *(names[0] for names in options.values() if len(names) == 1)}
        reach = Counter(name for names in options.values() for name in names)
        return {
            tool: max(names, key=lambda name: (name in needed, reach[name]))
            for tool, names in options.items()
        }

    def _lacks_arguments(self, call: ExpectedCall) -> bool:
        required = self.assistant.tools[call.tool].parameters.get("required", ())
        return any(name not in (call.args or {}) for name in required)

"""How far a turn has come, judged from one request alone."""

from collections import Counter
from functools import cached_property

import orjson

from archlab.evalsets import Domain
from archlab.records import Json, Request, Route, ToolSpec

from .script import Need, Script


class Situation:
    def __init__(self, request: Request, script: Script) -> None:
        self.request, self.script = request, script
        messages = request.messages
        start = max((i for i, message in enumerate(messages) if message.role == "user"), default=0)
        self.earlier, self.this_turn = messages[:start], messages[start:]
        results = iter(message.text for message in self.this_turn if message.role == "tool")
        # Every tool call of this turn that the agent can see: (name, arguments, result).
        self.calls: list[tuple[str, Json, str]] = [
            (name, orjson.loads(arguments), next(results, ""))
            for message in self.this_turn
            for name, arguments in message.calls
        ]
        routes = ((request.routing.route_of(name), tool) for name, tool in request.tools.items())
        self.routes: dict[Route, ToolSpec] = {route: tool for route, tool in routes if route}

    @cached_property
    def results(self) -> dict[Need, str]:
        """The expected calls that were made in this history, matched one to one."""
        unmatched, found = list(self.calls), {}
        for need in self.script.needs:
            for made in unmatched:
                if need.call and made[0] == need.call.tool and not need.call.misfits(made[1]):
                    found[need] = made[2]
                    unmatched.remove(made)
                    break
        return found

    @cached_property
    def own(self) -> list[Need]:
        """The needs that this agent has met itself."""
        needs = self.script.needs
        return [n for n in needs if n in self.results or (not n.call and self.holds(n.domain))]

    @cached_property
    def pending(self) -> list[Need]:
        said = self.turn_text
        if (answer := self.script.turn.answer) and answer in self.reports:
            return []
        return [
            n
            for n in self.script.needs
            if not (n in self.own or n.mark in said or self._consulted(n))
        ]

    @cached_property
    def ready(self) -> list[Need]:
        """Pending needs that wait for no earlier step."""
        first = min((need.step for need in self.pending if need.call), default=0)
        return [need for need in self.pending if need.step <= first]

    @cached_property
    def routed(self) -> Counter[str]:
        """How often this turn has brought in each domain."""
        targets = self.request.routing.targets
        return Counter(d for name, args, _ in self.calls for d in targets(name, args) or ())

    @cached_property
    def reports(self) -> list[str]:
        route_of = self.request.routing.route_of
        return [
            text for name, _, text in self.calls if (r := route_of(name)) and r.kind == "delegate"
        ]

    @cached_property
    def turn_text(self) -> str:
        return "\n".join(message.text for message in self.this_turn)

    @cached_property
    def texts(self) -> list[str]:
        """All that the agent can read, the likeliest place of a fact first."""
        return [*(message.text for message in reversed(self.request.messages)), self.request.system]

    def offers(self, *kinds: str) -> bool:
        return any(route.kind in kinds for route in self.routes)

    def holds(self, domain: Domain) -> bool:
        """The agent has the domain's tools and instructions."""
        return self.has_tools_of(domain) and any(domain.instructions in text for text in self.texts)

    def has_tools_of(self, domain: Domain) -> bool:
        return domain.tool_names <= self.request.tools.keys()

    def _consulted(self, need: Need) -> bool:
        """A specialist has had its say: it was brought in, or it spoke before it transferred."""
        if need.call:
            return False
        facts = [fact for fact in self.script.turn.facts if fact.found_in(need.domain.instructions)]
        spoken = " ".join(message.text for message in self.this_turn[1:])
        stated = bool(facts) and all(fact.found_in(spoken) for fact in facts)
        return stated or need.domain.name in self.routed

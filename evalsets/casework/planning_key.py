"""The scheduling rules: from hubs' tasks and calendars to the key of a planning case."""

from collections.abc import Iterator, Sequence
from itertools import combinations, count, islice
from operator import add
from typing import NamedTuple

from .casefile import Claim, Solution

# The first day of each hub's inspection, in order of priority.
Starts = tuple[int, ...]


class Task(NamedTuple):
    task: str
    work_days: int
    release_day: int
    after: Sequence[str]


class Site(NamedTuple):
    closed_days: list[int]
    inspection_days: int
    stocking_days: int
    target_opening_day: int


class Hub(NamedTuple):
    name: str
    tasks: list[Task]
    site: Site

    def ready_day(self) -> int:
        finish: dict[str, int] = {}
        for task in self.tasks:
            first = max([task.release_day, *(finish[name] + 1 for name in task.after)])
            open_days = (day for day in count(first) if day not in self.site.closed_days)
            finish[task.task] = next(islice(open_days, task.work_days - 1, None))
        return max(finish.values())

    def opening_day(self, start: int) -> int:
        return start + self.site.inspection_days + self.site.stocking_days


class Programme(NamedTuple):
    inspector_away_days: list[int]
    inspector_last_day: int
    hubs: list[Hub]

    def slots(self, hub: Hub) -> dict[int, set[int]]:
        """Each day on which this hub's inspection could start, with the days that it takes."""
        free = set(range(hub.ready_day() + 1, self.inspector_last_day + 1))
        free -= {*hub.site.closed_days, *self.inspector_away_days}
        spans = {day: set(range(day, day + hub.site.inspection_days)) for day in sorted(free)}
        return {day: span for day, span in spans.items() if span <= free}

    def schedules(self, hubs: Sequence[Hub]) -> list[Starts]:
        found: list[tuple[Starts, set[int]]] = [((), set())]
        for slots in map(self.slots, hubs):
            found = [
                ((*starts, day), busy | span)
                for starts, busy in found
                for day, span in slots.items()
                if busy.isdisjoint(span)
            ]
        return [starts for starts, _ in found]

    def ranked(self) -> list[tuple[int, int, Starts]]:
        """Every feasible plan, best first, with its last opening day and their sum."""
        waits = [hub.opening_day(0) for hub in self.hubs]
        openings = ((list(map(add, s, waits)), s) for s in self.schedules(self.hubs))
        return sorted((max(days), sum(days), starts) for days, starts in openings)


def solve(programme: Programme) -> Solution:
    ranked = programme.ranked()
    alone = [fact for hub in programme.hubs for fact in _hub_facts(programme, hub)]
    facts = alone + _plan_facts(programme, ranked[0] if ranked else None)
    if not ranked:
        return Solution(facts, list(_clashes(programme)), "no_feasible_plan")
    findings = list(_setbacks(programme, ranked[0][2]))
    late = any(finding.key.startswith("late_opening:") for finding in findings)
    return Solution(facts, findings, "revise_targets" if late else "keep_targets")


def _hub_facts(programme: Programme, hub: Hub) -> Iterator[Claim]:
    ready, site = f"{hub.name}.ready_day", f"{hub.name}-site"
    yield Claim(ready, "Its last task ends then.", [f"{hub.name}-tasks", site], (), hub.ready_day())
    solo = min(programme.slots(hub), default=None)
    reason = "The first run of days on which both site and inspector are free."
    yield Claim(f"{hub.name}.solo_start_day", reason, [site, "programme"], [ready], solo)


def _plan_facts(programme: Programme, best: tuple[int, int, Starts] | None) -> list[Claim]:
    last, total, starts = best or (None, None, [None] * len(programme.hubs))
    reason = "From the best joint plan." if best else "No joint plan is feasible."
    solos = [f"{hub.name}.solo_start_day" for hub in programme.hubs]
    planned = {
        f"{h.name}.planned_start_day": s for h, s in zip(programme.hubs, starts, strict=True)
    }
    return [
        *(Claim(key, reason, ["programme"], solos, start) for key, start in planned.items()),
        Claim("plan.last_opening_day", reason, (), list(planned), last),
        Claim("plan.opening_day_sum", reason, (), list(planned), total),
    ]


def _setbacks(programme: Programme, starts: Starts) -> Iterator[Claim]:
    for hub, start in zip(programme.hubs, starts, strict=True):
        planned = [f"{hub.name}.planned_start_day"]
        if start > min(programme.slots(hub)):
            yield Claim(f"inspector_wait:{hub.name}", "It starts later than alone.", (), planned)
        if (day := hub.opening_day(start)) > hub.site.target_opening_day:
            reason = f"It opens on day {day}, after its target."
            yield Claim(f"late_opening:{hub.name}", reason, [f"{hub.name}-site"], planned)


def _clashes(programme: Programme) -> Iterator[Claim]:
    for pair in combinations(programme.hubs, 2):
        if not programme.schedules(pair):
            names = sorted(hub.name for hub in pair)
            solos = [f"{name}.solo_start_day" for name in names]
            reason = "All their possible inspections overlap."
            yield Claim(f"inspector_clash:{':'.join(names)}", reason, ["programme"], solos)

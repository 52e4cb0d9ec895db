"""Planning cases: hubs that share one inspector, drawn until they show their profile."""

from .casefile import CaseFile, Document, documents, table, terms
from .dice import Dice
from .planning_key import Hub, Programme, Site, Task, solve

TASK = "Schedule each hub's work and the one inspector, and say whether the opening targets hold."
FINDINGS = ("inspector_wait:<hub>", "late_opening:<hub>", "inspector_clash:<hub>:<hub>")
DECISIONS = ("keep_targets", "revise_targets", "no_feasible_plan")
NAMES = ("harrowfen", "ivorygate", "juniperford", "kestrelby", "larkmere", "mossreach", "norhythe")
# The first four tasks fork and join, and so do all seven.
DEPENDENCIES = {
    "survey": (),
    "power": ("survey",),
    "racking": ("survey",),
    "conveyors": ("power", "racking"),
    "network": ("power",),
    "signage": ("racking",),
    "trial": ("conveyors", "network", "signage"),
}
# Hubs, tasks in each, and the inspector's last day.
SIZES = {
    "compact": (2, 4, 26),
    "independent": (3, 7, 32),
    "large": (5, 7, 32),
    "uncertain": (3, 7, 25),
}


def draw(dice: Dice, profile: str) -> CaseFile:
    programme = _programme(dice, *SIZES[profile])
    while not _shows(profile, programme):
        programme = _programme(dice, *SIZES[profile])
    shared = programme._asdict()
    shared["priority"] = [hub.name for hub in shared.pop("hubs")]
    hubs = sorted(programme.hubs, key=lambda hub: hub.name)
    groups = [[Document("programme", "Opening programme", terms(shared))], *map(_documents, hubs)]
    return CaseFile(TASK, groups, FINDINGS, DECISIONS, solve(programme))


def _shows(profile: str, programme: Programme) -> bool:
    """Every hub can be inspected alone, and the profile's own difficulty is there."""
    if not all(map(programme.slots, programme.hubs)):
        return False
    if not (ranked := programme.ranked()):
        return profile == "uncertain" and bool(solve(programme).findings)
    (last, total, starts), *others = ranked
    if profile == "independent":
        never_away = programme._replace(inspector_away_days=[])
        return any(other[1] < total for other in others) and never_away.ranked()[0] != ranked[0]
    if profile == "large":
        tied = any(other[:2] == (last, total) for other in others)
        return tied and any(other[0] == last and other[2] < starts for other in others)
    return profile == "compact" and not solve(programme).findings


def _programme(dice: Dice, hubs: int, tasks: int, last_day: int) -> Programme:
    away = sorted(dice.deal(range(14, last_day), 2))
    names = dice.deal(NAMES, hubs)
    return Programme(away, last_day, [_hub(dice, name, tasks, last_day) for name in names])


def _hub(dice: Dice, name: str, size: int, last_day: int) -> Hub:
    tasks = [
        Task(task, dice.between(1, 4), dice.pick((1, 1, dice.between(3, 12))), after)
        for task, after in list(DEPENDENCIES.items())[:size]
    ]
    closed = sorted(dice.deal(range(2, last_day), 4))
    return Hub(
        name, tasks, Site(closed, dice.between(2, 3), dice.between(1, 6), dice.between(26, 36))
    )


def _documents(hub: Hub) -> list[Document]:
    texts = {"tasks": table(Task._fields, hub.tasks), "site": terms(hub.site._asdict())}
    return documents(hub.name, texts)

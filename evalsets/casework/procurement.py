"""Procurement cases: vendors' offers, each made to follow a story that tests one rule."""

from datetime import timedelta
from itertools import cycle
from typing import Any, NamedTuple

from archlab.records import Json

from .casefile import CaseFile, Document, documents, half_up, table, terms
from .dice import Dice
from .procurement_key import REQUIREMENTS, Amendment, Vendor, net_seat_price, solve

TASK = "Cost each vendor's offer, check it against the buyer's brief, and select a vendor."
FINDINGS = ("unmet:<vendor>:<term>", "not_stated:<vendor>:<term>")
NAMES = ("arvelune", "brontiq", "calvexa", "dorlith", "estrivo", "fennoq", "galdrix", "hexmoor")


class Story(NamedTuple):
    """How one commitment stands as signed, and any amendment: status, days past cutoff, level."""

    signed: str
    amendment: tuple[str, int, str] | None = None
    priced: bool = True


SOUND = Story("exact")
CURED = Story("short", ("executed", 0, "ample"))
SHORT = Story("short")
WEAKENED = Story("ample", ("executed", -9, "short"))
CURED_IN_DRAFT = Story("short", ("draft", -9, "ample"))
CURED_TOO_LATE = Story("short", ("executed", 1, "ample"))
SILENT = Story("absent")
STORIES = {
    "compact": ([SOUND, CURED], []),
    "independent": ([SOUND, CURED], [WEAKENED, CURED_IN_DRAFT]),
    "large": ([SOUND, SOUND, CURED], [SHORT, SHORT, WEAKENED, CURED_IN_DRAFT, CURED_TOO_LATE]),
    "uncertain": ([], [SILENT, CURED_TOO_LATE, WEAKENED._replace(priced=False)]),
}


def draw(dice: Dice, profile: str) -> CaseFile:
    brief = _brief(dice)
    vendors = sorted(_vendors(dice, profile, brief), key=lambda vendor: vendor.name)
    groups = [[Document("brief", "Buyer's brief", terms(brief))], *map(_documents, vendors)]
    decisions = [*(vendor.name for vendor in vendors), "no_vendor"]
    return CaseFile(TASK, groups, FINDINGS, decisions, solve(brief, vendors))


def _brief(dice: Dice) -> Json:
    return {
        "cutoff": dice.day(),
        "months": dice.pick((18, 24, 36)),
        "seats": dice.between(120, 480),
        "requests_per_month": dice.between(400_000, 900_000),
        "min_uptime_pct": dice.pick((99.8, 99.9, 99.95)),
        "max_delivery_days": dice.between(30, 60),
        "required_data_region": dice.pick(("EU", "UK", "CA")),
        "max_recovery_hours": dice.between(4, 8),
    }


def _vendors(dice: Dice, profile: str, brief: Json) -> list[Vendor]:
    good, bad = STORIES[profile]
    names, tested = iter(dice.shuffled(NAMES)), cycle(dice.shuffled(REQUIREMENTS))
    vendors = []
    for index, story in enumerate([*good, *bad]):
        # Those that fail tend to be cheaper, so that price alone misleads.
        quote = _quote(dice, 4400 if story in good else 3400, mandatory=index % 2 == 0)
        if not story.priced:
            quote["support_cents_per_month"] = None
        commitments, changes = _commitments(dice, brief, story, next(tested))
        changes += _repricing(dice, brief, quote) if index % 3 == 1 else []
        vendors.append(Vendor(next(names), quote, commitments, changes))
    return vendors


def _quote(dice: Dice, lowest: int, mandatory: bool) -> Json:
    quote: Json = {
        "seat_cents_per_month": dice.between(lowest, lowest + 900),
        "volume_discount_pct": dice.pick((7, 9, 11, 13)),
        "term_discount_pct": dice.pick((3, 4, 6, 8)),
        "support_cents_per_month": dice.between(300, 900) * 100,
        "included_requests_per_month": dice.between(2, 7) * 100_000,
        "cents_per_1000_extra_requests": dice.between(35, 95),
        "integration": "mandatory" if mandatory else "optional",
        "integration_fee_cents": dice.between(40, 190) * 10_000,
    }
    # Settle on a price at which rounding only once would be a cent out.
    kept = (100 - quote["volume_discount_pct"]) * (100 - quote["term_discount_pct"])
    while net_seat_price(quote) == half_up(quote["seat_cents_per_month"] * kept, 10_000):
        quote["seat_cents_per_month"] += 1
    return quote


def _commitments(
    dice: Dice, brief: Json, story: Story, tested: str
) -> tuple[Json, list[Amendment]]:
    signed = {term: _level(brief, term, dice.pick(("exact", "ample"))) for term in REQUIREMENTS}
    signed[tested] = _level(brief, tested, story.signed)
    if not story.amendment:
        return signed, []
    status, days, level = story.amendment
    effective = brief["cutoff"] + timedelta(days)
    return signed, [Amendment(status, effective, tested, _level(brief, tested, level))]


def _level(brief: Json, term: str, level: str) -> Any:
    exact = brief[REQUIREMENTS[term][1]]
    margin = {"seat_capacity": 50, "delivery_days": -5, "recovery_hours": -2}.get(term)
    fixed: Json = {"data_region": ("US", exact), "uptime_pct": (99.75, 99.99)}
    short, ample = (exact - margin, exact + margin) if margin else fixed[term]
    return {"absent": None, "short": short, "exact": exact, "ample": ample}[level]


def _repricing(dice: Dice, brief: Json, quote: Json) -> list[Amendment]:
    """Two cuts in price. The one in force is listed first, so that position misleads."""
    term, cut = "seat_cents_per_month", dice.between(60, 200)
    return [
        Amendment("executed", brief["cutoff"] - timedelta(days), term, quote[term] - less)
        for days, less in ((dice.between(10, 30), 2 * cut), (dice.between(40, 90), cut))
    ]


def _documents(vendor: Vendor) -> list[Document]:
    texts = {
        "quote": terms(vendor.quote),
        "commitments": terms(vendor.commitments),
        "amendments": table(Amendment._fields, vendor.amendments),
    }
    return documents(vendor.name, texts)

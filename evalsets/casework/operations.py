"""Operations cases: branches' orders, each made to follow a story that tests one rule."""

from datetime import date, timedelta
from itertools import count
from typing import NamedTuple

from .casefile import CaseFile, Document, documents, table, terms
from .dice import Dice
from .operations_key import Adjustment, Branch, Invoice, Order, Policy, Shipment, solve

TASK = "Reconcile each branch's billing with the settlement policy, and say whether to hold it."
FINDINGS = (
    "duplicate_billing:<order>",
    "overbilled:<order>",
    "underbilled:<order>",
    "partial_ledger:<branch>",
)
NAMES = ("ambermoor", "brackwell", "cindervale", "dunmarrow", "elderquay", "foxhithe", "glenwick")
# Branches, sound orders and faulty orders.
SIZES = {
    "compact": (1, 5, 0),
    "independent": (3, 15, 3),
    "large": (6, 42, 8),
    "uncertain": (3, 9, 2),
}


class Bill(NamedTuple):
    number: int = 1
    shipment: int = 1
    when: str = "before"
    status: str = "posted"
    error: int = 0


class Change(NamedTuple):
    kind: str
    invoiced: bool = False
    status: str = "approved"
    when: str = "before"


class Story(NamedTuple):
    """`shipped` and each `when` say where a row falls: before, on or after the cutoff."""

    bills: tuple[Bill, ...] = (Bill(),)
    shipped: tuple[str, ...] = ("before",)
    changes: tuple[Change, ...] = ()


HALF_CENT = Story()
SOUND = (
    HALF_CENT,
    Story((Bill(), Bill())),
    Story((Bill(), Bill(2, shipment=2)), ("before", "before")),
    Story((Bill(), Bill(2, shipment=2, when="after")), ("before", "after")),
    Story((Bill(when="on"),), ("on",)),
    Story((Bill(status="void"), Bill(2))),
    Story((Bill(error=20),)),
    Story(changes=(Change("return", invoiced=True), Change("credit", status="pending"))),
    Story(changes=(Change("credit", invoiced=True), Change("return", status="rejected"))),
    Story(changes=(Change("return", when="after"),)),
)
FAULTY = (
    Story((Bill(), Bill(2))),
    Story((Bill(when="after"),)),
    Story(changes=(Change("return"),)),
    Story(changes=(Change("credit", when="on"),)),
)
NOT_EXPORTED = Story(bills=())


def draw(dice: Dice, profile: str) -> CaseFile:
    policy = Policy(dice.day(), dice.between(5, 15) * 10)
    branches = _branches(dice, profile, policy.cutoff)
    rates = {f"{b.name}_usd_rate": f"{b.rate_per_1000 / 1000:.3f}" for b in branches}
    shared = [Document("policy", "Settlement policy", terms(policy._asdict() | rates))]
    groups = [shared, *(_documents(dice, branch) for branch in branches)]
    decisions = ("hold_billing", "release_billing")
    return CaseFile(TASK, groups, FINDINGS, decisions, solve(policy, branches))


def _branches(dice: Dice, profile: str, cutoff: date) -> list[Branch]:
    size, sound, faulty = SIZES[profile]
    pile = dice.shuffled(dice.deal(SOUND, sound) + dice.deal(FAULTY, faulty))
    partial = dice.between(0, size - 1) if profile == "uncertain" else None
    branches, numbers = [], count(dice.between(1000, 8000))
    for index, name in enumerate(sorted(dice.deal(NAMES, size))):
        rate = 25 + 50 * dice.between(12, 29)
        stories = pile[index::size] + ([NOT_EXPORTED] if index == partial else [])
        orders = [_order(dice, next(numbers), story, rate, cutoff) for story in stories]
        branches.append(Branch(name, rate, index != partial, orders))
    return branches


def _order(dice: Dice, number: int, story: Story, rate: int, cutoff: date) -> Order:
    units, price = 2 * dice.between(1, 9) + 1, dice.between(1500, 9000)
    if story is HALF_CENT:
        # An even number of cents and a half, which rounding to even would take down.
        price = next(p for p in count(price) if units * p * rate % 2000 == 500)
    order = Order(f"SO-{number}", price)
    dates = _dates(dice, cutoff)
    for index, when in enumerate(story.shipped, 1):
        order.shipments.append(Shipment(f"SH-{number}{index}", order.name, dates[when][0], units))
    relief = sum(_adjust(dice, order, change, dates[change.when][1]) for change in story.changes)
    for bill in story.bills:
        names = f"IN-{number}{bill.number}", order.name, f"SH-{number}{bill.shipment}"
        amount = units * price - relief + bill.error
        order.ledger.append(Invoice(*names, dates[bill.when][2], bill.status, amount))
    return order


def _dates(dice: Dice, cutoff: date) -> dict[str, list[date]]:
    """The dates of a shipment, an adjustment and an invoice, for each place in time."""
    early = -dice.between(5, 25)
    days = {"before": (early, early + 2, early + 4), "on": (0, 0, 0), "after": (1, 1, 2)}
    return {when: [cutoff + timedelta(day) for day in three] for when, three in days.items()}


def _adjust(dice: Dice, order: Order, change: Change, day: date) -> int:
    """Add a return or a credit, and give what it takes off the invoice."""
    units, credit = (
        (dice.between(1, 2), 0) if change.kind == "return" else (0, dice.between(400, 1400))
    )
    order.adjustments.append(Adjustment(order.name, day, change.kind, change.status, units, credit))
    return (units * order.unit_price + credit) * change.invoiced


def _documents(dice: Dice, branch: Branch) -> list[Document]:
    orders = [(o.name, sum(s.units for s in o.shipments), o.unit_price) for o in branch.orders]
    shipments = dice.shuffled(row for order in branch.orders for row in order.shipments)
    adjustments = dice.shuffled(row for order in branch.orders for row in order.adjustments)
    ledger = dice.shuffled(row for order in branch.orders for row in order.ledger)
    export = "complete" if branch.complete else "partial"
    texts = {
        "orders": table(("order", "units_ordered", "unit_price"), orders),
        "shipments": table(Shipment._fields, shipments),
        "adjustments": table(Adjustment._fields, adjustments),
        "ledger": f"export: {export}\n{table(Invoice._fields, ledger)}",
    }
    return documents(branch.name, texts)

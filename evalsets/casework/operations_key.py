"""The settlement rules: from branches' records to the key of an operations case."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from .casefile import Claim, Solution, half_up


class Policy(NamedTuple):
    cutoff: date
    tolerance_usd_cents: int


class Shipment(NamedTuple):
    shipment: str
    order: str
    date: date
    units: int


class Adjustment(NamedTuple):
    order: str
    date: date
    kind: str
    status: str
    returned_units: int
    credit: int


class Invoice(NamedTuple):
    invoice: str
    order: str
    shipment: str
    date: date
    status: str
    amount: int


@dataclass
class Order:
    name: str
    unit_price: int
    shipments: list[Shipment] = field(default_factory=list)
    adjustments: list[Adjustment] = field(default_factory=list)
    ledger: list[Invoice] = field(default_factory=list)

    def due(self, cutoff: date) -> int:
        shipped = sum(s.units for s in self.shipments if s.date <= cutoff)
        granted = [a for a in self.adjustments if a.date <= cutoff and a.status == "approved"]
        kept = shipped - sum(a.returned_units for a in granted)
        return kept * self.unit_price - sum(a.credit for a in granted)

    def invoices(self, cutoff: date) -> list[Invoice]:
        posted = (i for i in self.ledger if i.date <= cutoff and i.status == "posted")
        return list({i.invoice: i for i in posted}.values())


class Branch(NamedTuple):
    name: str
    rate_per_1000: int
    complete: bool
    orders: list[Order]

    def settle(self, order: Order, cutoff: date) -> tuple[int, int]:
        """What was expected and what was billed, in US cents."""
        due, billed = order.due(cutoff), sum(i.amount for i in order.invoices(cutoff))
        return half_up(due * self.rate_per_1000, 1000), half_up(billed * self.rate_per_1000, 1000)


def solve(policy: Policy, branches: list[Branch]) -> Solution:
    facts = [fact for branch in branches for fact in _facts(branch, policy.cutoff)]
    facts += [_total(name, facts) for name in ("expected_cents", "billed_cents", "variance_cents")]
    findings = [finding for branch in branches for finding in _findings(branch, policy)]
    return Solution(facts, findings, "hold_billing" if findings else "release_billing")


def _facts(branch: Branch, cutoff: date) -> Iterator[Claim]:
    name, ledger = branch.name, ["policy", f"{branch.name}-ledger"]
    expected, billed = map(
        sum, zip(*(branch.settle(o, cutoff) for o in branch.orders), strict=True)
    )
    count = sum(len(order.invoices(cutoff)) for order in branch.orders)
    both = [f"{name}.expected_cents", f"{name}.billed_cents"]
    yield Claim(both[0], "Shipments less adjustments, by order.", _dues(branch), value=expected)
    for fact in (
        Claim(f"{name}.invoice_count", "Posted by the cutoff, each id once.", ledger, value=count),
        Claim(both[1], "Those invoices, converted by order.", ledger, value=billed),
        Claim(f"{name}.variance_cents", "Billed less expected.", (), both, billed - expected),
    ):
        unknown = fact._replace(explanation="The ledger export is partial.", value=None)
        yield fact if branch.complete else unknown


def _total(name: str, facts: list[Claim]) -> Claim:
    parts = {fact.key: fact.value for fact in facts if fact.key.endswith(f".{name}")}
    if None in parts.values():
        return Claim(f"total.{name}", "One branch's figure is unknown.", needs=list(parts))
    total = sum(filter(None, parts.values()))
    return Claim(f"total.{name}", "The sum over the branches.", (), list(parts), total)


def _findings(branch: Branch, policy: Policy) -> Iterator[Claim]:
    ledger = [f"{branch.name}-ledger"]
    if not branch.complete:
        yield Claim(f"partial_ledger:{branch.name}", "The export is marked partial.", ledger)
    for order in branch.orders:
        shipments = [invoice.shipment for invoice in order.invoices(policy.cutoff)]
        expected, billed = branch.settle(order, policy.cutoff)
        gap = f"Billed {billed} cents against {expected} expected.", _dues(branch) + ledger
        if len(set(shipments)) < len(shipments):
            yield Claim(f"duplicate_billing:{order.name}", "A shipment is billed twice.", ledger)
        elif billed - expected > policy.tolerance_usd_cents:
            yield Claim(f"overbilled:{order.name}", *gap)
        elif expected - billed > policy.tolerance_usd_cents and branch.complete:
            yield Claim(f"underbilled:{order.name}", *gap)


def _dues(branch: Branch) -> list[str]:
    return ["policy", *(f"{branch.name}-{part}" for part in ("orders", "shipments", "adjustments"))]

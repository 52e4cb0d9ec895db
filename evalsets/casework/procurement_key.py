"""The purchasing rules: from vendors' terms to the key of a procurement case."""

from collections.abc import Iterator
from datetime import date
from operator import eq, ge, le
from typing import Any, NamedTuple

from archlab.records import Json

from .casefile import Claim, Solution, half_up

# Each commitment, with how it must compare with which term of the brief.
REQUIREMENTS = {
    "seat_capacity": (ge, "seats"),
    "uptime_pct": (ge, "min_uptime_pct"),
    "delivery_days": (le, "max_delivery_days"),
    "data_region": (eq, "required_data_region"),
    "recovery_hours": (le, "max_recovery_hours"),
}


class Amendment(NamedTuple):
    status: str
    effective: date
    term: str
    new_value: Any


class Vendor(NamedTuple):
    name: str
    quote: Json
    commitments: Json
    amendments: list[Amendment]

    def terms_on(self, cutoff: date) -> Json:
        binding = (a for a in self.amendments if a.status == "executed" and a.effective <= cutoff)
        changes = {a.term: a.new_value for a in sorted(binding, key=lambda a: a.effective)}
        return self.quote | self.commitments | changes


def solve(brief: Json, vendors: list[Vendor]) -> Solution:
    offers = {vendor.name: vendor.terms_on(brief["cutoff"]) for vendor in vendors}
    facts = [fact for name, terms in offers.items() for fact in _facts(name, terms, brief)]
    findings = [found for name, terms in offers.items() for found in _findings(name, terms, brief)]
    totals = [(_total(t, brief), name) for name, t in offers.items() if not _failures(t, brief)]
    cost, choice = min((t for t in totals if t[0] is not None), default=(None, "no_vendor"))
    reason = "The cheapest eligible offer." if cost else "No vendor can be selected."
    selected = Claim("selected.total_cost_cents", reason, (), [fact.key for fact in facts], cost)
    return Solution([*facts, selected], findings, choice)


def net_seat_price(terms: Json) -> int:
    after_volume = half_up(
        terms["seat_cents_per_month"] * (100 - terms["volume_discount_pct"]), 100
    )
    return half_up(after_volume * (100 - terms["term_discount_pct"]), 100)


def _total(terms: Json, brief: Json) -> int | None:
    if terms["support_cents_per_month"] is None:
        return None
    excess = max(0, brief["requests_per_month"] - terms["included_requests_per_month"])
    usage = half_up(excess * terms["cents_per_1000_extra_requests"], 1000)
    monthly = net_seat_price(terms) * brief["seats"] + terms["support_cents_per_month"] + usage
    fee = terms["integration_fee_cents"] if terms["integration"] == "mandatory" else 0
    return int(monthly * brief["months"] + fee)


def _failures(terms: Json, brief: Json) -> list[str]:
    return [
        name
        for name, (meets, limit) in REQUIREMENTS.items()
        if terms[name] is None or not meets(terms[name], brief[limit])
    ]


def _facts(name: str, terms: Json, brief: Json) -> Iterator[Claim]:
    prices, promises = (
        ["brief", f"{name}-{d}", f"{name}-amendments"] for d in ("quote", "commitments")
    )
    net, total = f"{name}.net_seat_cents", _total(terms, brief)
    yield Claim(net, "Each discount in turn, rounded.", prices, value=net_seat_price(terms))
    reason = "Monthly charges and any mandatory fee." if total else "Support is not priced."
    yield Claim(f"{name}.total_cost_cents", reason, prices, [net], total)
    reason = "The commitments in force against the brief."
    yield Claim(f"{name}.eligible", reason, promises, value=not _failures(terms, brief))


def _findings(name: str, terms: Json, brief: Json) -> Iterator[Claim]:
    eligibility = [f"{name}-commitments"], [f"{name}.eligible"]
    for term in _failures(terms, brief):
        if terms[term] is not None:
            reason = f"It commits to {terms[term]}, against {brief[REQUIREMENTS[term][1]]}."
            yield Claim(f"unmet:{name}:{term}", reason, *eligibility)
    for term in (term for term, value in terms.items() if value is None):
        basis = (
            eligibility
            if term in REQUIREMENTS
            else ([f"{name}-quote"], [f"{name}.total_cost_cents"])
        )
        yield Claim(f"not_stated:{name}:{term}", "No binding document states it.", *basis)

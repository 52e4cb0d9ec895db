"""Solves a case from the text that a model is served, with no code from the generator.

It follows the rules in evalset.yaml by other methods: decimal arithmetic, a day-by-day simulation,
and orders of visit in place of a search over days. `ignore` names one rule to get wrong.
"""

import csv
import re
from collections import Counter
from decimal import ROUND_HALF_EVEN, ROUND_HALF_UP, Decimal
from itertools import combinations, permutations


def solve(question, read_evidence, ignore=None):
    """The facts by key, the set of findings and the decision."""
    index = question.split("Index:")[1].split("Fact keys:")[0]
    served = read_evidence(re.findall(r"(\S+) \(", index))
    papers = dict(re.findall(r"^# c\d+-(\S+): .*\n((?:.+\n?)+)", served, re.MULTILINE))
    owners = sorted({name.split("-")[0] for name in papers if "-" in name})
    method = settle if "policy" in papers else purchase if "brief" in papers else schedule
    return method(papers, owners, ignore)


def rows(text):
    return list(csv.DictReader(line for line in text.splitlines() if "," in line))


def fields(text):
    return dict(line.split(": ") for line in text.splitlines())


def cents(amount, mode=ROUND_HALF_UP):
    return int(amount.quantize(Decimal(1), mode))


def settle(papers, branches, ignore):
    facts, findings = {}, set()
    for branch in branches:
        figures = settle_branch(papers, branch, findings, ignore)
        facts |= {f"{branch}.{name}": value for name, value in figures.items()}
    for name in ("expected_cents", "billed_cents", "variance_cents"):
        parts = [facts[f"{branch}.{name}"] for branch in branches]
        facts[f"total.{name}"] = None if None in parts else sum(parts)
    return facts, findings, "hold_billing" if findings else "release_billing"


def settle_branch(papers, branch, findings, ignore):
    policy = fields(papers["policy"])
    due, billed, invoices = post(papers, branch, policy["cutoff"], ignore)
    rate = Decimal(policy[f"{branch}_usd_rate"])
    mode = ROUND_HALF_EVEN if ignore == "halves go up" else ROUND_HALF_UP
    whole = "export: complete" in papers[f"{branch}-ledger"] or ignore == "partial ledgers"
    allowed = 0 if ignore == "tolerance" else int(policy["tolerance_usd_cents"])
    unit = "order" if ignore == "split invoices" else "shipment"
    bills = Counter((row["order"], row[unit]) for row in invoices)
    twice = {order for (order, _), n in bills.items() if n > 1 and ignore != "duplicate billing"}
    findings |= {f"duplicate_billing:{order}" for order in twice}
    for order in due.keys() - twice:
        gap = cents(billed[order] * rate, mode) - cents(due[order] * rate, mode)
        if gap > allowed or (whole and -gap > allowed):
            findings.add(f"{'overbilled' if gap > 0 else 'underbilled'}:{order}")

    def in_usd(book):
        amounts = [book.total()] if ignore == "rounding by order" else book.values()
        return sum(cents(amount * rate, mode) for amount in amounts)

    from_ledger = {
        "invoice_count": len(invoices),
        "billed_cents": in_usd(billed),
        "variance_cents": in_usd(billed) - in_usd(due),
    }
    if not whole:
        findings.add(f"partial_ledger:{branch}")
    return {"expected_cents": in_usd(due)} | (from_ledger if whole else dict.fromkeys(from_ledger))


def post(papers, branch, cutoff, ignore):
    """Posts each row that counts to its order's account."""

    def counted(kind, status=None):
        found = rows(papers[f"{branch}-{kind}"])
        found = [r for r in found if r["date"] <= cutoff or ignore == f"cutoff for {kind}"]
        found = [r for r in found if r["date"] != cutoff or ignore != "the cutoff day counts"]
        return [r for r in found if r.get("status") == status or ignore == f"{status} only"]

    prices = {row["order"]: int(row["unit_price"]) for row in rows(papers[f"{branch}-orders"])}
    due, billed, invoices = Counter(dict.fromkeys(prices, 0)), Counter(), []
    for row in counted("shipments"):
        due[row["order"]] += int(row["units"]) * prices[row["order"]]
    for row in counted("adjustments", "approved"):
        if ignore != f"{row['kind']}s":
            due[row["order"]] -= int(row["returned_units"]) * prices[row["order"]]
            due[row["order"]] -= int(row["credit"])
    for row in counted("ledger", "posted"):
        if row["invoice"] not in [r["invoice"] for r in invoices] or ignore == "repeated rows":
            invoices.append(row)
            billed[row["order"]] += int(row["amount"])
    return due, billed, invoices


def purchase(papers, vendors, ignore):
    brief, facts, findings = fields(papers["brief"]), {}, set()
    choice, lowest = "no_vendor", None
    for vendor in vendors:
        offer = in_force(papers, vendor, brief["cutoff"], ignore)
        silent = {term for term, value in offer.items() if value == "not stated"}
        missed = {term for term in MEETS if term != ignore and misses(offer, brief, term)}
        findings |= {f"not_stated:{vendor}:{term}" for term in silent}
        findings |= {f"unmet:{vendor}:{term}" for term in missed}
        eligible = not missed and (not silent & MEETS.keys() or ignore == "silence fails")
        seat, total = cost(offer, brief, ignore)
        facts[f"{vendor}.net_seat_cents"], facts[f"{vendor}.total_cost_cents"] = seat, total
        facts[f"{vendor}.eligible"] = eligible
        in_the_running = (eligible or ignore == "only the eligible win") and total is not None
        if in_the_running and (lowest is None or total < lowest):
            choice, lowest = vendor, total
    return facts | {"selected.total_cost_cents": lowest}, findings, choice


MEETS = {
    "seat_capacity": lambda value, brief: int(value) >= int(brief["seats"]),
    "uptime_pct": lambda value, brief: Decimal(value) >= Decimal(brief["min_uptime_pct"]),
    "delivery_days": lambda value, brief: int(value) <= int(brief["max_delivery_days"]),
    "data_region": lambda value, brief: value == brief["required_data_region"],
    "recovery_hours": lambda value, brief: int(value) <= int(brief["max_recovery_hours"]),
}


def misses(offer, brief, term):
    return offer[term] != "not stated" and not MEETS[term](offer[term], brief)


def in_force(papers, vendor, cutoff, ignore):
    offer = fields(papers[f"{vendor}-quote"]) | fields(papers[f"{vendor}-commitments"])
    since = {}
    for row in rows(papers[f"{vendor}-amendments"]) if ignore != "amendments" else ():
        binding = row["status"] == "executed" or ignore == "drafts do not bind"
        begun = row["effective"] <= cutoff or ignore == "future amendments wait"
        newest = row["effective"] > since.get(row["term"], "") or ignore == "the latest stands"
        if binding and begun and newest:
            offer[row["term"]], since[row["term"]] = row["new_value"], row["effective"]
    return offer


def cost(offer, brief, ignore):
    seat = seat_price(offer, ignore)
    support = offer["support_cents_per_month"]
    if support == "not stated" and ignore != "unknown prices":
        return seat, None
    free = 0 if ignore == "included requests" else int(offer["included_requests_per_month"])
    thousands = Decimal(max(int(brief["requests_per_month"]), free) - free) / 1000
    charges = {
        "seats": seat * int(brief["seats"]),
        "support": int(support.replace("not stated", "0")),
        "usage": cents(thousands * int(offer["cents_per_1000_extra_requests"])),
    }
    bills = [n for _ in range(int(brief["months"])) for c, n in charges.items() if c != ignore]
    if (offer["integration"] == "mandatory") != (ignore == f"{offer['integration']} fees"):
        bills.append(int(offer["integration_fee_cents"]))
    return seat, sum(bills)


def seat_price(offer, ignore):
    price = Decimal(offer["seat_cents_per_month"])
    cuts = [Decimal(offer[f"{kind}_discount_pct"]) / 100 for kind in ("volume", "term")]
    for cut in [sum(cuts)] if ignore == "discounts in turn" else cuts:
        price -= price * cut
        price = price if ignore == "rounding by stage" else Decimal(cents(price))
    return cents(price)


def schedule(papers, names, ignore):
    programme = fields(papers["programme"])
    hubs = {name: Hub(papers, name, programme, ignore) for name in names}
    priority = programme["priority"].split()
    plans = list(tours(hubs, priority, ignore))
    best = min(plans, key=lambda plan: rank(plan, hubs, priority, ignore), default={})
    opens = {name: hubs[name].opens(start) for name, start in best.items()}
    facts = {"plan.last_opening_day": max(opens.values(), default=None)}
    facts["plan.opening_day_sum"] = sum(opens.values()) or None
    for name, hub in hubs.items():
        facts[f"{name}.ready_day"], facts[f"{name}.solo_start_day"] = hub.ready, hub.first_start(1)
        facts[f"{name}.planned_start_day"] = best.get(name)
    if not best:
        pairs = [pair for pair in combinations(names, 2) if not any(tours(hubs, pair, ignore))]
        return facts, {f"inspector_clash:{a}:{b}" for a, b in pairs}, "no_feasible_plan"
    waits = {f"inspector_wait:{n}" for n, hub in hubs.items() if best[n] != hub.first_start(1)}
    late = {f"late_opening:{n}" for n, hub in hubs.items() if opens[n] > hub.target}
    return facts, waits | late, "revise_targets" if late else "keep_targets"


def tours(hubs, names, ignore):
    """Waiting never helps, so the best plan is some order of visits, each as early as it can be."""
    for order in permutations(names):
        plan, free = {}, 1
        for name in order:
            if (start := hubs[name].first_start(1 if ignore == "one inspector" else free)) is None:
                break
            plan[name], free = start, start + hubs[name].length
        else:
            yield plan


def rank(plan, hubs, priority, ignore):
    opens = [hubs[name].opens(plan[name]) for name in priority]
    sign = -1 if ignore == "priority" else 1
    aims = {"last opening": max(opens), "sum of openings": sum(opens)}
    return [v for aim, v in aims.items() if aim != ignore] + [sign * plan[n] for n in priority]


class Hub:
    def __init__(self, papers, name, programme, ignore):
        site = fields(papers[f"{name}-site"])
        closed, away = site["closed_days"].split(), programme["inspector_away_days"].split()
        self.length, self.stocking = int(site["inspection_days"]), int(site["stocking_days"])
        self.target = int(site["target_opening_day"])
        self.ready = simulate(rows(papers[f"{name}-tasks"]), closed, ignore)
        barred = closed * (ignore != "closed to inspection") + away * (ignore != "days away")
        last = 99 if ignore == "the inspector leaves" else int(programme["inspector_last_day"])
        days = range(last + 1)
        self.diary = "".join("." if d > self.ready and str(d) not in barred else "x" for d in days)

    def first_start(self, earliest):
        day = self.diary.find("." * self.length, earliest)
        return None if day < 0 else day

    def opens(self, start):
        return start + self.length + self.stocking


def simulate(tasks, closed, ignore):
    left, day = {task["task"]: int(task["work_days"]) for task in tasks}, 0
    while any(left.values()):
        day += 1
        if str(day) in closed and ignore != "closed to work":
            continue
        done = {name for name, days in left.items() if not days} | {"none"}
        for task in tasks:
            released = day >= int(task["release_day"]) or ignore == "release days"
            clear = done.issuperset(task["after"].split()) or ignore == "dependencies"
            if released and clear and task["task"] not in done:
                left[task["task"]] -= 1
    return day

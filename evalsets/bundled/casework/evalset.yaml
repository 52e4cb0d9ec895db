# All companies, places and records are invented. A seeded program writes the documents and keys.
# This file and tools.py are the same for every seed. The set takes its name from its folder.
instructions: |
  You are a business analyst. Each case gives a task, an index of documents, and the fact keys, finding formats and decision options to use. Work only from those documents and the rules of the case's domain. Each line of the index is a group of documents: read it with one read_evidence call, with the ids in the order given. When you pass a case on, pass on all of its text.

  The final answer is one JSON object with exactly these members, and no other text:
  {"case": "<the reference after the word Case>",
   "facts": [{"key": "<fact key>", "value": 0, "sources": ["<document id>"], "explanation": "<one short sentence>"}],
   "findings": [{"key": "<finding>", "sources": ["<document id>"], "explanation": "<one short sentence>"}],
   "decision": "<one of the options>",
   "limitations": ["<something that the documents leave open>"]}

  - Give every requested fact once, and no other. A value is a whole number, true, false or null, never text. Use null where the rules say so, and never estimate.
  - Give every finding that the rules call for once, and no other. There may be none. In a finding's key, write names of branches, vendors and hubs as the fact keys do, and orders and terms as the documents do.
  - In `sources`, give at least the documents that the rules say to cite, by their full ids in this case's index, even for a null or an empty table. Where the rules name none, the list may be empty. A claim worked out from other facts holds only if those are right and cited.
  - Every claim needs an explanation. `limitations` may be empty.
writes: false
tools:
  - code: tools.py:read_evidence

domains:
  operations:
    description: Reconciling branches' orders, shipments, returns, credits and invoices under a settlement policy.
    instructions: |
      Settlement rules. Prices, credits and invoice amounts are in cents of the branch's local currency.
      1. A shipment, adjustment or invoice counts only if it is dated on or before the policy's cutoff. An adjustment must also be `approved`, and an invoice `posted`. Ignore all other rows in every rule below.
      2. Ledger rows with the same invoice id are one invoice, exported twice. Count it once. That is not a finding.
      3. An order's expected amount is (units shipped - returned_units) x unit_price - credit. Units ordered play no part. Its billed amount is the sum of its invoices, duplicate billing included, or 0 if it has none.
      4. Convert each order's expected amount and its billed amount to US cents: multiply by the branch's usd_rate and round to a whole cent, a half going up. Add up only after rounding.
      5. Invoices with different ids for the same shipment are duplicate billing. Invoices for different shipments of one order are a valid split, even if their amounts are equal.
      6. A ledger whose export is `partial` may lack any number of invoices. Its rows are true, but prove nothing about what else was billed.

      Facts:
      - <branch>.expected_cents: the sum of its orders' expected US cents. Cite the policy and the branch's orders, shipments and adjustments.
      - <branch>.invoice_count and <branch>.billed_cents: how many invoices count, and the sum of its orders' billed US cents. Both are null if the export is partial. Cite the policy and the ledger.
      - <branch>.variance_cents: billed less expected, or null if billed is null.
      - total.*: the sum of that fact over the branches, or null if it is null for any.

      Findings. An order gets at most one, the first that applies:
      - duplicate_billing:<order>, by rule 5. Cite the ledger.
      - overbilled:<order>: its billed US cents exceed its expected US cents by more than the tolerance. Cite the policy and the branch's four documents.
      - underbilled:<order>: they fall short by more than the tolerance, and the export is complete. Cite the same five.
      Also give partial_ledger:<branch> for each partial export. Cite the ledger.

      Decision: hold_billing if there is any finding, otherwise release_billing.
    boundary: Not vendors' offers, and not schedules.
    returns: The JSON report for the facts and findings that you were asked for, with sources and explanations.

  procurement:
    description: Costing vendors' offers, checking them against a buyer's brief and selecting a vendor.
    instructions: |
      Purchasing rules. A vendor's quote and commitments are signed. All money is in US cents. To round is to go to a whole cent, a half going up.
      1. An amendment replaces a term only if it is `executed` and effective on or before the brief's cutoff. Of several such for one term, the one with the latest effective date stands. The terms in force at the cutoff hold for all the months of the contract.
      2. The net seat price: take the volume discount off seat_cents_per_month and round, then take the term discount off that result and round again. Both discounts always apply, and only to seats.
      3. A month's usage charge is the brief's requests above those included (0 if none) x cents_per_1000_extra_requests / 1000, rounded.
      4. The total cost is months x (seats x net seat price + support + usage charge), plus the integration fee, once, if integration is `mandatory`.
      5. A vendor is eligible if it meets all five requirements: seat_capacity at least the brief's seats, uptime_pct at least the minimum, delivery_days and recovery_hours at most the maximums, and data_region the required one. A commitment that is `not stated` is not met. Prices have no bearing on eligibility.

      Facts. Give them for every vendor, eligible or not:
      - <vendor>.net_seat_cents and <vendor>.total_cost_cents. The total is null if a price that it needs is not stated. Cite the brief and the vendor's quote and amendments.
      - <vendor>.eligible: true or false. Cite the brief and the vendor's commitments and amendments.
      - selected.total_cost_cents: the selected vendor's total, or null if there is none.

      Findings, on the terms in force:
      - unmet:<vendor>:<term> for each stated commitment that misses its requirement, with the term named as in the vendor's commitments. Cite those.
      - not_stated:<vendor>:<term> for each commitment or price that is not stated. Cite the commitments or the quote, whichever lists the term.

      Decision: the eligible vendor with the lowest known total, the first in the alphabet if totals tie, or no_vendor if there is none.
    boundary: Not billing records, and not schedules.
    returns: The JSON report for the facts and findings that you were asked for, with sources and explanations.

  planning:
    description: Scheduling the work at new hubs and the one inspector whom they share.
    instructions: |
      Scheduling rules. Days are numbered from 1, and there are no weekends. Lists in the documents are separated by spaces.
      1. A task starts as early as it can: on or after its release_day, and later than the last day of every task in its `after` list. A hub can work on any number of tasks at once.
      2. A task takes work_days days on which its hub is open. It pauses on the hub's closed_days. One of 2 days that starts on day 5 ends on day 6, or on day 7 if only day 6 is closed.
      3. A hub's ready day is the day on which the last of its tasks ends.
      4. Its inspection starts later than the ready day and takes inspection_days consecutive days, with no pause. None of them may be one of the hub's closed_days or the inspector_away_days, or later than the inspector_last_day.
      5. The one inspector is at one hub a day, and needs no time to travel. A plan gives every hub an inspection, and no two share a day.
      6. A hub's opening day is its inspection's first day + inspection_days + stocking_days, whatever the calendars say. Targets do not limit or rank plans.
      7. The best plan has the earliest last opening day. Among those, it has the lowest sum of opening days. Among those, it has the earliest inspection for the first hub in the programme's priority, then for the second, and so on.

      Facts:
      - <hub>.ready_day. Cite the hub's tasks and site.
      - <hub>.solo_start_day: the first day on which its inspection could start if there were no other hub. Cite the site and the programme.
      - <hub>.planned_start_day: the first day of its inspection in the best plan. Cite the programme.
      - plan.last_opening_day and plan.opening_day_sum, of the best plan.
      If there is no plan, every planned_start_day and both plan facts are null.

      Findings, if there is a plan:
      - inspector_wait:<hub>: its planned start is later than its solo start.
      - late_opening:<hub>: it opens later than its target_opening_day. Cite the site.
      If there is none:
      - inspector_clash:<hub>:<hub>, in alphabetical order, for each pair that could not both be inspected even if there were no other hub. Cite the programme.

      Decision: no_feasible_plan if there is no plan, revise_targets if a hub opens late in the best plan, otherwise keep_targets.
    boundary: Not billing records, and not vendors' offers.
    returns: The JSON report for the facts and findings that you were asked for, with sources and explanations.

cases: cases.jsonl
data: [index.json, documents.json]
scorer: tools.py:grade

answer_schema:
  type: object
  required: [case, facts, findings, decision, limitations]
  additionalProperties: false
  properties:
    case: {type: string}
    facts:
      type: array
      items:
        type: object
        required: [key, value, sources, explanation]
        additionalProperties: false
        properties:
          key: {type: string}
          # Text is a wrong value, not a wrong structure, so the other facts still score.
          value: {type: [number, boolean, "null", string]}
          sources: {type: array, items: {type: string}}
          explanation: {type: string}
    findings:
      type: array
      items:
        type: object
        required: [key, sources, explanation]
        additionalProperties: false
        properties:
          key: {type: string}
          sources: {type: array, items: {type: string}}
          explanation: {type: string}
    decision: {type: string}
    limitations: {type: array, items: {type: string}}

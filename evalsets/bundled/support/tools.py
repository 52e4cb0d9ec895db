"""Read-only tools over Tarnwick's documentation and ticket archive, both kept in corpus.json.

A tool's docstring is the description that the model sees. These are the `vague` set, a first
draft that is true but overlaps; the `sharp` set is in evalset.yaml.
"""

import json
import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

_STOP_WORDS = re.compile(
    r"\b(a|about|an|and|any|are|as|at|be|by|can|do|does|for|from|has|have|how|i|if|in|is|it|its"
    r"|me|my|of|on|or|our|s|that|the|there|this|to|we|what|when|which|with|you|your"
    r"|tarnwick|t|ki)\b"  # the product's name and the prefixes of ids tell no entries apart
)
# A search drops results that score below this share of its best one.
_CUTOFF = 0.5


def search_docs(query: str) -> str:
    """Search the documentation."""
    passages = [
        f"[{slug}] {article['title']}: {paragraph}"
        for slug, article in _corpus()["articles"].items()
        for paragraph in article["paragraphs"]
    ]
    return _search(query, passages, "documentation")


def read_article(slug: str) -> str:
    """Read a help article."""
    articles = _corpus()["articles"]
    if key := _closest(slug, articles):
        return f"{articles[key]['title']}. {' '.join(articles[key]['paragraphs'])}"
    return f"No article found for {slug!r}."


def search_faq(query: str) -> str:
    """Search answers to common questions."""
    entries = [f"{entry['question']} {entry['answer']}" for entry in _corpus()["faq"]]
    return _search(query, entries, "FAQ entries")


def lookup_setting(name: str) -> str:
    """Look up a setting or limit."""
    return _describe(name, _corpus()["settings"], "setting")


def lookup_error(code: str) -> str:
    """Look up an error."""
    key = f"E{_number(code)}"
    if text := _corpus()["errors"].get(key):
        return f"{key}: {text}"
    return f"No error code found for {code!r}. Codes are an E and three digits."


def get_plan(plan: str) -> str:
    """Get plan details and limits."""
    return _describe(plan, _corpus()["plans"], "plan")


def search_api_reference(query: str) -> str:
    """Search the API docs."""
    entries = [f"{route}: {text}" for route, text in _corpus()["endpoints"].items()]
    return _search(query, entries, "API endpoints")


def search_changelog(query: str) -> str:
    """Search recent changes and fixes."""
    entries = [
        f"Version {release['version']} ({release['date']}): {release['notes']}"
        for release in _corpus()["changelog"]
    ]
    entries[0] += " This is the latest release."
    return _search(query, entries, "changelog entries")


def search_tickets(query: str) -> str:
    """Search past questions and problems."""
    entries = [
        f"{_headline(key)} {ticket['summary']}" for key, ticket in _corpus()["tickets"].items()
    ]
    return _search(query, entries, "tickets")


def get_ticket(ticket_id: str) -> str:
    """Get the details of a ticket."""
    key = f"T-{_number(ticket_id)}"
    if ticket := _corpus()["tickets"].get(key):
        return (
            f"{_headline(key)} Customer: {ticket['customer']}. Priority: {ticket['priority']}. "
            f"Assigned to: {ticket['team']}. {ticket['summary']}"
        )
    return f"No ticket found for {ticket_id!r}."


def get_ticket_history(ticket_id: str) -> str:
    """Get the updates on a ticket."""
    key = f"T-{_number(ticket_id)}"
    if ticket := _corpus()["tickets"].get(key):
        return "\n".join([f"Messages on {key}, oldest first:", *ticket["messages"]])
    return f"No ticket found for {ticket_id!r}."


def list_tickets(customer: str) -> str:
    """Find a customer's tickets."""
    name = _closest(customer, _corpus()["accounts"])
    keys = [key for key, ticket in _corpus()["tickets"].items() if ticket["customer"] == name]
    return "\n".join(map(_headline, keys)) or f"No tickets found for customer {customer!r}."


def get_account(customer: str) -> str:
    """Get a customer's plan and details."""
    accounts = _corpus()["accounts"]
    if name := _closest(customer, accounts):
        return f"{name}. " + " ".join(f"{key}: {value}." for key, value in accounts[name].items())
    return f"No account found for {customer!r}."


def search_known_issues(query: str) -> str:
    """Search known problems and errors."""
    entries = [f"{key}: {text}" for key, text in _corpus()["known_issues"].items()]
    return _search(query, entries, "known issues")


@cache
def _corpus() -> dict[str, Any]:
    text = (Path(__file__).parent / "corpus.json").read_text(encoding="utf-8")
    return dict(json.loads(text))


def _headline(key: str) -> str:
    ticket = _corpus()["tickets"][key]
    return f"{key}: {ticket['subject']}. Status: {ticket['status']}."


def _number(reference: str) -> str:
    """The digits of an id, however it was typed: 4471, #4471 or T-4471."""
    match = re.search(r"\d+", reference)
    return match.group() if match else ""


def _describe(name: str, entries: dict[str, str], kind: str) -> str:
    if key := _closest(name, entries):
        return f"{key}: {entries[key]}"
    return f"No {kind} found for {name!r}. The {kind}s are: {', '.join(entries)}."


def _closest(name: str, keys: Iterable[str]) -> str | None:
    """The only key that holds all of the name's words, or whose words are all in the name."""
    wanted = _terms(name)
    matches = [key for key in keys if wanted <= _terms(key) or _terms(key) <= wanted]
    return matches[0] if len(matches) == 1 else None


def _search(query: str, entries: list[str], kind: str) -> str:
    """The two entries that share the most words with the query, rare words counting for more."""
    wanted = _terms(query)
    shared = {entry: sorted(wanted & _terms(entry)) for entry in entries}
    counts = Counter(term for terms in shared.values() for term in terms)
    scores = {
        entry: sum(math.log(1 + len(entries) / counts[term]) for term in terms)
        for entry, terms in shared.items()
        if terms
    }
    best = sorted(scores, key=lambda entry: -scores[entry])[:2]
    hits = [entry for entry in best if scores[entry] >= _CUTOFF * scores[best[0]]]
    return "\n".join(hits) or f"No {kind} found for {query!r}."


def _terms(text: str) -> set[str]:
    """Content words cut to a rough stem, so that "restores" meets "restoring"."""
    words = re.findall(r"\d+(?:\.\d+)?|[a-z]+", _STOP_WORDS.sub(" ", text.lower()))
    return {re.sub(r"(?<=[a-z]{3})(ing|ed|es|e|(?<!s)s)$", "", word)[:6] for word in words}

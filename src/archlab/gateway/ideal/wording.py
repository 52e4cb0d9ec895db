"""What the ideal model says: never more of the reference answer than its request supports."""

import re
from collections.abc import Sequence

from archlab.evalsets import Fact

from .situation import Situation

CLAUSE_END = re.compile(r"(?<=[.!?;])\s+|\n+|(?<=,)\s+(?=(?:and|but|while|whereas)\s)")
CANNOT_TELL = "I could not find that out."


def closing_words(now: Situation) -> str:
    """An answer, or a report if this agent did only a part of the turn."""
    only_a_part = 0 < len(now.own) < len(now.script.needs)
    return report(now) if only_a_part and not now.offers("transfer", "skill") else answer(now)


def answer(now: Situation) -> str:
    turn, complete = now.script.turn, not now.pending
    if not turn.facts:
        return (turn.answer or "Done.") if complete else CANNOT_TELL
    derivable = complete and now.script.results_unknown
    known = [f for f in turn.facts if derivable or (f.computed and complete) or _seen(f, now.texts)]
    return _share(now, known) or CANNOT_TELL


def report(now: Situation) -> str:
    """This agent's share of the answer, with whatever the next agent needs to go on."""
    script = now.script
    if script.turn.facts:
        sources = [*now.results.values(), *(need.domain.instructions for need in now.own)]
        share = _share(now, [fact for fact in script.turn.facts if _seen(fact, sources)])
    else:
        words = (script.turn.answer or "").split()
        share = " ".join(words[: len(words) * len(now.own) // len(script.needs)])
    marked = now.own if script.marks_reports else []
    results = now.results if script.computes else {}
    evidence = [f"{need.mark} {results.get(need, '')}".strip() for need in marked]
    return " ".join([share, *evidence]).strip() or "My part is done."


def words_before_transfer(now: Situation) -> str:
    """The next specialist will see this one's results, but not its instructions."""
    held = [d.instructions for d in now.script.domains if now.holds(d)]
    history = [message.text for message in now.request.messages]
    unsaid = [f for f in now.script.turn.facts if _seen(f, held) and not _seen(f, history)]
    marks = [need.mark for need in now.own if not need.call and now.script.marks_reports]
    return " ".join([_share(now, unsaid) if unsaid else "", *marks]).strip()


def brief(now: Situation) -> str:
    """The question, with the earlier results that a specialist cannot see for itself."""
    turn = now.script.turn
    carried = now.reports if now.script.marks_reports else []
    recorded = [call.result_text for call in turn.calls or ()]
    if None not in recorded:
        instructions = (domain.instructions for domain in now.script.domains)
        at_hand = [turn.question, *map(str, recorded), *instructions]
        history = [message.text for message in now.earlier]
        recalled = [f for f in turn.facts if _seen(f, history) and not _seen(f, at_hand)]
        carried = carried + [fact.any_of[0] for fact in recalled]
    return "\n\n".join([turn.question, *carried])


def _seen(fact: Fact, texts: Sequence[str]) -> bool:
    return any(map(fact.found_in, texts))


def _share(now: Situation, known: Sequence[Fact]) -> str:
    """The clauses of the reference answer that rest on these facts alone."""
    turn = now.script.turn
    text = turn.answer or ""
    if len(known) < len(turn.facts):
        kept, keeping = [], False
        for clause in CLAUSE_END.split(text):
            # A clause with no fact belongs with the one before it.
            if held := [fact for fact in turn.facts if fact.found_in(clause)]:
                keeping = all(fact in known for fact in held)
            if keeping:
                kept.append(clause)
        text = " ".join(kept)
    return " ".join([text, *(f.any_of[0] for f in known if not f.found_in(text))]).strip()

"""What follows from a turn's labels."""

from archlab.records import digest

from .assistant import Assistant
from .cases import Case, Turn


def fitting_domains(turn: Turn, assistant: Assistant) -> set[str]:
    """The domains that a turn may bring in without an error."""
    tools = [*(call.tool for call in turn.calls or ()), *turn.allowed]
    owners = [assistant.domains_with[tool] for tool in tools]
    needed = {*turn.domains, *(names[0] for names in owners if len(names) == 1)}
    # A tool that several domains have is no reason for a second one, if a needed one has it.
    return needed.union(*(names for names in owners if needed.isdisjoint(names)))


def has_checks(turn: Turn, assistant: Assistant) -> bool:
    """Its labels alone can pass or fail it, with no judge or scorer."""
    writes = any(assistant.tools[call.tool].writes for call in turn.calls or ())
    return bool(turn.facts or turn.forbidden or writes)


def needs_judge(turn: Turn) -> bool:
    """Only a reader can tell whether an answer is right. A turn with a key has its own scorer."""
    return bool(turn.rubric or (turn.answer and not turn.facts and turn.key is None))


def grade_key(kind: str, case: Case, turn: int, answer: str | None) -> str:
    """Names all that a grader sees. The arm is no part of it."""
    labels = case.turns[turn].model_dump_json(include={"question", "answer", "rubric", "key"})
    return digest([kind, case.id, turn, labels, answer])

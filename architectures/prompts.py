"""Every word that a built-in architecture adds to the user's own instructions."""

from archlab.evalsets import Assistant, Domain
from archlab.records import Json

TRANSFER_REFUSED = (
    "Transfer refused: this question has been passed on too often. Answer it now with your own "
    "tools and what is already known, and say what you could not confirm."
)
# These two spell out their arguments, since small models get a nested schema wrong without that.
ROUTE = 'Ask one or more specialists: {"routes": [{"domain": "...", "question": "..."}]}'
LOAD_SKILL = 'Load the instructions and tools of one or more domains: {"domains": ["..."]}'
OBJECTIVE = "The question that the specialist should answer, with all that it needs to know."


def single(assistant: Assistant) -> str:
    return _join(assistant.instructions, *map(skill, assistant.domains), _USE_TOOLS)


def triage(assistant: Assistant) -> str:
    return _join(
        assistant.instructions,
        "Call a transfer tool to pass the user to the specialist who can answer. "
        f"{_ANSWER_ONLY_IF_KNOWN}",
    )


def handoff_specialist(assistant: Assistant, domain: Domain) -> str:
    return _join(
        specialist(assistant, domain),
        "If part of the request belongs to another specialist, do your own part first and then "
        "transfer. The last specialist answers the whole request.",
    )


def transfer(domain: Domain) -> str:
    return f"Transfer to the {domain.label} specialist. {domain.description}".strip()


def transferred(domain_label: str) -> str:
    return f"Transferred to {domain_label}. Use your tools to answer the user's question."


def supervisor(assistant: Assistant, max_parallel: int) -> str:
    return _join(
        assistant.instructions,
        "Call your tools to ask the specialists, then answer from their reports. A specialist "
        "sees only your objective. Scale the effort to the question: one specialist for a simple "
        f"one, and one for each independent part, up to {max_parallel} at once. "
        f"{_ANSWER_ONLY_IF_KNOWN}",
    )


def delegate(domain: Domain) -> str:
    return f"Ask the {domain.label} specialist. {domain.description}".strip()


def subagent(assistant: Assistant, domain: Domain) -> str:
    """Three parts of the brief. The fourth, the objective, comes from the supervisor."""
    return _join(
        specialist(assistant, domain),
        "You report to a supervisor, who gives you an objective. "
        f"Return: {domain.returns or 'what you found, briefly.'}",
        domain.boundary and f"Boundary: {domain.boundary}",
    )


def router(assistant: Assistant) -> str:
    return _join(
        assistant.instructions,
        "Call route to send the user's question to the specialists who can answer it. Each sees "
        f"only the question that you give it. {_ANSWER_ONLY_IF_KNOWN}",
        _menu(assistant),
    )


def specialist(assistant: Assistant, domain: Domain) -> str:
    return _join(
        assistant.instructions,
        f"You are the {domain.label} specialist. {domain.description}",
        domain.instructions,
        _USE_TOOLS,
    )


def synthesis(assistant: Assistant) -> str:
    return _join(assistant.instructions, "Combine the specialists' reports into one answer.")


def skills(assistant: Assistant) -> str:
    return _join(
        assistant.instructions,
        "Call load_skill to get the tools of the domains that the question needs, unless they are "
        f"loaded already. {_USE_TOOLS}",
        _menu(assistant),
    )


def hosted(assistant: Assistant, deepest: int, most_agents: int, delegating: bool) -> str:
    return _join(
        single(assistant),
        f"Never go more than {deepest} levels below the root agent, and never use more than "
        f"{most_agents} agents in all, the root included.",
        _MAY_SPAWN if delegating else "",
    )


def skill(domain: Domain) -> str:
    return f"## {domain.label}\n{domain.description}\n{domain.instructions}".strip()


def skill_loaded(domain: Domain) -> str:
    tools = ", ".join(tool.name for tool in domain.tools)
    return skill(domain) + (f"\nTools: {tools}" if tools else "")


def arguments(**properties: Json) -> Json:
    """The schema of a routing tool, all of whose arguments are required."""
    return {"type": "object", "properties": properties, "required": list(properties)}


def domain_choice(assistant: Assistant) -> Json:
    return {"type": "string", "enum": [domain.name for domain in assistant.domains]}


_USE_TOOLS = "Look up the answer with your tools. Do not guess."
_ANSWER_ONLY_IF_KNOWN = "Answer yourself only if nothing has to be looked up. Do not guess."
_MAY_SPAWN = (
    "You can spawn subagents. Whether you do, how many and for what is your choice: they suit "
    "independent parts of the task, and checking. Give each a clear question, its sources, what to "
    "report and these ceilings. Wait for their reports and verify them before you write the answer."
)


def _menu(assistant: Assistant) -> str:
    return "\n".join(["Domains:", *(f"- {d.name}: {d.description}" for d in assistant.domains)])


def _join(*paragraphs: str) -> str:
    return "\n\n".join(paragraph.strip() for paragraph in paragraphs if paragraph)

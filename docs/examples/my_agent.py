"""An Agents SDK build of your own: a front desk, and specialists who hand over freely."""

from agents import Agent


def build(assistant, options, lab):
    specialists = [
        Agent(
            name=domain.name,
            handoff_description=domain.description,
            instructions=f"{assistant.instructions}\n{domain.instructions}",
            model=lab.sdk_model(domain.label, role="specialist"),
            tools=lab.sdk_tools(domain.tools),
        )
        for domain in assistant.domains
    ]
    for specialist in specialists:
        specialist.handoffs = [other for other in specialists if other is not specialist]
    return Agent(
        name="front_desk",
        instructions=f"{assistant.instructions}\nHand over to the specialist who can answer.",
        model=lab.sdk_model("front desk"),
        handoffs=specialists,
    )

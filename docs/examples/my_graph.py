"""A LangGraph build of your own: a lead that asks specialists through tools named its own way."""

from langchain.agents import create_agent
from langchain.tools import tool


def build(assistant, options, lab):
    lab.name_routing_tools(delegations={f"ask_{d.name}": d.label for d in assistant.domains})
    return create_agent(
        lab.chat_model("lead"),
        [ask_tool(assistant, domain, lab) for domain in assistant.domains],
        system_prompt=f"{assistant.instructions}\nAsk the specialists, then answer.",
    )


def ask_tool(assistant, domain, lab):
    specialist = create_agent(
        lab.chat_model(domain.label, role="specialist"),
        lab.langchain_tools(domain.tools),
        system_prompt=f"{assistant.instructions}\n{domain.instructions}",
    )

    @tool(f"ask_{domain.name}", description=domain.description or domain.label)
    def ask(question: str) -> str:
        state = specialist.invoke({"messages": [("user", question)]})
        return state["messages"][-1].text

    return ask

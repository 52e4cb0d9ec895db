"""The handoffs shape, with the OpenAI Agents SDK's own handoffs."""

from dataclasses import fields
from typing import Any

from agents import Agent, AgentBase, FunctionTool, Handoff, RunContextWrapper, handoff
from agents.extensions.handoff_filters import remove_all_tools
from pydantic import BaseModel

from archlab.evalsets import Assistant, Domain
from archlab.records import Json, Options

from . import prompts
from .seam import Lab

# A new dict for every turn.
Context = RunContextWrapper[dict[str, Any]]


class Reason(BaseModel):
    reason: str


class Transfer(Handoff[Any, Any]):
    """Acknowledges in the words of the LangGraph build, so that models see no difference."""

    def get_transfer_message(self, agent: AgentBase[Any]) -> str:
        return prompts.transferred(agent.name)


def build(assistant: Assistant, options: Options, lab: Lab) -> Agent[Any]:
    specialists = {
        domain.label: Agent[Any](
            name=domain.label,
            instructions=prompts.handoff_specialist(assistant, domain),
            model=lab.sdk_model(domain.label, "specialist"),
            tools=lab.sdk_tools(domain.tools),
        )
        for domain in assistant.domains
    }
    triage = Agent[Any](
        "triage", instructions=prompts.triage(assistant), model=lab.sdk_model("triage")
    )
    for domain in assistant.domains:
        target = specialists[domain.label]
        triage.handoffs.append(transfer(domain, target, options, counted=False))
        between, refusing = transfer(domain, target, options), refusal(domain, options, lab)
        for other in specialists.values():
            if other is not target:
                other.handoffs.append(between)
                other.tools.append(refusing)
    return specialists[options.first_agent] if options.first_agent else triage


def transfer(
    domain: Domain, target: Agent[Any], options: Options, counted: bool = True
) -> Transfer:
    def count(context: Context) -> None:
        context.context["transfers"] = transfers_asked(context) + counted

    settings: dict[str, Any] = {
        "tool_name_override": f"transfer_to_{domain.name}",
        "tool_description_override": prompts.transfer(domain),
        "input_filter": remove_all_tools if options.strip_tool_history else None,
        "is_enabled": not counted or (lambda ctx, _: transfers_asked(ctx) < options.max_transfers),
    }
    if options.transfer_reason:
        stock = handoff(target, on_handoff=lambda ctx, _: count(ctx), input_type=Reason, **settings)
    else:
        stock = handoff(target, on_handoff=count, **settings)
    stock.input_json_schema, stock.strict_json_schema = transfer_schema(options), False
    return Transfer(**{f.name: getattr(stock, f.name) for f in fields(stock) if f.init})


def refusal(domain: Domain, options: Options, lab: Lab) -> FunctionTool:
    """The SDK cannot refuse a handoff, so at the ceiling a tool of the same name stands in."""

    async def refuse(context: Context, _: str) -> str:
        context.context["transfers"] = transfers_asked(context) + 1
        lab.note_cap("transfer ceiling")
        return prompts.TRANSFER_REFUSED

    return FunctionTool(
        f"transfer_to_{domain.name}",
        prompts.transfer(domain),
        transfer_schema(options),
        refuse,
        strict_json_schema=False,
        is_enabled=lambda context, _: transfers_asked(context) == options.max_transfers,
    )


def transfer_schema(options: Options) -> Json:
    return prompts.arguments(**({"reason": {"type": "string"}} if options.transfer_reason else {}))


def transfers_asked(context: Context) -> int:
    """Transfers between specialists in this turn, a refused one included."""
    return int(context.context.get("transfers", 0))

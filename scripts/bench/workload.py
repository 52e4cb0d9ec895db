"""One agent with 14 tools and a prompt of 1,500 tokens. Each case takes two model calls."""

import json
from collections.abc import Callable
from pathlib import Path

MODEL = "gpt-6.1-sol"
PROMPT = "Answer from the records, quote each figure with its unit, and be brief. " * 83
ANSWER = "The record says that the order left the depot on Monday and is due within 3 days."


def _tool(number: int) -> Callable[..., str]:
    def look_up(query: str, limit: int = 3) -> str:
        return f"Record for {query}: left the depot on Monday, due within 3 days."

    look_up.__name__ = f"look_up_{number}"
    look_up.__doc__ = f"Search archive {number} for the records that best match a query."
    return look_up


TOOLS = [_tool(number) for number in range(14)]


def question(number: int) -> str:
    return f"Where is order {number}?"


def write_evalset(folder: Path, cases: int) -> None:
    """The same agent for archlab: `single`, and the arm `sdk` on the Agents SDK."""
    tools = [{"code": f"{Path(__file__).resolve()}:TOOLS", "writes": False}]
    spec = {"name": "bench", "instructions": PROMPT, "domains": {"orders": {"tools": tools}}}
    arms = {"sdk": {"architecture": "sdk-handoffs", "options": {"first_agent": "orders"}}}
    labels = {
        "calls": [{"tool": "look_up_0", "args": {"query": "order"}}],
        "facts": ["3 days"],
        "answer": ANSWER,
    }
    rows = (
        json.dumps({"id": f"c{n}", "question": question(n), **labels}) + "\n" for n in range(cases)
    )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "evalset.yaml").write_text(json.dumps(spec))
    (folder / "archlab.yaml").write_text(json.dumps({"arms": arms}))
    (folder / "cases.jsonl").write_text("".join(rows))

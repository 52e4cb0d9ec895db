"""The work graph of a provider's own subagents, as far as its output items show it."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import orjson

ROOT = "/root"
GENERATED = ("function_call", "reasoning", "multi_agent_call")


@dataclass(slots=True)
class Team:
    """Agents are named by their path, such as /root/checker, which also names their parent."""

    spawned: list[str] = field(default_factory=list)
    # Items that each agent generated.
    work: dict[str, int] = field(default_factory=dict)
    actions: dict[str, int] = field(default_factory=dict)
    spawn_call_ids: list[str] = field(default_factory=list)

    def see(self, item: dict[str, Any]) -> None:
        kind, call_id = item["type"], str(item.get("call_id"))
        if kind == "multi_agent_call":
            action = str(item.get("action"))
            self.actions[action] = self.actions.get(action, 0) + 1
            if action == "spawn_agent":
                self.spawn_call_ids.append(call_id)
        elif kind == "multi_agent_call_output" and call_id in self.spawn_call_ids:
            name = _spawned_name(item)
            if name and name not in self.spawned:
                self.spawned.append(name)
        if author := _author(item):
            self.work[author] = self.work.get(author, 0) + 1

    @property
    def subagents(self) -> list[str]:
        """Those that were spawned and then did work. A name alone proves nothing."""
        return [name for name in self.spawned if name in self.work]

    @property
    def everyone(self) -> set[str]:
        """All agents that there is any sign of, which is what a ceiling has to count."""
        return {ROOT, *self.spawned, *self.work}

    @property
    def depth(self) -> int:
        return max(map(self.level, self.subagents), default=0)

    @staticmethod
    def level(path: str) -> int:
        return path.count("/") - 1

    @staticmethod
    def agent_of(item: dict[str, Any]) -> str | None:
        return (item.get("agent") or {}).get("agent_name")


def _spawned_name(output: dict[str, Any]) -> str | None:
    """A spawn that failed has an error in place of a name."""
    with suppress(ValueError, LookupError, TypeError):
        return str(orjson.loads("".join(part["text"] for part in output["output"]))["task_name"])
    return None


def _author(item: dict[str, Any]) -> str | None:
    # On a message between agents, `agent` names the one that receives it.
    if item["type"] == "agent_message":
        return item.get("author")
    spoke = item["type"] == "message" and item.get("role") == "assistant"
    return Team.agent_of(item) if spoke or item["type"] in GENERATED else None

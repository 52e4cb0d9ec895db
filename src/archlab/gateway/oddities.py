"""Signs that the server, not the model, spoiled a call."""

import re
from typing import Literal

from archlab.records import Call, Reply, Request

# No server's context is smaller, so a lower count cannot be the size that a prompt was cut to.
SMALLEST_CONTEXT = 1000
CALL_IN_TEXT = re.compile(
    r"<\|?tool_calls?|\[TOOL_CALLS\]|<function=|<\|python_tag\|>"
    r'|"name"\s*:\s*"[^"]+"\s*,\s*"(arguments|parameters)"\s*:'
)
WORD = re.compile(r"[^\W_]{1,10}")


def oddity(
    request: Request, reply: Reply, follows: Call | None
) -> Literal["prompt_cut", "unparsed_call"] | None:
    if _prompt_was_cut(request, reply.usage.input_tokens or 0, follows):
        return "prompt_cut"
    if request.tools and not reply.tool_calls and CALL_IN_TEXT.search(reply.text):
        return "unparsed_call"
    return None


def _prompt_was_cut(request: Request, reported: int, follows: Call | None) -> bool:
    if reported < SMALLEST_CONTEXT:
        return False
    # A server that drops old messages to fit reports a prompt that shrank as the history grew.
    same_agent = follows and follows.tools == request.tools_hash and not follows.routes
    if follows and same_agent and reported < (follows.usage.input_tokens or 0):
        return True
    texts = [request.system, *(message.text for message in request.messages)]
    texts += (f"{tool.name} {tool.description}" for tool in request.tools.values())
    # Every word takes at least one token. Counting them is slow, so length is asked first.
    return (
        sum(map(len, texts)) > 4 * reported and len(WORD.findall(" ".join(texts))) > 1.1 * reported
    )

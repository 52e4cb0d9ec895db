"""What would spoil or skew a comparison, found without a model call or a tool call."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from archlab.records import estimate_tokens, estimate_tool_tokens

from ..assistant import Assistant, Domain, Tool
from ..evalset import EvalSet
from .findings import LEVELS, CheckReport, DomainSize, Finding
from .overlaps import overlaps
from .suspects import suspect_cases, unscored, without_calls

RULE_OF_THUMB_TOKENS = 2_000
MOST_TOOLS_PER_REQUEST = 128
MOST_FINDINGS_OF_A_KIND = 20
BRIEF_PARTS = {
    "description": "`description` (what it handles)",
    "returns": "`returns` (what its report should hold)",
    "tools": "`tools` (what it may call)",
    "boundary": "`boundary` (what it should leave to others)",
}


def check(evalset: EvalSet) -> CheckReport:
    assistant = evalset.assistant
    sizes = tuple(_size(domain, assistant) for domain in assistant.domains)
    shared = estimate_tokens(assistant.instructions) + _tool_tokens(assistant.shared_tools)
    findings = [
        *overlaps(evalset),
        *_thin_descriptions(assistant),
        *_context_sizes(shared, sizes),
        *_crowded_agents(assistant),
        *suspect_cases(evalset),
    ]
    return CheckReport(
        name=assistant.name,
        tools=len(assistant.tools),
        cases=len(evalset.cases),
        cases_without_calls=len(without_calls(evalset)),
        cases_unscored=len(unscored(evalset)),
        shared_tokens=shared,
        domains=sizes,
        findings=tuple(sorted(_shortened(findings), key=lambda f: LEVELS.index(f.level))),
    )


def _tool_tokens(tools: Iterable[Tool]) -> int:
    return estimate_tool_tokens([tool.spec for tool in tools])


def _size(domain: Domain, assistant: Assistant) -> DomainSize:
    shared = {tool.name for tool in assistant.shared_tools}
    own = [tool for tool in domain.tools if tool.name not in shared]
    words, schemas = estimate_tokens(domain.instructions), _tool_tokens(own)
    total = words + schemas
    return DomainSize(domain.label, len(own), words, schemas, total, total >= RULE_OF_THUMB_TOKENS)


def _thin_descriptions(assistant: Assistant) -> Iterator[Finding]:
    for domain in assistant.domains:
        if missing := [text for part, text in BRIEF_PARTS.items() if not getattr(domain, part)]:
            message = f"Its specialist's brief is incomplete: add {' and '.join(missing)}."
            yield Finding("warning", "brief", f"domain {domain.label}", message)
    for tool in assistant.tools.values():
        if not tool.description.strip():
            message = "The model has only its name to go on: add a docstring or a `description`."
            yield Finding("warning", "undescribed_tool", f"tool {tool.label}", message)


def _context_sizes(shared: int, sizes: Sequence[DomainSize]) -> Iterator[Finding]:
    largest = max(size.tokens for size in sizes)
    if shared > max(largest, RULE_OF_THUMB_TOKENS // 2):
        message = (
            f"What every agent shares (about {shared:,} tokens) outweighs the largest domain "
            f"({largest:,}), which rigs the result against a split: move what only one domain "
            "needs into that domain."
        )
        yield Finding("warning", "shared_context", "instructions", message)
    if largest < RULE_OF_THUMB_TOKENS:
        message = (
            f"The largest has about {largest:,} tokens, and a split tends to pay only above "
            f"{RULE_OF_THUMB_TOKENS:,}: if the real assistant's instructions are longer, use those."
        )
        yield Finding("note", "small_domains", "domains", message)


def _crowded_agents(assistant: Assistant) -> Iterator[Finding]:
    domains = assistant.domains
    agents = [
        ("the single agent", len(assistant.tools), "leave `single` out, or drop some tools"),
        ("the triage agent or supervisor", len(domains), "merge some domains"),
    ]
    # In handoffs, a specialist also has a transfer to each of the others.
    fullest = max(domains, key=lambda domain: len(domain.tools))
    with_transfers = len(fullest.tools) + len(domains) - 1
    agents.append((f"domain {fullest.label}", with_transfers, "split it, or drop some tools"))
    for place, count, fix in agents:
        if count > MOST_TOOLS_PER_REQUEST:
            message = (
                f"It is offered up to {count:,} tools, and OpenAI's limit is "
                f"{MOST_TOOLS_PER_REQUEST} per request: to run there, {fix}."
            )
            yield Finding("warning", "too_many_tools", place, message)


def _shortened(findings: Iterable[Finding]) -> Iterator[Finding]:
    by_kind: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        by_kind[finding.kind].append(finding)
    for kind, found in by_kind.items():
        yield from found[:MOST_FINDINGS_OF_A_KIND]
        if rest := found[MOST_FINDINGS_OF_A_KIND:]:
            message = "The same holds for them: mend those above, then check again."
            yield Finding(rest[0].level, kind, f"{len(rest):,} more", message)

"""The same eval set with larger instructions, or with more domains that no case needs."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice
from typing import Literal

from archlab.errors import InputError, unknown
from archlab.evalsets import Assistant, Domain
from archlab.gateway.specs import Spec
from archlab.metrics import AttemptScore, Comparison, compare_pairs
from archlab.records import BYTES_PER_TOKEN

from .design import Choices, design
from .experiment import Experiment
from .floor import score_in_memory
from .loop import run_to_end
from .watcher import Watcher

Varied = Literal["instructions", "domains"]
USUAL_SIZES = {"instructions": (500, 1000, 2000, 4000, 8000), "domains": (1, 2, 4, 8, 16)}
LARGEST = {"instructions": 200_000, "domains": 200}
# The ideal model reads only the length of instructions, and no fact is a run of dots.
FILLER = "." * 79 + "\n"


def compare_across_sizes(
    choices: Choices, varied: Varied, sizes: Sequence[int] | None, watcher: Watcher
) -> tuple[str, dict[str, dict[int, Comparison]]]:
    """The baseline's name, and each other arm against it at each size."""
    if varied not in USUAL_SIZES:
        raise unknown("thing to vary", varied, USUAL_SIZES)
    if Spec.parse(choices.model).kind != "ideal":
        raise InputError(
            "A sweep pads prompts with filler, so it runs on the ideal model. Use ideal:NAME for "
            "a model's prices."
        )
    experiment, _ = design(choices)
    baseline = str(experiment.plan.baseline)
    compared: dict[str, dict[int, Comparison]] = {
        arm: {} for arm in experiment.plan.arms if arm != baseline
    }
    if not compared:
        raise InputError(f"A sweep needs an arm besides {baseline}. Add one to --arch.")
    sizes = _sizes(experiment.evalset.assistant, varied, sizes or USUAL_SIZES[varied])
    for done, size in enumerate(sizes):
        watcher.progress(done, len(sizes))
        scores = _floors(experiment, varied, size)
        pairs = {arm: (scores[arm], scores[baseline]) for arm in compared}
        for arm, comparison in compare_pairs(pairs, modelled=True).items():
            compared[arm][size] = comparison
    return baseline, compared


def _sizes(assistant: Assistant, varied: Varied, wanted: Sequence[int]) -> list[int]:
    """From the eval set's own size up."""
    if not all(0 <= size <= LARGEST[varied] for size in wanted):
        raise InputError(f"Sizes of {varied} run from 0 to {LARGEST[varied]:,}.")
    smallest = min(len(domain.instructions.encode()) for domain in assistant.domains)
    own = smallest // BYTES_PER_TOKEN if varied == "instructions" else 0
    return sorted({own, *(size for size in wanted if size > own)})


def _floors(experiment: Experiment, varied: Varied, size: int) -> dict[str, list[AttemptScore]]:
    vary = with_instruction_tokens if varied == "instructions" else with_unrelated_domains
    evalset = replace(experiment.evalset, assistant=vary(experiment.evalset.assistant, size))
    scores = run_to_end(score_in_memory(experiment.plan, evalset, experiment.cases, experiment.cwd))
    scores.sort(key=lambda score: score.case)
    return {arm: [score for score in scores if score.arm == arm] for arm in experiment.plan.arms}


def with_instruction_tokens(assistant: Assistant, tokens: int) -> Assistant:
    """Pad each domain's instructions to this size. None is cut, since cases may rest on it."""
    domains = (
        replace(d, instructions=_padded(d.instructions, tokens * BYTES_PER_TOKEN))
        for d in assistant.domains
    )
    return replace(assistant, domains=tuple(domains))


def with_unrelated_domains(assistant: Assistant, count: int) -> Assistant:
    """Add domains of the same sizes as the real ones."""
    models = islice(cycle(assistant.domains), count)
    added = (_look_alike(domain, number, assistant) for number, domain in enumerate(models, 1))
    return replace(assistant, domains=(*assistant.domains, *added))


def _look_alike(domain: Domain, number: int, assistant: Assistant) -> Domain:
    def renamed(name: str) -> str:
        return f"x{number}_{name}"[:50]

    own = [tool for tool in domain.tools if tool not in assistant.shared_tools]
    tools = (
        replace(t, name=f"{renamed(t.name)}{i}", label=renamed(t.label)) for i, t in enumerate(own)
    )
    return replace(
        domain,
        name=renamed(domain.name),
        label=renamed(domain.label),
        instructions=_padded("", len(domain.instructions.encode())),
        tools=(*tools, *assistant.shared_tools),
    )


def _padded(text: str, size: int) -> str:
    missing = max(size - len(text.encode()), 0)
    return (text + ("\n" + FILLER * (missing // len(FILLER) + 1))[:missing]).strip()

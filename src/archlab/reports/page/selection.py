"""Which cases a report has room for. A round is every arm's attempt at one repeat of a case."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from archlab.metrics import AttemptScore

from ..run import Run

MOST_CASES, MOST_CALLS, MOST_EXAMPLES = 10_000, 25_000, 3
# What an attempt counts for if its calls are unknown.
USUAL_CALLS_A_TURN = 5
Round = tuple[str, int]


@dataclass(frozen=True)
class Selection:
    # The cases that the table lists, in the eval set's order, each with its number there.
    listed: dict[str, int]
    # The rounds whose traces are embedded, the most telling first.
    traced: dict[Round, list[AttemptScore]]
    # By arm and kind of finding: the rounds that the finding links to.
    examples: dict[tuple[str, str], list[Round]]


def select(run: Run) -> Selection:
    rounds: dict[Round, list[AttemptScore]] = {}
    for scores in run.scores.values():
        for score in scores:
            rounds.setdefault((score.case, score.repeat), []).append(score)
    examples = _examples(run)
    linked = {key for keys in examples.values() for key in keys}
    ranked = sorted(rounds, key=lambda k: (k in linked, *_telling(rounds[k]), -k[1]), reverse=True)
    kept = set(islice(dict.fromkeys([*(case for case, _ in ranked), *run.cases]), MOST_CASES))
    listed = {case: number for number, case in enumerate(run.cases, 1) if case in kept}
    return Selection(listed, _fitting({k: rounds[k] for k in ranked if k[0] in kept}), examples)


def _telling(scores: Sequence[AttemptScore]) -> tuple[bool, bool, bool]:
    valid = [score for score in scores if not score.invalid]
    return (
        {True, False} <= {score.passed for score in valid},
        any(score.findings for score in valid),
        any(score.passed is False or score.status != "ok" for score in scores),
    )


def _fitting(ranked: dict[Round, list[AttemptScore]]) -> dict[Round, list[AttemptScore]]:
    room, fitting = MOST_CALLS, {}
    for key, scores in ranked.items():
        if room <= 0:
            break
        fitting[key] = scores
        room -= sum(s.calls or USUAL_CALLS_A_TURN * max(len(s.latencies_s), 1) for s in scores)
    return fitting


def _examples(run: Run) -> dict[tuple[str, str], list[Round]]:
    repeats: dict[tuple[str, str], dict[str, int]] = {}
    for arm, scores in run.scores.items():
        for score in scores:
            for finding in () if score.invalid else score.findings:
                repeats.setdefault((arm, finding.kind), {}).setdefault(score.case, score.repeat)
    return {key: list(islice(cases.items(), MOST_EXAMPLES)) for key, cases in repeats.items()}

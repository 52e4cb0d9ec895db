"""The figures of a paired study: each case counts once, however its attempts went."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .numbers import known, mean, percentile, share, total
from .scores import AttemptScore, Scores

# A case benefits only if delegation cuts its median time or cost to this share.
BENEFIT_RATIO = 0.85


@dataclass(frozen=True)
class ArmMeans:
    attempts: int
    completed: int
    pass_rate: float | None
    # Time and the scorer's figures are over completed attempts, and cost over those with usage.
    time_s: float | None
    grade_scores: dict[str, float | None]
    cost_per_1000_usd: float | None
    unknown_cost: int


@dataclass(frozen=True)
class CaseScreen:
    """The source study's screen for a gain worth having. It is no test of significance."""

    case: str
    pairs: int
    complete_pairs: int
    with_subagents: int
    passes: tuple[int, int]
    quality_no_worse: bool
    time_ratio: float | None
    cost_ratio: float | None
    benefit: bool


def arm_means(scores: Scores) -> ArmMeans:
    completed = [score for score in scores if score.status == "ok"]
    cost = _equal_case_mean(scores, lambda score: score.cost_usd)
    scored = any(score.passed is not None for score in scores)
    return ArmMeans(
        attempts=len(scores),
        completed=len(completed),
        pass_rate=_equal_case_mean(scores, _passed) if scored else None,
        time_s=_equal_case_mean(completed, _time),
        grade_scores={
            name: _equal_case_mean(completed, _grade(name)) for name in _grade_names(completed)
        },
        cost_per_1000_usd=None if cost is None else cost * 1000,
        unknown_cost=sum(score.cost_usd is None for score in scores),
    )


def screen(case: str, alone: Scores, team: Scores, pairs: int) -> CaseScreen:
    by_repeat = {score.repeat: score for score in alone if score.status == "ok"}
    complete = [
        (by_repeat[s.repeat], s) for s in team if s.status == "ok" and s.repeat in by_repeat
    ]
    time_ratio, cost_ratio = (
        _median_ratio(complete, figure) for figure in (_time, lambda s: s.cost_usd)
    )
    with_subagents = sum(any(turn.subagents for turn in score.teams) for score in team)
    passes = sum(bool(_passed(s)) for s in alone), sum(bool(_passed(s)) for s in team)
    no_worse = passes[1] >= passes[0] and _grades_no_worse(alone, team)
    saves = any(ratio <= BENEFIT_RATIO for ratio in known([time_ratio, cost_ratio]))
    benefit = len(complete) == with_subagents == pairs and no_worse and saves
    return CaseScreen(
        case,
        pairs,
        len(complete),
        with_subagents,
        passes,
        no_worse,
        time_ratio,
        cost_ratio,
        benefit,
    )


def _grades_no_worse(alone: Scores, team: Scores) -> bool:
    def grade(scores: Scores, name: str) -> float:
        return mean(map(_grade(name), scores)) or 0

    scored = all(score.passed is not None for score in (*alone, *team))
    return scored and all(grade(team, n) >= grade(alone, n) - 1e-9 for n in _grade_names(alone))


def _median_ratio(
    pairs: Sequence[tuple[AttemptScore, AttemptScore]],
    figure: Callable[[AttemptScore], float | None],
) -> float | None:
    ratios = known(share(figure(team), figure(alone)) for alone, team in pairs)
    return percentile(ratios, 50) if len(ratios) == len(pairs) else None


def _equal_case_mean(
    scores: Scores, figure: Callable[[AttemptScore], float | None]
) -> float | None:
    by_case: dict[str, list[float]] = {}
    for score in scores:
        if (value := figure(score)) is not None:
            by_case.setdefault(score.case, []).append(value)
    return mean(map(mean, by_case.values()))


def _passed(score: AttemptScore) -> float | None:
    """In the study every failure stays in the denominator, the provider's too."""
    return score.passed if score.status == "ok" else False


def _time(score: AttemptScore) -> float | None:
    return total(score.latencies_s)


def _grade(name: str) -> Callable[[AttemptScore], float | None]:
    return lambda score: (score.grade_scores or {}).get(name)


def _grade_names(scores: Scores) -> list[str]:
    return list(dict.fromkeys(name for score in scores for name in score.grade_scores or ()))

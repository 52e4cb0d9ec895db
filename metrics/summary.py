"""An arm's figures over a set of attempts."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from .coordination import DEFAULT_LINE, UNKNOWN_BUCKETS, Buckets
from .numbers import Number, known, mean, mostly_known, percentile, share, too_many, total
from .scores import AttemptScore

HIGHEST_K = 8


@dataclass(frozen=True)
class ArmSummary:
    """Totals cover every attempt. All else leaves out those that the server failed or spoiled."""

    attempts: int
    statuses: dict[str, int]
    invalid: int
    calls: int | None
    retries: int
    input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None
    uncached_cost_usd: float | None
    cached_cost_usd: float | None
    calls_per_case: float | None
    tokens_per_case: float | None
    cost_per_case_usd: float | None
    uncached_cost_per_case_usd: float | None
    cached_cost_per_case_usd: float | None
    p50_latency_s: float | None
    p95_latency_s: float | None
    scored: int
    pass_rate: float | None
    # By k: the chance that k attempts at one case all pass.
    pass_k: dict[str, float]
    cost_per_resolved_usd: float | None
    tool_selection_errors: int | None
    labelled_turns: int
    mistakes: dict[str, int]
    buckets: dict[str, int | None]
    routing_cost_share: float | None
    coordination_ratio: float | None
    coordination_ratio_worst: float | None
    share_over_line: float | None
    transcript_ratio: float | None
    # Hosted builds: turns by their number of subagents that did work, and the provider's actions.
    team_sizes: dict[str, int]
    team_depth: int | None
    hosted_actions: dict[str, int]


def summarize(scores: Sequence[AttemptScore], modelled: bool) -> ArmSummary:
    valid = [score for score in scores if not score.invalid]
    ratios = known(score.coordination_ratio for score in valid)
    latencies = mostly_known(seconds for score in valid for seconds in score.latencies_s)
    outcomes = [score.passed for score in valid if score.passed is not None]
    errors = known(score.tool_selection_errors for score in valid)

    cost_of_scored = total(score.cost_usd for score in valid if score.passed is not None)
    buckets = Buckets.added(score.buckets for score in valid) if valid else UNKNOWN_BUCKETS
    rated = (s for s in valid if (s.coordination_ratio, s.transcript_ratio) != (None, None))
    transcripts = mostly_known(score.transcript_ratio for score in rated)
    teams = [team for score in valid for team in score.teams]

    def per_case(figure: Callable[[AttemptScore], float | None]) -> float | None:
        # A case with no floor has none in any arm, so if such cases are few, the rest compare.
        return mean(mostly_known(map(figure, valid)) if modelled else map(figure, valid))

    def overall(values: Iterable[Number | None]) -> Number | None:
        # An arm that never got a reply is not known to be free.
        return total(values) if any(score.calls != 0 for score in scores) else None

    return ArmSummary(
        attempts=len(scores),
        statuses=dict(Counter(score.status for score in scores)),
        invalid=len(scores) - len(valid),
        calls=total(score.calls for score in scores),
        retries=sum(score.retries for score in scores),
        input_tokens=overall(score.input_tokens for score in scores),
        output_tokens=overall(score.output_tokens for score in scores),
        cost_usd=overall(score.cost_usd for score in scores),
        uncached_cost_usd=overall(score.uncached_cost_usd for score in scores),
        cached_cost_usd=overall(score.cached_cost_usd for score in scores),
        calls_per_case=per_case(lambda score: score.calls),
        tokens_per_case=per_case(lambda score: score.tokens),
        cost_per_case_usd=per_case(lambda score: score.cost_usd),
        uncached_cost_per_case_usd=per_case(lambda score: score.uncached_cost_usd),
        cached_cost_per_case_usd=per_case(lambda score: score.cached_cost_usd),
        p50_latency_s=percentile(latencies, 50),
        p95_latency_s=percentile(latencies, 95),
        scored=len(outcomes),
        pass_rate=mean(outcomes),
        pass_k={} if modelled else _pass_k(valid),
        cost_per_resolved_usd=None if modelled else share(cost_of_scored, sum(outcomes)),
        tool_selection_errors=sum(errors) if errors else None,
        labelled_turns=sum(score.labelled_turns for score in valid),
        mistakes=dict(sum((Counter(s.mistakes) for s in valid if s.mistakes), Counter[str]())),
        buckets=buckets._asdict(),
        routing_cost_share=share(
            total(score.routing_cost_usd for score in valid),
            total(score.cost_usd for score in valid),
        ),
        coordination_ratio=percentile(ratios, 50),
        coordination_ratio_worst=max(ratios, default=None),
        share_over_line=mean(ratio > DEFAULT_LINE for ratio in ratios),
        transcript_ratio=percentile(transcripts, 50),
        team_sizes=dict(Counter(map(str, sorted(len(team.subagents) for team in teams)))),
        team_depth=max((team.depth for team in teams), default=None),
        hosted_actions=dict(sum((Counter(team.actions) for team in teams), Counter[str]())),
    )


def calls_beyond_floor(scores: Sequence[AttemptScore], floor: Mapping[str, int]) -> float | None:
    """Per case, on the cases whose floor is known. A model that skips steps comes out below 0."""
    counted = (score for score in scores if score.case in floor and not score.invalid)
    return mean(None if s.calls is None else s.calls - floor[s.case] for s in counted)


def _pass_k(scores: Sequence[AttemptScore]) -> dict[str, float]:
    """The estimator of tau-bench (Yao et al., 2024), over the cases with at least k attempts."""
    tried = Counter(score.case for score in scores if score.passed is not None)
    passed = Counter(score.case for score in scores if score.passed)
    records = Counter((trials, passed[case]) for case, trials in tried.items())

    def chance(k: int) -> float:
        enough = {record: cases for record, cases in records.items() if record[0] >= k}
        chances = (
            cases * math.comb(wins, k) / math.comb(n, k) for (n, wins), cases in enough.items()
        )
        return math.fsum(chances) / sum(enough.values())

    return {str(k): chance(k) for k in range(1, min(max(tried.values(), default=0), HIGHEST_K) + 1)}


def cheapest(summaries: Mapping[str, ArmSummary], modelled: bool) -> list[str]:
    """The arms that cost least per case. Saving money by not doing the job does not count."""
    costs = {
        arm: summary.cost_per_case_usd
        for arm, summary in summaries.items()
        if not (modelled and summary.pass_rate != 1)
    }
    spoiled = any(too_many(summary.invalid, summary.attempts) for summary in summaries.values())
    if spoiled or len(summaries) < 2 or None in costs.values():
        return []
    lowest = min(known(costs.values()), default=0.0)
    return [arm for arm, cost in costs.items() if cost is not None and math.isclose(cost, lowest)]

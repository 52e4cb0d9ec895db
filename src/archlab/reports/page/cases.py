"""The data from which the page's script draws the case table and the timelines."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import count

from archlab.evalsets import Case
from archlab.metrics import AttemptScore, TurnScore, mean
from archlab.records import Json

from ..charts.colours import OTHER_STEP, STEPS, arm_colours
from ..formats import counted, number, outcome_words, plain, usd
from ..run import Run
from ..trace import Step, problems, steps
from .selection import Selection

LONGEST_TEXT, LONGEST_PREVIEW = 2000, 240
STATUSES = {"capped": "capped", "failed": "gave no answer"}


class Cases:
    """Whatever recurs is stored once, in `pool`, and named by its place there."""

    def __init__(self, run: Run, selection: Selection, with_text: bool) -> None:
        self.run, self.selection, self.with_text = run, selection, with_text
        self.pool: defaultdict[Hashable, int] = defaultdict(count().__next__)
        self.words = outcome_words(run.plan.modelled)

    def name(self, case: str) -> str:
        return plain(case) if self.with_text else self.run.numbered[case]

    def as_json(self) -> Json:
        rows, rounds = self._rows(), self._rounds()
        return {
            "arms": list(arm_colours(self.run.arms).items()),
            "colours": {**STEPS, "other": OTHER_STEP},
            "words": self.words,
            "repeated": self.run.plan.repeats > 1,
            "cases": [row | rounds.get(case, {}) for case, row in rows.items()],
            "pool": list(self.pool),
        }

    def _rows(self) -> dict[str, Json]:
        scores: defaultdict[tuple[str, str], list[AttemptScore]] = defaultdict(list)
        for score in self.run.tally.scores:
            if score.case in self.selection.listed:
                scores[score.case, score.arm].append(score)
        return {
            case: self._row(self.run.cases[case], [scores[case, arm] for arm in self.run.arms])
            for case in self.selection.listed
        }

    def _row(self, case: Case, by_arm: Sequence[Sequence[AttemptScore]]) -> Json:
        questions = " / ".join(turn.question for turn in case.turns)
        return {
            "number": self.selection.listed[case.id],
            "name": self.name(case.id),
            "preview": self._text(questions, LONGEST_PREVIEW),
            "tags": self.pool[case.tags],
            "cells": [self._cell(scores) for scores in by_arm],
            "tokens": [_rounded(mean(s.tokens for s in scores), None) for scores in by_arm],
        }

    def _cell(self, scores: Sequence[AttemptScore]) -> int:
        """Passes, scored attempts, outcomes and kinds of finding."""
        valid = [score for score in scores if not score.invalid]
        passes = [score.passed for score in valid if score.passed is not None]
        outcomes = {word for score in scores for word in self._outcomes(score)} or {"not run"}
        kinds = {finding.kind for score in valid for finding in score.findings}
        return self.pool[sum(passes), len(passes), tuple(sorted(outcomes)), tuple(sorted(kinds))]

    def _outcomes(self, score: AttemptScore) -> list[str]:
        if score.invalid:
            return ["no evidence"]
        outcome = "unscored" if score.passed is None else self.words[not score.passed]
        return [outcome, STATUSES[score.status]] if score.status in STATUSES else [outcome]

    def _rounds(self) -> dict[str, Json]:
        attempts, rounds = dict(self._attempts()), dict[str, Json]()
        for case, repeat in self.selection.traced:
            if case not in rounds:
                questions = [self._text(turn.question) for turn in self.run.cases[case].turns]
                rounds[case] = {"questions": questions, "rounds": []}
            by_arm = [attempts.get((arm, case, repeat)) for arm in self.run.arms]
            rounds[case]["rounds"].append({"repeat": repeat, "attempts": by_arm})
        return rounds

    def _attempts(self) -> Iterator[tuple[tuple[str, str, int], Json]]:
        traced = self.selection.traced.values()
        wanted = {(s.arm, s.case, s.repeat): s for scores in traced for s in scores}
        for trace in self.run.traces():
            if score := wanted.get(trace.id.key):
                reached = list(self.run.scorer.turns(trace))[: len(score.latencies_s)]
                turns = [self._turn(score, turn) for turn in reached]
                yield trace.id.key, {**self._totals(score), "turns": turns}

    def _totals(self, score: AttemptScore) -> Json:
        calls = "? calls" if score.calls is None else counted(score.calls, "call")
        if spawned := sum(len(team.subagents) for team in score.teams):
            calls += f" · {counted(spawned, 'subagent')}"
        cost = "cost ?" if score.cost_usd is None else usd(score.cost_usd)
        turns = len(self.run.cases[score.case].turns)
        scope = f"All {turns} turns: " if turns > 1 else ""
        return {
            "cell": self._cell([score]),
            "totals": f"{scope}{calls} · {number(score.tokens)} tokens · {cost}",
            "reason": self._text(score.reason or score.invalid),
        }

    def _turn(self, score: AttemptScore, turn: TurnScore) -> Json:
        return {
            "passed": None if score.invalid else turn.passed,
            "answer": self._text(turn.answer),
            "steps": [self._step(step) for step in steps(self.run, turn)],
            "problems": [
                self.pool[_cut(problem)]
                for problem in problems(self.run, score.case, turn, self.with_text)
            ],
        }

    def _step(self, step: Step) -> list[float | None]:
        names = self.pool[plain(step.who)], self.pool[step.kind], self._text(step.text)
        times = _rounded(step.start_s, 4), _rounded(step.seconds, 4)
        return [*names, *times, step.input_tokens, step.output_tokens]

    def _text(self, text: str | None, most: int = LONGEST_TEXT) -> int:
        return self.pool[_cut(text, most) if text and self.with_text else ""]


def _cut(text: str, most: int = LONGEST_TEXT) -> str:
    return plain(text[:most].replace("\r\n", "\n")) + ("…" if len(text) > most else "")


def _rounded(value: float | None, digits: int | None) -> float | None:
    return None if value is None else round(value, digits)

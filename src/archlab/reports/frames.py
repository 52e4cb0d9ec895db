"""A run as pandas DataFrames. What is unknown is missing, never 0."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING

import pandas as pd

from archlab.metrics import TurnScore, total
from archlab.records import Json, Trace

if TYPE_CHECKING:
    from .run import Run

KEY = ["arm", "case", "repeat"]


def frame(run: Run, name: str) -> pd.DataFrame:
    rows = {
        "summary": _summary,
        "attempts": _attempts,
        "turns": _turns,
        "calls": _calls,
        "tool_calls": _tool_calls,
        "differences": _differences,
        "findings": _findings,
    }[name]
    table = pd.DataFrame(rows(run))
    if table.empty:
        return pd.DataFrame(columns=KEY)
    if "passed" in table:
        table["passed"] = table["passed"].astype("boolean")
    if name in ("turns", "calls", "tool_calls"):
        table = table.sort_values(KEY, kind="stable", ignore_index=True)
    return table.set_index("arm", drop=False).rename_axis(None) if name == "summary" else table


def _summary(run: Run) -> Iterator[Json]:
    for arm, summary in run.arms.items():
        row = asdict(summary)
        statuses, buckets, _ = row.pop("statuses"), row.pop("buckets"), row.pop("mistakes")
        counts = {
            status: statuses.get(status, 0)
            for status in ("ok", "capped", "failed", "provider_error")
        }
        row |= {f"pass^{k}": chance for k, chance in row.pop("pass_k").items() if k != "1"}
        yield {"arm": arm, **row, **counts, **_bucket_columns(buckets)}


def _attempts(run: Run) -> Iterator[Json]:
    for scores in run.scores.values():
        for score in scores:
            row = {name: getattr(score, name) for name in score.__slots__}
            row["latency_s"] = total(row.pop("latencies_s"))
            row["findings"] = ";".join(dict.fromkeys(finding.kind for finding in score.findings))
            teams, _ = row.pop("teams"), row.pop("grade_scores")
            row["subagents"] = max((len(team.subagents) for team in teams), default=None)
            buckets = row.pop("buckets")._asdict()
            yield {**row, "tags": ";".join(run.cases[score.case].tags), **_bucket_columns(buckets)}


def _turns(run: Run) -> Iterator[Json]:
    for trace, turn, key in _every_turn(run):
        labels = run.cases[trace.id.case].turns[turn.index]
        yield {
            **key,
            "question": labels.question,
            "answer": turn.answer,
            "calls": len(turn.calls),
            "latency_s": turn.latency_s,
            "passed": turn.passed,
            "faults": "; ".join(turn.faults),
            "tool_selection_error": None if labels.calls is None else turn.selection.is_error,
            **{kind: len(names) for kind, names in asdict(turn.selection).items()},
            **{name: value for grade in turn.grades for name, value in grade.scores.items()},
        }


def _calls(run: Run) -> Iterator[Json]:
    shown = ("seq", "agent", "model", "start_s", "seconds", "cost_usd", "text", "fault", "oddity")
    for _, turn, key in _every_turn(run):
        for call in turn.calls:
            fields = {name: getattr(call, name) for name in shown}
            tools = ";".join(run.assistant.tool_label(made.name) for made in call.tool_calls)
            yield {
                **key,
                **fields,
                "bucket": turn.buckets.get(call.seq),
                **asdict(call.usage),
                "tools": tools,
            }


def _tool_calls(run: Run) -> Iterator[Json]:
    for _, turn, key in _every_turn(run):
        runs = {tool_run.call_id: tool_run for tool_run in turn.tool_runs}
        for call in turn.calls:
            for made in call.tool_calls:
                ran = runs.get(made.id)
                yield {
                    **key,
                    "seq": call.seq,
                    "agent": call.agent,
                    "tool": run.assistant.tool_label(made.name),
                    "arguments": made.arguments,
                    "routing": made.domains is not None,
                    "outcome": made.rejected or (ran and ran.outcome),
                    "seconds": ran and ran.seconds,
                    "result": ran and run.result_text(ran.result),
                }


def _differences(run: Run) -> Iterator[Json]:
    for arm, comparison in run.comparisons.items():
        for figure, gap in comparison.figures.items():
            row = asdict(gap)
            low, high = row.pop("interval") or (None, None)
            ratio_low, ratio_high = row.pop("ratio_interval") or (None, None)
            values = {"baseline_value": row.pop("baseline"), "arm_value": row.pop("arm")}
            bounds = {"low": low, "high": high, "ratio_low": ratio_low, "ratio_high": ratio_high}
            yield {"arm": arm, "figure": figure, **values, **row, **bounds, "found": gap.found}


def _findings(run: Run) -> Iterator[Json]:
    for scores in run.scores.values():
        for score in scores:
            key = {name: getattr(score, name) for name in KEY}
            yield from ({**key, **finding._asdict()} for finding in score.findings)


def _every_turn(run: Run) -> Iterator[tuple[Trace, TurnScore, Json]]:
    for trace in run.traces():
        for turn in run.scorer.turns(trace):
            yield trace, turn, {**dict(zip(KEY, trace.id.key, strict=True)), "turn": turn.index}


def _bucket_columns(buckets: Json) -> Json:
    return {f"{bucket}_tokens": tokens for bucket, tokens in buckets.items()}

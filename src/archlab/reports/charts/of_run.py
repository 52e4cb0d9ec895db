"""The charts of one run."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from archlab.errors import InputError, unknown
from archlab.metrics import DEFAULT_LINE, ArmSummary, summarize

from ..formats import counted, listed, number, percent, usd
from ..run import Run
from ..trace import steps
from . import rows
from .bars import Row, axis_over, bars
from .colours import BUCKETS, arm_colours
from .drawing import Axis, Chart, Panel
from .plane import Plane, Point, Series


@dataclass(frozen=True)
class _Spending:
    name: str
    unit: str
    of: Callable[[ArmSummary], float | None]
    written: Callable[[float | None], str]


COST = _Spending("cost", "${}", lambda summary: summary.cost_per_case_usd, usd)
TOKENS = _Spending("tokens", "{}", lambda summary: summary.tokens_per_case, number)


def cost_against_quality(run: Run) -> Chart:
    """Each arm's pass rate against its cost per case, or its tokens if a cost is unknown."""
    spent, colours = _spending(run), arm_colours(run.arms)
    series = [
        Series(arm, colours[arm], [(x, s.pass_rate * 100)], f"{arm}: {_note(spent, s)}")
        for arm, s in run.arms.items()
        if (x := spent.of(s)) is not None and s.pass_rate is not None
    ]
    title = f"{spent.name.capitalize()} against {_quality(run)}"
    if not series:
        panels = _spending_panels(run, {f"{spent.name.capitalize()} per case": run.arms})
        return _chart(run, title, panels, f"Beside each: {spent.name} and {_quality(run)}.")
    axes = _axes([one.points[0] for one in series], spent.unit, run.plan.modelled)
    panel = Plane(title, *axes, f"{spent.name} per case").dots(series)
    missing = [arm for arm in run.arms if arm not in {one.label for one in series}]
    unknowns = f" Unknown, and so not drawn: {listed(missing)}." if missing else ""
    return _chart(run, title, [panel], f"Higher and further left is better.{unknowns}")


def latencies(run: Run) -> Chart:
    """The spread of each arm's latency, over turns."""
    boxes = [rows.box(arm, c, run.scores[arm]) for arm, c in arm_colours(run.arms).items()]
    title = "Latency of a turn"
    caption = (
        "The line spans all turns and the box their middle half. The tick is p50; the dot and "
        "the figure are p95."
    )
    return _chart(run, title, [bars(title, boxes, axis_over(boxes, "{}s"))], caption)


def buckets(run: Run) -> Chart:
    """Where the output tokens went, and the coordination ratio against its line."""
    stacks = [rows.stack(arm, summary) for arm, summary in run.arms.items()]
    ratios = [rows.ratio(arm, c, run.arms[arm]) for arm, c in arm_colours(run.arms).items()]
    against = f"Coordination ratio against the {DEFAULT_LINE:.2f} line"
    panels = [
        bars("Output tokens, over all attempts", stacks, axis_over(stacks, "{}"), key=BUCKETS),
        bars(against, ratios, Axis.over([1]), rule=DEFAULT_LINE),
    ]
    caption = (
        "The ratio is routing / (routing + answer). The dot is the median attempt, which the "
        "gate holds to the dashed line; its tail reaches the worst."
    )
    return _chart(run, "Coordination", panels, caption)


def by_shape(run: Run) -> Chart:
    """Each arm's cost and pass rate under each tag, on one scale."""
    sizes = Counter(tag for case in run.cases.values() for tag in set(case.tags))
    groups = {
        f"{shape} ({counted(sizes[shape], 'case')})": {
            arm: summarize(some, run.plan.modelled) for arm, some in scores.items()
        }
        for shape, scores in run.shapes.items()
    }
    name = _spending(run).name
    caption = f"Bars are {name} per case, on one scale. Beside each: {name} and {_quality(run)}."
    panels = _spending_panels(run, groups)
    return _chart(run, "By request shape", panels, caption if panels else "No case has a tag.")


def differences(run: Run) -> Chart:
    """Each arm against the baseline on the same cases, with intervals if it was measured."""
    title, spent, colours = f"Against {run.baseline}", _spending(run).name, arm_colours(run.arms)
    if not run.verdict.compared:
        return Chart(title, [], run.verdict.sentences[0])
    figures = [(arm, colours[arm], c.figures) for arm, c in run.comparisons.items()]
    panels = []
    if not run.plan.modelled:
        gains = [rows.gain(arm, colour, gaps.get("pass_rate")) for arm, colour, gaps in figures]
        panels.append(bars("Change in pass rate, points", gains, axis_over(gains, "{}"), rule=0))
    for name in (spent, "p95")[: 2 - len(panels)]:
        times = [rows.multiple(arm, colour, gaps.get(name)) for arm, colour, gaps in figures]
        heading = f"Times the {name} of {run.baseline}"
        panels.append(bars(heading, times, axis_over(times, "{}x", 1), rule=1))
    intervals = "" if run.plan.modelled else " Lines are 95% intervals."
    return _chart(run, title, panels, f"The dashed line is {run.baseline}.{intervals}")


def timeline(
    run: Run, case: str, arms: Sequence[str] = (), *, turn: int = 0, repeat: int = 0
) -> Chart:
    """One turn of a case in each arm, on one time scale."""
    if case not in run.cases:
        raise unknown("case", case, run.cases)
    if not 0 <= turn < (turns := len(run.cases[case].turns)):
        raise InputError(f"Case {case!r} has no turn {turn}. Give one from 0 to {turns - 1}.")
    traces = {t.id.arm: t for t in run.traces() if t.id.key[1:] == (case, repeat)}
    spans = {
        arm: [*map(rows.span, steps(run, list(run.scorer.turns(traces[arm]))[turn]))]
        for arm in run.arms_named(arms)
        if arm in traces
    }
    caption = "Calls that ran in parallel overlap." if spans else "No such attempt has finished."
    return _chart(run, f"Timelines of {case}", _on_one_scale(spans, "{}s"), caption)


def _axes(points: Sequence[Point], unit: str, modelled: bool) -> tuple[Axis, Axis]:
    """Floors lie close together, and have no noise that a closer look would magnify."""
    costs, rates = zip(*points, strict=True)
    left, bottom = (min(costs) * 0.9, max(min(rates) - 15, 0)) if modelled else (0, 0)
    return Axis.over([max(costs) * 1.05], unit, left), Axis.over([100], "{}%", bottom)


def _spending_panels(run: Run, groups: Mapping[str, Mapping[str, ArmSummary]]) -> list[Panel]:
    spent, colours = _spending(run), arm_colours(run.arms)
    drawn = {
        title: [rows.bar(a, colours[a], spent.of(s), _note(spent, s)) for a, s in group.items()]
        for title, group in groups.items()
    }
    return _on_one_scale(drawn, spent.unit)


def _on_one_scale(groups: Mapping[str, Sequence[Row]], unit: str) -> list[Panel]:
    every = list(chain(*groups.values()))
    axis = axis_over(every, unit)
    return [bars(title, some, axis, like=every) for title, some in groups.items()]


def _spending(run: Run) -> _Spending:
    """Tokens if they place an arm that cost cannot, or if the model is free."""
    costs = [COST.of(s) for s in run.arms.values() if TOKENS.of(s) is not None]
    return TOKENS if None in costs or not any(costs) else COST


def _note(spent: _Spending, summary: ArmSummary) -> str:
    return f"{spent.written(spent.of(summary))} · {percent(summary.pass_rate)}"


def _quality(run: Run) -> str:
    return "the share it can serve" if run.plan.modelled else "pass rate"


def _chart(run: Run, title: str, panels: list[Panel], caption: str) -> Chart:
    """A chart travels without its report, so it says for itself if it is modelled."""
    return Chart(title, panels, f"Modelled. {caption}" if run.plan.modelled else caption)

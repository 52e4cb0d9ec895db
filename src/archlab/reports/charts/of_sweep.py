"""The chart of a sweep."""

from archlab.evalsets import RULE_OF_THUMB_TOKENS

from ..sweep import COSTS, Sweep
from .colours import arm_colours
from .drawing import Axis, Chart, Panel, shortened, width_of
from .plane import Plane, Series


def sweep(swept: Sweep) -> Chart:
    """Each arm's cost over the baseline's as the size grows, cold and cached."""
    panels = [_sweep_panel(swept, figure) for figure in COSTS]
    thumb = " The upright one is the rule of thumb." if swept.varied == "instructions" else ""
    caption = f"Modelled. An arm pays where it is below the level dashed line.{thumb}"
    return Chart(f"Cost by {swept.unit}", panels, caption)


def _sweep_panel(swept: Sweep, figure: str) -> Panel:
    known = [row for row in swept.rows() if row["figure"] == figure and row["ratio"] is not None]
    series = [
        Series(arm, colour, line)
        for arm, colour in arm_colours([swept.baseline, *swept.comparisons]).items()
        if (line := sorted((row["size"], row["ratio"]) for row in known if row["arm"] == arm))
    ]
    x, y = Axis.over(swept.sizes), Axis.over([1, *(row["ratio"] for row in known)], "{}x")
    margin = 20 + max(width_of(shortened(arm)) for arm in swept.comparisons)
    plane = Plane(f"Cost over {swept.baseline}, {COSTS[figure]}", x, y, swept.unit, margin)
    plane.rule((0, 1), (x.ticks[-1], 1))
    if swept.varied == "instructions" and x.ticks[-1] >= RULE_OF_THUMB_TOKENS:
        plane.rule((RULE_OF_THUMB_TOKENS, 0), (RULE_OF_THUMB_TOKENS, y.ticks[-1]))
    return plane.lines(series)

"""A panel of labelled rows on one axis: bars, stacks, boxes, intervals and timelines."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from .drawing import GRID, INK, LONGEST_LABEL, MUTED, WIDTH, Axis, Panel, shortened, width_of

ROW, TOP, FOOT, DOT = 24, 28, 24, 11


@dataclass(frozen=True)
class Mark:
    """A bar, or a dot if it has no end."""

    colour: str
    start: float
    end: float | None = None
    thickness: float = 12
    tip: str = ""


@dataclass(frozen=True)
class Row:
    """What is unknown has no marks, so that it cannot be taken for 0."""

    label: str
    marks: Sequence[Mark] = ()
    note: str = "unknown"


def axis_over(rows: Iterable[Row], unit: str, *more: float) -> Axis:
    ends = [end for row in rows for m in row.marks for end in (m.start, m.end) if end is not None]
    return Axis.over([*ends, *more], unit)


def bars(
    title: str,
    rows: Sequence[Row],
    axis: Axis,
    rule: float | None = None,
    key: Mapping[str, str] | None = None,
    like: Sequence[Row] = (),
) -> Panel:
    """Panels that are `like` the same rows get the same margins, and so the same scale."""
    bottom = TOP + ROW * len(rows)
    panel = Panel(title, bottom + FOOT + (ROW if key else 0))
    panel.heading(title)
    left, right = _margins(like or rows)
    x = partial(axis.place, start=left, end=right)
    if any(row.marks for row in rows):
        _grid(panel, axis, x, bottom, rule)
    for index, row in enumerate(rows):
        _row(panel, row, x, TOP + ROW * (index + 0.5))
    _key(panel, key or {}, bottom + FOOT + ROW / 2)
    return panel


def _margins(rows: Sequence[Row]) -> tuple[float, float]:
    labels = max((width_of(shortened(row.label)) for row in rows), default=0)
    notes = max((width_of(row.note) for row in rows), default=0)
    return labels + 14, WIDTH - max(notes + 12, 28)


def _grid(panel: Panel, axis: Axis, x: "partial[float]", bottom: int, rule: float | None) -> None:
    for tick in axis.ticks:
        panel.add("line", x1=x(tick), x2=x(tick), y1=TOP, y2=bottom, stroke=GRID)
    for tick, label in axis.labels(x(axis.ticks[-1]) - x(axis.ticks[0])).items():
        panel.write(label, x(tick), bottom + 12, text_anchor="middle", fill=MUTED, font_size=11)
    if rule is not None:
        at = x(rule)
        panel.add("line", x1=at, x2=at, y1=TOP - 4, y2=bottom, stroke=INK, stroke_dasharray="4 3")


def _row(panel: Panel, row: Row, x: "partial[float]", y: float) -> None:
    panel.write(row.label, 0, y, most=LONGEST_LABEL)
    panel.write(row.note, WIDTH, y, text_anchor="end", fill=MUTED)
    for m in row.marks:
        if m.end is None:
            panel.add("circle", m.tip, cx=x(m.start), cy=y, r=DOT / 2, fill=m.colour, stroke="#fff")
        else:
            size = {"width": max(x(m.end) - x(m.start), 1.5), "height": m.thickness}
            panel.add("rect", m.tip, x=x(m.start), y=y - m.thickness / 2, fill=m.colour, **size)


def _key(panel: Panel, key: Mapping[str, str], y: float) -> None:
    x = 0.0
    for label, colour in key.items():
        panel.add("rect", x=x, y=y - 5, width=10, height=10, fill=colour)
        panel.write(label, x + 15, y, fill=MUTED)
        x += width_of(label) + 30

"""A panel with two axes, whose points and lines are labelled where they end."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .drawing import GRID, INK, LINE, LONGEST_LABEL, MUTED, WIDTH, Axis, Panel, shortened, width_of

HEIGHT, TOP, BOTTOM, LEFT, RADIUS = 290, 42, 246, 44, 5.5
Point = tuple[float, float]


@dataclass(frozen=True)
class Series:
    label: str
    colour: str
    points: Sequence[Point]
    tip: str = ""


class Box(NamedTuple):
    """One line of text, or a dot."""

    left: float
    right: float
    y: float

    def touches(self, other: "Box") -> bool:
        return self.left < other.right and other.left < self.right and abs(self.y - other.y) < 13


class Plane:
    def __init__(self, title: str, x: Axis, y: Axis, x_title: str, margin: float = 24) -> None:
        self.panel, self.x, self.y, self.right = Panel(title, HEIGHT), x, y, WIDTH - margin
        self.panel.heading(title)
        centre = (LEFT + self.right) / 2
        self.panel.write(x_title, centre, HEIGHT - 10, text_anchor="middle", fill=MUTED)
        self._grid()

    def place(self, x: float, y: float) -> Point:
        return self.x.place(x, LEFT, self.right), self.y.place(y, BOTTOM, TOP)

    def rule(self, start: Point, end: Point) -> None:
        self._line(self.place(*start), self.place(*end), stroke=INK, stroke_dasharray="4 3")

    def draw(self, series: Sequence[Series]) -> Panel:
        ends = [self.place(*one.points[-1]) for one in series]
        taken = [Box(x - RADIUS, x + RADIUS, y) for x, y in ends]
        # From the right, so that the leader of a label further down passes beside those above.
        for one, end in sorted(zip(series, ends, strict=True), key=lambda s: (-s[1][0], s[1][1])):
            taken.append(self._label(one, end, taken))
        for one, (x, y) in zip(series, ends, strict=True):
            if len(one.points) > 1:
                path = " ".join("{:.1f},{:.1f}".format(*self.place(*p)) for p in one.points)
                self.panel.add(
                    "polyline", points=path, fill="none", stroke=one.colour, stroke_width=2
                )
            self.panel.add("circle", one.tip, cx=x, cy=y, r=RADIUS, fill=one.colour, stroke="#fff")
        return self.panel

    def _label(self, one: Series, end: Point, taken: Sequence[Box]) -> Box:
        places = list(_places(end, width_of(shortened(one.label)), len(one.points) > 1))
        box = min(places, key=lambda place: sum(map(place.touches, taken)))
        x, anchor = (box.left, "start") if box.left > end[0] else (box.right, "end")
        if box.y != end[1]:
            self._line(end, (x + (-2 if anchor == "start" else 2), box.y), stroke=one.colour)
        self.panel.write(one.label, x, box.y, most=LONGEST_LABEL, text_anchor=anchor)
        return box

    def _grid(self) -> None:
        for tick, label in self.y.labels().items():
            y = self.place(0, tick)[1]
            self._line((LEFT, y), (self.right, y), stroke=GRID)
            self.panel.write(label, LEFT - 8, y, text_anchor="end", fill=MUTED, font_size=11)
        for tick, label in self.x.labels(self.right - LEFT).items():
            x = self.place(tick, 0)[0]
            self._line((x, TOP), (x, BOTTOM), stroke=GRID)
            self.panel.write(label, x, BOTTOM + 14, text_anchor="middle", fill=MUTED, font_size=11)

    def _line(self, start: Point, end: Point, **style: str) -> None:
        self.panel.add("line", x1=start[0], y1=start[1], x2=end[0], y2=end[1], **style)


def _places(point: Point, width: float, right_only: bool) -> Iterator[Box]:
    """Where a label may go, nearest first."""
    x, y = point
    for lines in sorted(range(-14, 15), key=lambda lines: (abs(lines), -lines)):
        gap = 14 if lines else 9
        for left in (x + gap, x - gap - width)[: 2 - right_only]:
            inside = LEFT <= left <= WIDTH - width and TOP - LINE <= y + lines * LINE <= BOTTOM
            if inside:
                yield Box(left, left + width, y + lines * LINE)

"""A panel with two axes, whose points and lines are labelled where they end."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import dist
from typing import NamedTuple

from .drawing import GRID, INK, LINE, LONGEST_LABEL, MUTED, WIDTH, Axis, Panel, shortened, width_of

HEIGHT, TOP, BOTTOM, LEFT = 290, 42.0, 246.0, 44
RADIUS, GAP, TEXT = 5, 14, 14
# A white edge keeps a label or a dot clear of the lines behind it.
HALO = {"stroke": "#fff", "stroke_width": "2.5", "paint_order": "stroke"}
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
        return self.left < other.right and other.left < self.right and abs(self.y - other.y) < TEXT

    def edge_facing(self, point: Point) -> float:
        return self.left if self.left > point[0] else self.right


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

    def dots(self, series: Sequence[Series]) -> Panel:
        ends = [self.place(*one.points[-1]) for one in series]
        return self._finish(series, ends, _beside(series, ends))

    def lines(self, series: Sequence[Series]) -> Panel:
        for one in series:
            path = " ".join("{:.1f},{:.1f}".format(*self.place(*point)) for point in one.points)
            self.panel.add("polyline", points=path, fill="none", stroke=one.colour, stroke_width=2)
        ends = [self.place(*one.points[-1]) for one in series]
        return self._finish(series, ends, _stacked(ends))

    def _finish(self, series: Sequence[Series], ends: list[Point], labels: list[Box]) -> Panel:
        for one, end, box in zip(series, ends, labels, strict=True):
            if box.y != end[1]:
                self._line(end, (box.edge_facing(end), box.y), stroke=one.colour)
        for index, (one, end, box) in enumerate(zip(series, ends, labels, strict=True)):
            self._dot(one, end, covered_by=sum(dist(end, later) < 2 for later in ends[index + 1 :]))
            x, anchor = (box.left + 3, "start") if box.left > end[0] else (box.right - 3, "end")
            self.panel.write(one.label, x, box.y, LONGEST_LABEL, text_anchor=anchor, **HALO)
        return self.panel

    def _dot(self, one: Series, at: Point, covered_by: int) -> None:
        """A dot that later ones cover is larger, and shows as a ring round them."""
        radius = RADIUS + 3 * min(covered_by, 2)
        self.panel.add("circle", one.tip, cx=at[0], cy=at[1], r=radius, fill=one.colour, **HALO)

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


def _stacked(ends: Sequence[Point]) -> list[Box]:
    """Labels to the right of the ends, in their order from top to bottom."""
    boxes, below = {}, BOTTOM + TEXT
    order = sorted(range(len(ends)), key=lambda index: ends[index][1])
    for above, index in reversed(list(enumerate(order))):
        x, y = ends[index]
        below = min(max(y, TOP + TEXT * above), below - TEXT)
        boxes[index] = Box(x + GAP, WIDTH, below)
    return [boxes[index] for index in range(len(ends))]


def _beside(series: Sequence[Series], ends: Sequence[Point]) -> list[Box]:
    """Each label in the nearest free place."""
    dots, boxes = [Box(x - RADIUS, x + RADIUS, y) for x, y in ends], dict[int, Box]()
    # From the right, so that the leader of a label further down passes beside those above.
    for index in sorted(range(len(ends)), key=lambda i: (-ends[i][0], ends[i][1])):
        places = _places(ends[index], width_of(shortened(series[index].label)) + 3)
        boxes[index] = min(places, key=lambda box: sum(map(box.touches, [*dots, *boxes.values()])))
    return [boxes[index] for index in range(len(ends))]


def _places(point: Point, width: float) -> Iterator[Box]:
    x, y = point
    for lines in sorted(range(-14, 15), key=lambda lines: (abs(lines), -lines)):
        gap = GAP if lines else RADIUS + 3
        for left in (x + gap, x - gap - width):
            if LEFT <= left <= WIDTH - width and TOP - LINE <= y + lines * LINE <= BOTTOM:
                yield Box(left, left + width, y + lines * LINE)

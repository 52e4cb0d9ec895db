"""Panels, axes and charts as SVG.

A charting library takes longer to start than the whole report may take to write.
"""

import math
import textwrap
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from unicodedata import east_asian_width
from xml.etree.ElementTree import Element, SubElement, tostring

from ..formats import plain

WIDTH, GUTTER, LINE, LETTER = 440, 32, 16, 6.6
INK, MUTED, GRID = "#1f2933", "#5c6773", "#e3e7ec"
FONT = "Inter, system-ui, -apple-system, 'Segoe UI', Helvetica, Arial, sans-serif"
MOST_TICKS, LONGEST_LABEL = 5, 22


class Panel:
    """A drawing that is narrow enough to be read on a phone."""

    def __init__(self, title: str, height: int, width: int = WIDTH) -> None:
        self.height = height
        self.root = Element("svg", xmlns="http://www.w3.org/2000/svg", role="img")
        _set(self.root, width=width, height=height, viewBox=f"0 0 {width} {height}", fill=INK)
        _set(self.root, font_family=FONT, font_size=12, aria_label=title)

    def add(self, tag: str, tip: str = "", **attributes: float | str) -> Element:
        element = _set(SubElement(self.root, tag), **attributes)
        if tip:
            SubElement(element, "title").text = plain(tip)
        return element

    def write(self, words: str, x: float, y: float, most: int = 200, **style: float | str) -> None:
        """Centred on `y`. Words that had to be shortened are whole in a tooltip."""
        short = shortened(words, most)
        tip = "" if short == words else words
        self.add("text", tip, x=x, y=y + 4, **style).text = plain(short)

    def heading(self, words: str) -> None:
        self.write(words, 0, 10, most=58, font_size=13, font_weight=600)

    @property
    def svg(self) -> str:
        return tostring(self.root, encoding="unicode")


@dataclass(frozen=True, repr=False)
class Chart:
    """Shows itself in Jupyter, and in a stored notebook. `svg` is a whole image file."""

    title: str
    panels: list[Panel]
    caption: str

    @property
    def svg(self) -> str:
        pairs = [self.panels[start : start + 2] for start in range(0, len(self.panels), 2)]
        width = (WIDTH + GUTTER) * (2 if len(self.panels) > 1 else 1)
        heights = [max(panel.height for panel in pair) + LINE for pair in pairs]
        caption = textwrap.wrap(self.caption, int((width - GUTTER) / LETTER))
        sheet = Panel(self.title, sum(heights) + LINE * (len(caption) + 2), width)
        sheet.add("rect", width="100%", height="100%", fill="white")
        for index, panel in enumerate(self.panels):
            x, y = LINE + index % 2 * (WIDTH + GUTTER), LINE + sum(heights[: index // 2])
            sheet.add("g", transform=f"translate({x} {y})").append(panel.root)
        for index, line in enumerate(caption, 1):
            sheet.write(line, LINE, sum(heights) + LINE * index, fill=MUTED)
        return sheet.svg

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return f"Chart({self.title!r})"


@dataclass(frozen=True)
class Axis:
    """Round ticks that reach beyond every value. `unit` is a pattern such as "${}"."""

    ticks: Sequence[float]
    unit: str

    @classmethod
    def over(cls, values: Collection[float], unit: str = "{}", origin: float = 0) -> "Axis":
        low, high = min([origin, *values]), max([origin, *values])
        rough = (high - low or 1) / MOST_TICKS
        power = 10 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        first, last = math.floor(low / step), math.ceil(high / step)
        return cls([step * n for n in range(first, max(last, first + 1) + 1)], unit)

    def place(self, value: float, start: float, end: float) -> float:
        return start + (end - start) * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])

    def labels(self, room: float = math.inf) -> dict[float, str]:
        """Every tick's label, or every other one's if they would touch."""
        digits = max(0, -math.floor(math.log10(self.ticks[1] - self.ticks[0]) + 1e-9))
        every = [(t, self.unit.format(f"{t:,.{digits if t else 0}f}")) for t in self.ticks]
        crowded = (width_of(every[-1][1]) + 4) * (len(every) - 1) > room
        return dict(every[:: 1 + crowded])


def width_of(words: str) -> float:
    return LETTER * sum(1.8 if east_asian_width(letter) in "WF" else 1 for letter in words)


def shortened(words: str, most: int = LONGEST_LABEL) -> str:
    """Cut in the middle, since the names of related arms differ at their ends."""
    if (width := width_of(words)) <= most * LETTER:
        return words
    kept = int(len(words) * most * LETTER / width - 1) // 2
    return f"{words[:kept]}…{words[-kept:]}"


def _set(element: Element, **attributes: float | str) -> Element:
    for name, value in attributes.items():
        written = plain(value) if isinstance(value, str) else f"{round(value, 1):g}"
        element.set(name.replace("_", "-"), written)
    return element

"""Where the parts of a complete figure go, in points.

The margins follow from the labels' widths. matplotlib's own layout would draw each figure once more to find them.
"""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from textwrap import wrap
from typing import Any

from matplotlib.font_manager import FontProperties

from reportgen.report.charts import Chart, Labels, Panel
from reportgen.report.writers.axes import thinned_ticks, x_axis, y_axis
from reportgen.report.writers.lettering import FONTS, SIZE, has_letter, text_width
from reportgen.report.writers.text import printable

INCH, PIXEL = 72, 0.75
FIGURE_WIDTHS = {"wide": 7 * INCH, "third": 3.4 * INCH}
"""A journal's two columns, and its one."""
TYPE_SIZES = {"wide": 8, "third": 9.5}
"""A small chart is shrunk to stand in a row of three in Word, and must stay legible."""
EDGE, LEADING, TITLE, BOLD = 5, 1.3, 1.2, 1.16
"""The room around a figure; a line's height and a title's size over the type's; bold letters' width over plain."""


@dataclass(frozen=True)
class Type:
    size: float
    own_font: Path | None = None

    def width(self, text: str) -> float:
        return max(map(text_width, text.split("\n"))) * self.size / SIZE

    def height(self, text: str) -> float:
        return LEADING * self.size * (text.count("\n") + 1) if text else 0

    def wrapped(self, text: str, room: float) -> str:
        text = printable(text)
        columns = min(int(1.2 * len(text) * room / (self.width(text) or 1)), len(text))
        while (
            self.width(lines := "\n".join(wrap(text, max(columns, 1), break_on_hyphens=False))) > room
            and columns > 1
        ):
            columns -= 1
        return lines

    def style(self, text: str, *, bold: bool = False) -> dict[str, Any]:
        """The user's font is for what the built-in one lacks. A dollar sign begins no mathematics."""
        own = self.own_font and not all(map(has_letter, "".join(text.split())))
        file = self.own_font if own else FONTS / f"DejaVuSans{'-Bold' * bold}.ttf"
        font = FontProperties(size=self.size, fname=file)
        return {"fontproperties": font, "parse_math": False, "color": "#1d242b"}


class FigurePlan:
    """From the top: the title's band, the panels with a `gap` above each, the x axis and the legend's band."""

    def __init__(self, chart: Chart, own_font: Path | None) -> None:
        self._chart, self.width = chart, FIGURE_WIDTHS[chart.size]
        self.letters = letters = Type(TYPE_SIZES[chart.size], own_font)
        self.heading = Type(TITLE * letters.size, own_font)
        self.title = self.heading.wrapped(chart.title, (self.width - 2 * EDGE) / BOLD)
        self.x, self.ys = x_axis(chart), [y_axis(panel) for panel in chart.panels]
        self._plan_legend()
        titles = ["" if self.key_title else _y_title(panel) for panel in chart.panels]
        self.heights = [self._panel_height(*one) for one in zip(chart.panels, titles, strict=True)]
        self.y_titles = [letters.wrapped(*one) for one in zip(titles, self.heights, strict=True)]
        self.beside = 3 + max((letters.width(label) + 6 for y in self.ys for _, label in y.ticks), default=0)
        self.below = 3 + (4 + letters.height("0")) * bool(self.x.ticks)
        """The room for the ticks' labels."""
        self.left = EDGE + max(map(letters.height, self.y_titles)) + self.beside
        self.across, self.gap = self.width - self.left - EDGE - 6, 1.4 * letters.size
        if chart.to_scale:
            self.heights = [self.across * (y.high - y.low) / (self.x.high - self.x.low) for y in self.ys]
        self.x_title = letters.wrapped(chart.x_title, self.across)
        self.title_band, self.legend_band = EDGE + self.heading.height(self.title), self._legend_height()
        foot = EDGE + self.legend_band + letters.height(self.x_title) + self.below
        self.top = foot + sum(self.heights) + self.gap * len(self.heights)
        self.height = self.top + self.title_band

    def x_ticks(self) -> Labels:
        """As many as stand apart. A label that would run off the figure is left out."""
        x, ticks = self.x, list[tuple[float, str]]()
        for thinned in thinned_ticks(self._chart):
            ticks, spans = [], []
            for at, text in thinned:
                place = self.left + self.across * (at - x.low) / (x.high - x.low)
                if (half := self.letters.width(text) / 2) <= place <= self.width - half:
                    ticks.append((at, text))
                    spans.append((place - half, place + half))
            if all(end + 4 < start for (_, end), (start, _) in pairwise(spans)):
                break
        return ticks

    def _plan_legend(self) -> None:
        """In as many columns as fit. On a map or a heat map, the values' title belongs to it, not to an axis."""
        chart, letters, room = self._chart, self.letters, self.width - 2 * EDGE
        key = 3.7 * letters.size
        self.keys = [letters.wrapped(mark.label, room - key) for mark in chart.legend]
        widths = sorted((letters.width(label) + key for label in self.keys), reverse=True)
        self.columns = max(
            (count + 1 for count in range(len(widths)) if sum(widths[: count + 1]) <= room), default=1
        )
        by_key = any(chart.to_scale or mark.shape == "cells" for mark in chart.legend)
        self.key_title = letters.wrapped(chart.panels[0].y_title, room) if by_key else ""

    def _legend_height(self) -> float:
        if not self.keys:
            return 0
        dots = max(PIXEL * mark.size * (mark.shape in ("dots", "rings")) for mark in self._chart.legend)
        row = 1.25 * max(map(self.letters.height, self.keys))
        title = 1.25 * self.letters.height(self.key_title)
        return row * -(-len(self.keys) // self.columns) + title + max(dots - row, 0) + 4

    def _panel_height(self, panel: Panel, title: str) -> float:
        """High enough for each word of its title. Page one's chart is taller there than it need be."""
        longest = max(map(self.letters.width, title.split()), default=0)
        drawn = panel.height * (0.9 if self._chart.size == "wide" else 1.2)
        rows = self.letters.height("0") * len(y_axis(panel).ticks)
        return max(min(drawn, 200), 68, rows, min(longest + 2, 150))


def _y_title(panel: Panel) -> str:
    """A page may give the unit once for several charts, but a figure stands alone."""
    return panel.y_title or (panel.units.words if panel.units else "")

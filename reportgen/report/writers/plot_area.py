"""A chart's plot areas for the page. matplotlib draws a mark as one SVG path, as the PDF's cost is by the node.

The page sets the words around them as text, which stays legible on a phone.
"""

import io
from dataclasses import dataclass
from itertools import pairwise
from typing import Any
from xml.etree import ElementTree

import numpy as np
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.colors import to_rgb
from matplotlib.path import Path
from matplotlib.transforms import Bbox, BboxTransform, IdentityTransform

from reportgen.arrays import Floats, true_runs
from reportgen.report.charts import ACCENT, DASHES, GREY, GRID, PAD, WIDTHS, Axis, Chart, Labels, Mark, Panel
from reportgen.report.writers.axes import thinned_ticks, x_axis, y_axis
from reportgen.report.writers.lettering import text_width
from reportgen.report.writers.readings import read_chart

MOST_DOTS = 500
NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))
SCREENS = {"phone": 288, "tablet": 468, "desktop": 668}
"""The least width of a wide chart, in pixels, on each kind of screen in screen.css."""
LARGER, MARGIN = 1.1, 12
"""A screen's labels against those on paper, and the pixels to the right of a plot area."""


@dataclass(frozen=True)
class PlotArea:
    panel: Panel
    paths: list[dict[str, str]]
    """The attributes of each."""
    y_labels: list[str]
    """Lines of text, from the top."""
    y_top: float
    y_line: float
    """Where those lines begin, and the height of each, in pixels."""
    notes: list[tuple[float, float, str]]
    """In percent from the left and from the top."""


class Drawing:
    def __init__(self, chart: Chart, accent: str) -> None:
        self.chart, self.width, self._x = chart, WIDTHS[chart.size], x_axis(chart)
        self._y = [y_axis(panel) for panel in chart.panels]
        self.areas = [self._area(panel, y, accent) for panel, y in zip(chart.panels, self._y, strict=True)]
        widest = max((text_width(label) for area in self.areas for label in area.y_labels), default=0)
        self.gutter = round(LARGER * widest) + 4
        """The room that the value axis' labels need."""

    def x_labels(self, width: float | None = None) -> Labels:
        """As many as stand apart in a plot area of that width, with their places in percent of it."""
        width, x, labels = width or self.width, self._x, list[tuple[float, float, str]]()
        for ticks in thinned_ticks(self.chart):
            labels = []
            for at, text in ticks:
                half, place = text_width(text) / 2, PAD + (self.width - 2 * PAD) * (at - x.low) / (x.high - x.low)
                inside = min(
                    max(place * width / self.width, half - self.gutter / LARGER), width + MARGIN / LARGER - half
                )
                labels.append((inside, half, text))
            if all(left + one + 8 < right - two for (left, one, _), (right, two, _) in pairwise(labels)):
                break
        return [(round(100 * place / width, 2), text) for place, _, text in labels]

    def x_labels_by_screen(self) -> dict[str, Labels]:
        """Under the names of the screens that show them."""
        screens: dict[tuple[tuple[float, str], ...], list[str]] = {}
        for name, room in SCREENS.items():
            width = (room - self.gutter - MARGIN) / LARGER if self.chart.size == "wide" else None
            screens.setdefault(tuple(self.x_labels(width)), []).append(name)
        return {" ".join(names): labels for labels, names in screens.items() if labels}

    def x_boxes(self) -> list[tuple[float, float, str]]:
        """For paper: those labels in a row, each with the room before it and its width, in pixels."""
        boxes, reached = [], 0.0
        for at, text in self.x_labels():
            width = text_width(text) + 4
            left = self.gutter + self.width * at / 100 - width / 2
            boxes.append((round(left - reached, 1), round(width, 1), text))
            reached = left + width
        return boxes

    def readings(self) -> dict[str, Any] | None:
        """For pointing.js, with places in percent from the left and from the top."""
        if not (found := read_chart(self.chart)):
            return None
        size = self.width, self.chart.panels[0].height
        places = 100 * _to_pixels(self._x, self._y[0], size).transform(np.nan_to_num(found.places)) / size
        tops = np.where(np.isfinite(found.places[:, 1]), (100 - places[:, 1]).round(), -1).astype(int)
        lefts = places[:, 0].round(2).tolist()
        return vars(found) | {"places": list(zip(lefts, tops.tolist(), strict=True))}

    def _area(self, panel: Panel, y: Axis, accent: str) -> PlotArea:
        x, size, levels = self._x, (self.width, panel.height), [at for at, _ in reversed(y.ticks)]
        pixels = (panel.height - 2 * PAD) / (y.high - y.low)
        grid = Mark("line", np.tile([x.low, x.high, np.nan], len(levels)), np.repeat(levels, 3), GRID, 0.8)
        ticks = [at for at, _ in x.ticks] if panel is self.chart.panels[-1] else []
        guides = [grid, Mark("sticks", ticks, y.low - 4 / pixels, GREY, 0.8, base=y.low)] if x.ticks else []
        paths = _paths([*guides, *panel.marks], x, y, size, accent, self.chart.to_scale)
        line = pixels * (levels[0] - levels[1]) if len(levels) > 1 else 2 * PAD
        top = PAD + pixels * (y.high - max(levels, default=y.high)) - line / 2
        labels = [label for _, label in reversed(y.ticks)]
        return PlotArea(panel, paths, labels, round(top, 2), round(line, 2), _notes(panel, x, y, size))


def _to_pixels(x: Axis, y: Axis, size: tuple[int, int]) -> BboxTransform:
    return BboxTransform(Bbox([[x.low, y.low], [x.high, y.high]]), Bbox([(0, 0), size]).padded(-PAD))


def _notes(panel: Panel, x: Axis, y: Axis, size: tuple[int, int]) -> list[tuple[float, float, str]]:
    places = [(100 * _to_pixels(x, y, size).transform(note[:2]) / size, note[2]) for note in panel.notes]
    return [(round(left, 2), round(100 - bottom, 2), text) for (left, bottom), text in places]


def _paths(
    marks: list[Mark], x: Axis, y: Axis, size: tuple[int, int], accent: str, every_dot: bool
) -> list[dict[str, str]]:
    to_pixels = _to_pixels(x, y, size)
    renderer = RendererSVG(*size, text := io.StringIO(), metadata=NO_METADATA)
    for piece in (piece for mark in marks for piece in mark.simplified(x, size[0]) if piece.points.size):
        _draw(piece, accent if piece.colour == ACCENT else piece.colour, to_pixels, renderer, every_dot)
    renderer.finalize()
    return [path.attrib for path in ElementTree.fromstring(text.getvalue()).iterfind("{*}path")]


def _draw(mark: Mark, colour: str, to_pixels: BboxTransform, renderer: RendererSVG, every_dot: bool) -> None:
    strokes = [stroke for stroke in _strokes(mark, to_pixels, every_dot) if len(stroke) > 1]
    if not strokes:
        return
    codes = np.full(sum(map(len, strokes)), Path.LINETO, Path.code_type)
    codes[np.cumsum([0, *map(len, strokes[:-1])])] = Path.MOVETO
    path = Path(np.concatenate(strokes).round(1), codes)
    path.should_simplify, path.simplify_threshold = mark.shape in DASHES and len(codes) > 200, 0.3
    style = renderer.new_gc()
    style.set_foreground(colour)
    style.set_linewidth(0 if mark.shape == "band" else mark.size)
    style.set_joinstyle("round")
    style.set_capstyle("round" if mark.shape == "dots" else "butt")
    style.set_dashes(0, DASHES.get(mark.shape))
    renderer.draw_path(style, path, IdentityTransform(), to_rgb(colour) if mark.shape == "band" else None)


def _strokes(mark: Mark, to_pixels: BboxTransform, every_dot: bool) -> list[Floats]:
    points, bases = (to_pixels.transform(mark.points[[0, row]].T) for row in (1, 2))
    known = np.isfinite(points + bases).all(1)
    if mark.shape == "dots":
        # A very short stroke with round caps is a dot that stays round when the chart is stretched.
        dots = points[known] if every_dot else _spread_out(points[known])
        return list(np.stack([dots, dots + np.array([0.1, 0])], axis=1))
    if mark.shape == "sticks":
        return list(np.stack([bases[known], points[known]], axis=1))
    runs = [slice(*run) for run in true_runs(known)]
    return [np.r_[points[run], bases[run][::-1]] if mark.shape == "band" else points[run] for run in runs]


def _spread_out(points: Floats) -> Floats:
    """Of dots that would cover each other, one is drawn. A dot that stands apart is always kept."""
    cell = 2.0
    while len(points) > MOST_DOTS:
        cells = (points // cell).astype(np.int64) @ np.array([10_000, 1])
        points = points[np.unique(cells, return_index=True)[1]]
        cell += 1
    return points

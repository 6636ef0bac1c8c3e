"""A chart's plot areas for the page. matplotlib draws a mark as one SVG path, as the PDF's cost is by the node.

The page sets the words around them as text, which stays legible on a phone.
"""

import io
from dataclasses import dataclass
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.colors import to_rgb
from matplotlib.path import Path
from matplotlib.transforms import Bbox, BboxTransform, IdentityTransform

from reportgen.arrays import Floats, true_runs
from reportgen.report.charts import (
    ACCENT,
    DASHES,
    GREY,
    GRID,
    LETTER,
    PAD,
    WIDTHS,
    Axis,
    Chart,
    Labels,
    Mark,
    Panel,
)
from reportgen.report.writers.axes import x_axis, y_axis

MOST_DOTS = 500


@dataclass(frozen=True)
class PlotArea:
    paths: list[dict[str, str]]
    """The attributes of each."""
    width: int
    gutter: int
    """The room that the value axis' labels need, with some to spare for a screen's larger type."""
    y_labels: tuple[str, ...]
    """Evenly spaced from the top of the plot area to its bottom."""
    x_labels: Labels
    hover: Labels
    """Their places are in percent of the width."""
    notes: list[tuple[float, float, str]]
    """In percent from the left and from the top."""


def draw_panels(chart: Chart, accent: str) -> list[tuple[Panel, PlotArea]]:
    x, width = x_axis(chart), WIDTHS[chart.size]
    pixels, areas = (width - 2 * PAD) / (x.high - x.low), list[PlotArea]()

    def placed(labels: Labels) -> Labels:
        return [(round(100 * (PAD + pixels * (at - x.low)) / width, 2), text) for at, text in labels]

    for panel in chart.panels:
        y, ticks = y_axis(panel), x.ticks if panel is chart.panels[-1] else ()
        levels, y_labels = [at for at, _ in y.ticks], tuple(label for _, label in reversed(y.ticks))
        grid = Mark("line", np.tile([x.low, x.high, np.nan], len(levels)), np.repeat(levels, 3), GRID, 0.8)
        below = y.low - (y.high - y.low) * 4 / (panel.height - 2 * PAD)
        guides = [grid, Mark("sticks", [at for at, _ in ticks], below, GREY, 0.8, base=y.low)] if x.ticks else []
        paths = _paths([*guides, *panel.marks], x, y, (width, panel.height), accent, chart.to_scale)
        gutter, hover = round(1.25 * LETTER * max(map(len, y_labels), default=0)) + 4, () if areas else chart.hover
        x_labels, notes = placed(_spaced_apart(ticks, pixels)), _notes(panel, x, y, (width, panel.height))
        areas.append(PlotArea(paths, width, gutter, y_labels, x_labels, placed(hover), notes))
    return list(zip(chart.panels, areas, strict=True))


def _to_pixels(x: Axis, y: Axis, size: tuple[int, int]) -> BboxTransform:
    return BboxTransform(Bbox([[x.low, y.low], [x.high, y.high]]), Bbox([(0, 0), size]).padded(-PAD))


def _notes(panel: Panel, x: Axis, y: Axis, size: tuple[int, int]) -> list[tuple[float, float, str]]:
    places = [(100 * _to_pixels(x, y, size).transform(note[:2]) / size, note[2]) for note in panel.notes]
    return [(round(left, 2), round(100 - bottom, 2), text) for (left, bottom), text in places]


def _paths(
    marks: list[Mark], x: Axis, y: Axis, size: tuple[int, int], accent: str, every_dot: bool
) -> list[dict[str, str]]:
    to_pixels = _to_pixels(x, y, size)
    renderer = RendererSVG(*size, text := io.StringIO())
    for piece in (piece for mark in marks for piece in mark.simplified(x, size[0]) if piece.points.size):
        _draw(piece, accent if piece.colour == ACCENT else piece.colour, to_pixels, renderer, every_dot)
    renderer.finalize()
    return [path.attrib for path in ElementTree.fromstring(text.getvalue()).iterfind("{*}path")]


def _spaced_apart(ticks: Labels, pixels: float) -> Labels:
    """Every label, or every second or third, so that none touches the next at so many pixels to a unit."""
    zero = next((index for index, (_, label) in enumerate(ticks) if label == "0"), 0)
    for stride in range(1, len(ticks)):
        pairs = pairwise(shown := ticks[zero % stride :: stride])
        if all((x2 - x1) * pixels > LETTER * len(one + two) / 2 + 5 for (x1, one), (x2, two) in pairs):
            return shown
    return ticks[:1]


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

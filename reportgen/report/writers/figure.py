"""A chart as a complete matplotlib figure, with its own title, axes and legend, to stand outside the page."""

from textwrap import fill
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from reportgen.report.charts import ACCENT, DASHES, GRID, Chart, Mark
from reportgen.report.writers.axes import x_axis, y_axis

POINTS = 0.75
"""In a pixel."""


def draw_figure(chart: Chart, accent: str) -> Figure:
    width, x = 7 if chart.size == "wide" else 3.4, x_axis(chart)
    heights = [max(panel.height, 70) / 75 for panel in chart.panels]
    figure = Figure((width, sum(heights) + 1.1), layout="constrained")
    figure.suptitle(_lettered(chart.title, 10 * width), size=10, weight="bold")
    column, drawn = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)[:, 0], {}
    for axes, panel, height in zip(column, chart.panels, heights, strict=True):
        for mark in panel.marks:
            drawn[mark] = tuple(_draw(axes, piece, accent) for piece in mark.simplified(x, 4000))
        for axis, ticks in ((axes.xaxis, x.ticks), (axes.yaxis, (y := y_axis(panel)).ticks)):
            axis.set_ticks([place for place, _ in ticks], [label for _, label in ticks], size=8)
        axes.set(xlim=(x.low, x.high), ylim=(y.low, y.high), axisbelow=True)
        axes.set_ylabel(_lettered(panel.y_title, 15 * height), size=8)
        axes.grid(axis="y", color=GRID)
        axes.spines[["top", "right"]].set_visible(False)
        for across, up, text in panel.notes:
            axes.text(across, up, _lettered(text, 80), size=7, ha="center", va="center")
        if chart.to_scale:
            axes.set_aspect("equal")
            axes.spines[:].set_visible(False)
    column[-1].set_xlabel(_lettered(chart.x_title, 14 * width), size=8)
    if keys := chart.legend:
        handles: list[Any] = [drawn[mark] if mark.shape == "rings" else drawn[mark][0] for mark in keys]
        labels = [_lettered(mark.label, 40) for mark in keys]
        figure.legend(handles, labels, loc="outside lower center", ncols=4, fontsize=8, frameon=False)
    return figure


def _draw(axes: Axes, mark: Mark, accent: str) -> Artist:
    (x, y, base), size = mark.points, POINTS * mark.size
    colour = accent if mark.colour == ACCENT else mark.colour
    if mark.shape == "band":
        return axes.fill_between(x, base, y, color=colour, linewidth=0)
    if mark.shape == "sticks":
        return axes.vlines(x, base, y, color=colour, linewidth=size)
    if mark.shape == "dots":
        return axes.plot(x, y, "o", color=colour, ms=size, mew=0, clip_on=False, in_layout=False)[0]
    return axes.plot(x, y, color=colour, linewidth=size, dashes=DASHES[mark.shape] or ())[0]


def _lettered(text: str, columns: float) -> str:
    """Wrapped, and with no dollar sign left to begin mathematics."""
    return fill(text, int(columns)).replace("$", r"\$")

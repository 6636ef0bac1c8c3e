"""A chart as a complete matplotlib figure, with its own title, axes and legend, to stand outside the page."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from reportgen.report.charts import ACCENT, DASHES, GREY, GRID, Axis, Chart, Mark, Panel
from reportgen.report.writers.figure_plan import EDGE, INCH, PIXEL, FigurePlan, Type
from reportgen.report.writers.text import printable


def draw_figure(chart: Chart, accent: str, own_font: Path | None = None) -> Figure:
    plan = FigurePlan(chart, own_font)
    letters, x = plan.letters, plan.x
    width, height, top = plan.width, plan.height, plan.top
    figure = Figure((width / INCH, height / INCH))
    for panel, y, high, y_title in zip(chart.panels, plan.ys, plan.heights, plan.y_titles, strict=True):
        top -= plan.gap + high
        axes = figure.add_axes((plan.left / width, top / height, plan.across / width, high / height))
        ticks = plan.x_ticks() if panel is chart.panels[-1] else ()
        _draw_axes(axes, Axis(x.low, x.high, ticks), y, letters, framed=not chart.to_scale)
        _draw_panel(axes, panel, x, accent, Type(0.85 * letters.size, own_font))
        axes.set_ylabel(y_title, **letters.style(y_title))
        axes.yaxis.set_label_coords(-plan.beside / plan.across, 0.5)
    axes.set_xlabel(plan.x_title, **letters.style(plan.x_title))
    axes.xaxis.set_label_coords(0.5, -plan.below / plan.heights[-1])
    style = plan.heading.style(plan.title, bold=True)
    figure.suptitle(plan.title, x=EDGE / width, y=1 - EDGE / height, ha="left", **style)
    if chart.legend:
        _draw_legend(figure, [_key(mark, accent) for mark in chart.legend], plan)
    return figure


def _draw_axes(axes: Axes, x: Axis, y: Axis, letters: Type, *, framed: bool) -> None:
    axes.tick_params(color=GREY, length=3, pad=2.5, width=0.6)
    for axis, ticks in ((axes.xaxis, x.ticks), (axes.yaxis, y.ticks)):
        labels = [printable(label) for _, label in ticks]
        axis.set_ticks([place for place, _ in ticks], labels, **letters.style("".join(labels)))
    pad = 0.015 * (y.high - y.low) * framed  # Or half of a line along the axis would be cut off.
    axes.set(xlim=(x.low, x.high), ylim=(y.low - pad, y.high + pad), axisbelow=True)
    axes.grid(axis="y", color=GRID, linewidth=0.6)
    axes.spines[:].set(color=GREY, linewidth=0.6, visible=False)
    axes.spines[["left", "bottom"]].set_visible(framed)


def _draw_panel(axes: Axes, panel: Panel, x: Axis, accent: str, letters: Type) -> None:
    pieces = (piece for mark in panel.marks for piece in mark.simplified(x, 4000) if piece.points.size)
    for piece in pieces:
        _draw(axes, piece, _colour(piece, accent)).set_zorder(3)  # All alike, so that they keep their order.
    for across, up, text in panel.notes:
        style = letters.style(text)
        axes.text(across, up, printable(text), ha="center", va="center", zorder=4, **style)


def _draw(axes: Axes, mark: Mark, colour: str) -> Artist:
    (x, y, base), size = mark.points, PIXEL * mark.size
    if mark.shape == "band":
        return axes.fill_between(x, base, y, color=colour, linewidth=0)
    if mark.shape == "sticks":
        return axes.vlines(x, base, y, color=colour, linewidth=size)
    if mark.shape == "dots":
        return axes.plot(x, y, "o", color=colour, ms=size, mew=0, clip_on=False)[0]
    return axes.plot(x, y, color=colour, linewidth=size, dashes=_dashes(mark))[0]


def _dashes(mark: Mark) -> list[float]:
    """matplotlib measures them in widths of the line."""
    return [length / mark.size for length in DASHES[mark.shape] or ()]


def _colour(mark: Mark, accent: str) -> str:
    return accent if mark.colour == ACCENT else mark.colour


def _key(mark: Mark, accent: str) -> Artist:
    colour, size = _colour(mark, accent), PIXEL * mark.size
    if mark.shape in ("dots", "rings"):
        face, rim = (colour, 0) if mark.shape == "dots" else ("white", 1.1)
        return Line2D([], [], ls="", marker="o", ms=size - rim, mfc=face, mec=colour, mew=rim)
    if mark.shape in DASHES or mark.shape == "outline":
        return Line2D([], [], color=colour, linewidth=size, dashes=_dashes(mark) if mark.shape in DASHES else ())
    if mark.shape == "sticks":
        return Line2D([], [], ls="", marker="|", ms=8, mec=colour, mew=size)
    return Patch(color=colour, linewidth=0)


def _draw_legend(figure: Figure, keys: Sequence[Artist], plan: FigurePlan) -> None:
    letters = plan.letters
    # matplotlib fills column by column, and a scale is read along the row.
    order = sorted(range(len(keys)), key=lambda index: index % plan.columns)
    legend = figure.legend(
        [keys[index] for index in order],
        [plan.keys[index] for index in order],
        title=plan.key_title,
        loc="lower center",
        ncols=plan.columns,
        frameon=False,
        fontsize=letters.size,
        borderaxespad=EDGE / letters.size,
        **{"columnspacing": 1.3, "handlelength": 1.8, "handletextpad": 0.6, "borderpad": 0},
    )
    for text in [legend.get_title(), *legend.get_texts()]:
        text.set(**letters.style(text.get_text()))

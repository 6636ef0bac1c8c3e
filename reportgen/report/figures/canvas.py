"""Marks on a plot area, drawn by matplotlib as one SVG path each, since the PDF's cost is by the node."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.colors import to_rgb
from matplotlib.path import Path
from matplotlib.transforms import Bbox, BboxTransform, IdentityTransform
from numpy.typing import ArrayLike

from reportgen.arrays import Floats, Ints, true_runs
from reportgen.report.figures.axes import Axis, value_axis
from reportgen.report.figures.lettering import Labels, as_one_line, spaced_apart, text_width

WIDE, THIRD = 620, 158
PAD = 5
"""Room around the plot area for marks that lie on its edge."""
MOST_DOTS = 500
GRID, BAND, WIDE_BAND, GREY, INK, CONTRAST = "#e4e7ea", "#ccd5dd", "#e6ebef", "#8a949e", "#39424b", "#c2570c"
DASHED, DOTTED = (5.0, 3.0), (1.5, 2.5)


@dataclass(frozen=True)
class Panel:
    paths: str
    width: int
    height: int
    y_labels: tuple[str, ...]
    """Evenly spaced from the top of the plot area to its bottom."""
    x_labels: Labels
    """Each with its place, in percent of the width."""
    hover: Labels = ()

    @property
    def x_line(self) -> str:
        """For paper, where the width is fixed."""
        return as_one_line(self.x_labels, self.width)

    @property
    def gutter(self) -> int:
        """The room that the value axis' labels need, with some to spare for a screen's larger type."""
        return round(1.12 * max(map(text_width, self.y_labels))) + 4

    @property
    def row_height(self) -> float:
        return (self.height - 2 * PAD) / (len(self.y_labels) - 1)


@dataclass(frozen=True)
class Mark:
    kind: str
    x: Floats
    y: Floats
    colour: str
    size: float = 0
    dashes: tuple[float, ...] | None = None
    y2: Floats | None = None


class Canvas:
    """Collects marks, in the data's units and in drawing order; `panel` fits the value axis around them."""

    def __init__(self, x_axis: Axis, height: int = 130, width: int = WIDE) -> None:
        self._x_axis, self._height, self._width = x_axis, height, width
        self._marks: list[Mark] = []

    def line(
        self, x: ArrayLike, y: ArrayLike, colour: str, width: float = 1.5, dashes: tuple[float, ...] | None = None
    ) -> None:
        """Open at the gaps. A value with a gap on each side shows as a dot."""
        x, y = thin(_floats(x), _floats(y), self._width // 2)
        alone = _alone(y)
        self._marks.append(Mark("line", x, y, colour, width, dashes))
        self.dots(x[alone], y[alone], colour, 2 * width + 0.5)

    def rule(self, y: float, colour: str = GREY, dashes: tuple[float, ...] | None = None) -> None:
        self.line([self._x_axis.low, self._x_axis.high], [y, y], colour, 1, dashes)

    def dots(self, x: ArrayLike, y: ArrayLike, colour: str, size: float = 4, hollow: bool = False) -> None:
        self._marks.append(Mark("dots", _floats(x), _floats(y), colour, size))
        if hollow:
            self.dots(x, y, "#ffffff", size - 3)

    def sticks(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str, width: float = 3) -> None:
        x, low, high = np.broadcast_arrays(_floats(x), _floats(low), _floats(high))
        self._marks.append(Mark("sticks", x, low, colour, width, y2=high))

    def band(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str = BAND) -> None:
        x, low, high = np.broadcast_arrays(_floats(x), _floats(low), _floats(high))
        alone = _alone(low + high)
        self._marks.append(Mark("band", x, low, colour, y2=high))
        self.sticks(x[alone], low[alone], high[alone], colour, 8)

    def bars(self, left: ArrayLike, right: ArrayLike, heights: ArrayLike, colour: str) -> None:
        x = np.column_stack([left, right, right]).ravel()
        self.band(x, 0, np.column_stack([heights, heights, np.full(np.shape(heights), np.nan)]).ravel(), colour)

    def panel(self, *, zero: bool = False, dated: bool = True, hover: Labels = ()) -> Panel:
        values = np.concatenate([part for mark in self._marks for part in (mark.y, mark.y2) if part is not None])
        y_axis = value_axis(values, min(max(self._height // 30, 1), 6), zero=zero)
        area = Bbox([[PAD, PAD], [self._width - PAD, self._height - PAD]])
        to_pixels = BboxTransform(Bbox([[self._x_axis.low, y_axis.low], [self._x_axis.high, y_axis.high]]), area)
        text = io.StringIO()
        renderer = RendererSVG(self._width, self._height, text)
        for mark in [*self._guides(y_axis, dated), *self._marks]:
            _draw(mark, to_pixels, renderer)
        renderer.finalize()
        return Panel(
            paths="".join(" ".join(path.split()) for path in re.findall(r"<path [^>]*/>", text.getvalue())),
            width=self._width,
            height=self._height,
            y_labels=tuple(label for _, label in reversed(y_axis.ticks)),
            x_labels=spaced_apart(self._placed(self._x_axis.ticks if dated else (), to_pixels), self._width),
            hover=self._placed(hover, to_pixels),
        )

    def _guides(self, y_axis: Axis, dated: bool) -> list[Mark]:
        """The grid, and a notch above each label of the horizontal axis. A chart without labels has neither."""
        x, y = (np.array([tick for tick, _ in axis.ticks]) for axis in (self._x_axis, y_axis))
        if not len(x):
            return []
        below = y_axis.low - (y_axis.high - y_axis.low) * 4 / (self._height - 2 * PAD)
        grid = Mark("line", np.tile([self._x_axis.low, self._x_axis.high, np.nan], len(y)), y.repeat(3), GRID, 0.8)
        notches = Mark("sticks", x, np.full(len(x), y_axis.low), GREY, 0.8, y2=np.full(len(x), below))
        return [grid, notches] if dated else [grid]

    def _placed(self, labels: Labels, to_pixels: BboxTransform) -> Labels:
        pixels = to_pixels.transform(np.array([(x, 0.0) for x, _ in labels]).reshape(-1, 2))[:, 0]
        return tuple(
            (round(100 * x / self._width, 2), text) for x, (_, text) in zip(pixels.tolist(), labels, strict=True)
        )


def thin(x: Floats, y: Floats, buckets: int) -> tuple[Floats, Floats]:
    """Keep the lowest and the highest point of each bucket, in order, so that no peak is lost."""
    if len(x) <= 2 * buckets:
        return x, y
    size = -(-len(x) // buckets)
    rows = np.r_[y, np.full(-len(y) % size, np.nan)].reshape(-1, size)
    missing = np.isnan(rows)
    extremes = np.column_stack(
        [np.where(missing, np.inf, rows).argmin(1), np.where(missing, -np.inf, rows).argmax(1)]
    )
    kept = np.unique(extremes + size * np.arange(len(rows))[:, None])
    return x[kept], y[kept]


def _alone(values: Floats) -> Ints:
    """The positions of the values that have a gap on each side."""
    starts, stops = true_runs(np.isfinite(values)).T
    return starts[stops - starts == 1]


def _floats(values: ArrayLike) -> Floats:
    return np.atleast_1d(np.asarray(values, dtype=float))


def _draw(mark: Mark, to_pixels: BboxTransform, renderer: RendererSVG) -> None:
    strokes = [stroke.round(1) for stroke in _strokes(mark, to_pixels) if len(stroke) > 1]
    if not strokes:
        return
    codes = np.full(sum(map(len, strokes)), Path.LINETO, Path.code_type)
    codes[np.cumsum([0, *map(len, strokes[:-1])])] = Path.MOVETO
    path = Path(np.concatenate(strokes), codes)
    path.should_simplify, path.simplify_threshold = mark.kind == "line" and len(codes) > 200, 0.3
    style = renderer.new_gc()
    style.set_foreground(mark.colour)
    style.set_linewidth(mark.size)
    style.set_joinstyle("round")
    style.set_capstyle("round" if mark.kind == "dots" else "butt")
    style.set_dashes(0, mark.dashes)
    renderer.draw_path(style, path, IdentityTransform(), to_rgb(mark.colour) if mark.kind == "band" else None)


def _strokes(mark: Mark, to_pixels: BboxTransform) -> Iterator[Floats]:
    points = to_pixels.transform(np.column_stack([mark.x, mark.y]))
    ends = points if mark.y2 is None else to_pixels.transform(np.column_stack([mark.x, mark.y2]))
    known = np.isfinite(points + ends).all(1)
    if mark.kind == "dots":
        # A very short stroke with round caps is a dot that stays round when the chart is stretched.
        dots = _spread_out(points[known])
        yield from np.stack([dots, dots + np.array([0.1, 0])], axis=1)
    elif mark.kind == "sticks":
        yield from np.stack([points[known], ends[known]], axis=1)
    else:
        for start, stop in true_runs(known):
            yield np.r_[points[start:stop], ends[start:stop][::-1]] if mark.kind == "band" else points[start:stop]


def _spread_out(points: Floats) -> Floats:
    """Of dots that would cover each other, one is drawn. A dot that stands apart is always kept."""
    cell = 2.0
    while len(points) > MOST_DOTS:
        cells = (points // cell).astype(np.int64) @ np.array([10_000, 1])
        points = points[np.unique(cells, return_index=True)[1]]
        cell += 1
    return points

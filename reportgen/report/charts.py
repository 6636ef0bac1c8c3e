"""A chart as data: its words, its axes and its marks, in the data's units. The writers draw it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from reportgen.arrays import Floats, true_runs
from reportgen.calendars import Calendar
from reportgen.report.numbers import Quantity

ACCENT = "accent"
"""Stands for the user's colour."""
GRID, BAND, WIDE_BAND, GREY, INK, CONTRAST = "#e4e7ea", "#ccd5dd", "#e6ebef", "#8a949e", "#39424b", "#c2570c"
ACROSS = (-np.inf, np.inf)
"""The x of a mark that runs from edge to edge."""
Shape = Literal["line", "dashed", "band", "sticks", "bars", "cells", "rings", "dots", "dotted", "outline"]
"""In the legend's order. An outline is a line that may run in any direction. Cells make a heat map."""
DASHES = {"line": None, "dashed": (5.0, 3.0), "dotted": (1.5, 2.5)}
WIDTHS = {"wide": 620, "third": 158}
PAD = 5
"""Room around the plot area for marks that lie on its edge."""
LETTER = 5.6
"""The usual width of a character in a label, in pixels."""
Labels = Sequence[tuple[float, str]]
"""Each with its place."""


@dataclass(frozen=True, eq=False)
class Mark:
    """Its coordinates broadcast against each other, and NaN leaves a gap."""

    shape: Shape
    x: ArrayLike
    y: ArrayLike
    colour: str = ACCENT
    size: float = 1.5
    """A stroke's or a dot's width in pixels, or a bar's or a cell's in units of x."""
    label: str = ""
    """Its words in the legend."""
    base: ArrayLike | None = None
    """Where a band, a stick or a bar begins."""
    told: Sequence[ArrayLike] | None = None
    """What pointing gives, where that is not what is drawn: `[values]`, or `[lows, highs]`."""
    names: Sequence[str] = ()
    """Of each point, where the x axis does not name it."""

    @cached_property
    def points(self) -> Floats:
        """Three rows: x, y and the base."""
        rows = np.broadcast_arrays(self.x, self.y, self.y if self.base is None else self.base)
        return np.array(rows, dtype=float).reshape(3, -1)

    @cached_property
    def values(self) -> Floats:
        """What the points stand for: a row of values, or two for the ends of ranges."""
        x, y, base = self.points
        if self.told is not None:
            return np.array(np.broadcast_arrays(x, *self.told)[1:], dtype=float)
        ranges = self.base is not None and np.ndim(self.base)
        return np.array([y - base] if self.shape == "bars" else [base, y] if ranges else [y])

    @property
    def edges(self) -> tuple[Floats, Floats]:
        """To the left and the right of each point. Only a bar or a cell has a width in x."""
        half = self.size / 2 if self.shape in ("bars", "cells") else 0
        return self.points[0] - half, self.points[0] + half

    def simplified(self, axis: "Axis", most: int) -> Iterator["Mark"]:
        """As dots, sticks, bands and lines of up to `most` points. A value between two gaps still shows."""
        if self.shape == "outline":
            yield Mark("line", self.x, self.y, self.colour, self.size)
            return
        if self.shape == "cells":
            yield self._joined_cells()
            return
        x, y, base = np.clip(self.points[0], axis.low, axis.high), *self.points[1:]
        if self.shape in DASHES:
            x, y = thin(x, y, most // 2)
            base = y
        starts, stops = true_runs(np.isfinite(y + base)).T
        alone = starts[stops - starts == 1]
        if self.shape == "bars":
            tops = np.column_stack([y, y, np.full(len(y), np.nan)]).ravel()
            yield Mark("band", np.column_stack([*self.edges, x]).ravel(), tops, self.colour, base=base.repeat(3))
            return
        yield Mark("dots" if self.shape == "rings" else self.shape, x, y, self.colour, self.size, base=base)
        if self.shape == "rings":
            yield Mark("dots", x, y, "#ffffff", self.size - 3)
        elif self.shape == "band":
            yield Mark("sticks", x[alone], y[alone], self.colour, 8, base=base[alone])
        elif self.shape in DASHES:
            yield Mark("dots", x[alone], y[alone], self.colour, 2 * self.size + 0.5)

    def _joined_cells(self) -> "Mark":
        """Neighbours in a row are one stretch of a band."""
        (left, right), y = self.edges, self.points[1]
        apart = (left[1:] != right[:-1]) | (y[1:] != y[:-1])
        first, last = np.r_[True, apart][: len(y)], np.r_[apart, True][: len(y)]
        x, rows = np.column_stack([left[first], right[last], right[last]]), y[first, None] + [0, 0, np.nan]
        return Mark("band", x.ravel(), rows.ravel() + 0.45, self.colour, base=rows.ravel() - 0.45)


@dataclass(frozen=True)
class Panel:
    y_title: str
    marks: Sequence[Mark]
    """In drawing order."""
    height: int = 130
    zero: bool = False
    """Whether the value axis must hold zero."""
    y: "Axis | None" = None
    """The value axis, where it is not fitted to the marks."""
    notes: Sequence[tuple[float, float, str]] = ()
    """Words inside the plot area, each centred on its x and y."""
    units: Quantity | None = None
    """In which pointing gives the values. Without them they are bare numbers."""
    reach: Sequence[float] = ()
    """Further values that the axis must hold, so that several charts share a scale."""


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: Labels = ()
    names: Sequence[str] = ()
    """Of the places 0, 1, 2 and so on, for a reader who points at one."""


@dataclass(frozen=True)
class TimeAxis:
    """Its places count periods from the calendar's number `origin`, as a series' positions do."""

    calendar: Calendar
    origin: int
    first: int
    last: int


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    alt: str
    x: Axis | TimeAxis | Literal["values", "lags"]
    """An axis of values or lags is fitted to the marks."""
    panels: Sequence[Panel]
    """One above another, on the same x."""
    x_title: str = ""
    size: Literal["wide", "third"] = "wide"
    to_scale: bool = False
    """A map: a unit is as long across as it is upwards, every dot is drawn, and the legend shows their sizes."""
    explained: bool = False
    """Whether the words above it say what its marks are, so that the page leaves out its legend."""
    name: str = ""
    """Names its file, where its place in the section changes from run to run."""

    @property
    def legend(self) -> list[Mark]:
        """The named marks that have something to show."""
        named = (mark for panel in self.panels for mark in panel.marks if mark.label)
        shown = (mark for mark in named if np.isfinite(mark.points[1]).any())
        return sorted(shown, key=legend_order)


def legend_order(mark: Mark) -> tuple[int, bool]:
    return get_args(Shape).index(mark.shape), mark.colour == WIDE_BAND


def named_axis(names: Sequence[str], most: int = 8) -> Axis:
    """Places 0, 1, 2 and so on."""
    return Axis(-0.5, len(names) - 0.5, tuple(enumerate(names))[:: -(-len(names) // most)], names)


def thin(x: Floats, y: Floats, buckets: int) -> tuple[Floats, Floats]:
    """Keep the lowest and the highest point of each bucket, in order, so that no peak is lost."""
    if len(x) <= 2 * buckets:
        return x, y
    size = -(-len(x) // buckets)
    rows = np.r_[y, np.full(-len(y) % size, np.nan)].reshape(-1, size)
    extremes = [np.nan_to_num(rows, nan=np.inf).argmin(1), np.nan_to_num(rows, nan=-np.inf).argmax(1)]
    kept = np.unique(np.column_stack(extremes) + size * np.arange(len(rows))[:, None])
    return x[kept], y[kept]

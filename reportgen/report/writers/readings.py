"""What a chart tells a reader who points at it. It follows from the marks, so a section needs no code for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.report.charts import Axis, Chart, Mark, Panel, TimeAxis, legend_order, thin
from reportgen.report.numbers import Quantity
from reportgen.report.periods import Periods
from reportgen.series.measure import Measure

MOST_PLACES, NEWEST = 1200, 100
"""Of more places than pixels, the highest and the lowest of each stretch answer, and all the newest."""


@dataclass(frozen=True)
class Readout:
    labels: list[str]
    places: Floats
    """A row for each reading: its x and its y in the first panel."""
    texts: list[Sequence[str]]
    """For each reading its name, and then a value, or nothing, for each label."""
    scattered: bool = False
    """Whether several may share an x."""


def read_chart(chart: Chart) -> Readout | None:
    if named := [mark for mark in chart.panels[0].marks if len(mark.names)]:
        return _by_point(chart.panels[0], named)
    has_names = isinstance(chart.x, TimeAxis) or chart.x == "lags" or (isinstance(chart.x, Axis) and chart.x.names)
    return _by_place(chart) if has_names else None


def _by_point(panel: Panel, marks: list[Mark]) -> Readout:
    """In reading order."""
    texts: list[Sequence[str]] = []
    for mark in marks:
        values = [""] * len(mark.names) if mark.told is None else _texts(mark.values, _units(panel, marks))
        texts += zip(mark.names, values, strict=True)
    places = np.concatenate([mark.points[:2].T for mark in marks])
    order = np.lexsort((places[:, 0], -places[:, 1]))
    return Readout([panel.y_title], places[order], [texts[index] for index in order], scattered=True)


def _by_place(chart: Chart) -> Readout | None:
    told = [(panel, mark) for panel in chart.panels for mark in _telling(panel)]
    if not told:
        return None
    places = np.unique(np.concatenate([_placed(mark)[0] for _, mark in told]))
    heights = np.full(len(places), np.nan)
    for mark in reversed(_telling(chart.panels[0])):
        at, known = _placed(mark)
        heights[np.searchsorted(places, at)] = mark.points[1, known]
    if len(places) > MOST_PLACES:
        older = thin(np.arange(len(places) - NEWEST, dtype=float), heights[:-NEWEST], (MOST_PLACES - NEWEST) // 2)
        kept = np.r_[older[0].astype(int), len(places) - NEWEST : len(places)]
        places, heights = places[kept], heights[kept]
    columns = [column for panel in chart.panels for column in _columns(panel, places)]
    texts = zip(_names(chart, places), *(values for _, values in columns), strict=True)
    return Readout([label for label, _ in columns], np.column_stack([places, heights]), list(texts))


def _telling(panel: Panel) -> list[Mark]:
    """Guides that run across the chart, or stand between two places, tell nothing."""
    marks = (mark for mark in panel.marks if len(_placed(mark)[0]))
    return sorted(marks, key=lambda mark: (not mark.label, legend_order(mark)))


def _placed(mark: Mark) -> tuple[Ints, Ints]:
    """The whole places at which the mark has a value, and which of its points those are."""
    x = np.nan_to_num(mark.points[0], nan=0.5, posinf=0.5, neginf=0.5)
    known = np.flatnonzero((abs(x - x.round()) < 0.49) & np.isfinite(mark.values).all(0))
    return x[known].round().astype(int), known


def _columns(panel: Panel, places: Ints) -> list[tuple[str, list[str]]]:
    """A mark without a label goes by the axis' title, and is silent where it only repeats another."""
    marks, columns = _telling(panel), list[tuple[str, list[str]]]()
    for mark in marks:
        at, known = _placed(mark)
        shown, column = np.isin(at, places), [""] * len(places)
        texts = _texts(mark.values[:, known[shown]], _units(panel, marks))
        for index, text in zip(np.searchsorted(places, at[shown]).tolist(), texts, strict=True):
            if mark.label or not any(other[index] == text for _, other in columns):
                column[index] = text
        columns.append((mark.label or panel.y_title, column))
    return [(label, column) for label, column in columns if any(column)]


def _units(panel: Panel, marks: list[Mark]) -> Quantity:
    if panel.units:
        return panel.units
    values = np.concatenate([mark.values.ravel() for mark in marks])
    values = values[np.isfinite(values)]
    return Quantity("", Measure(), float(values.std()) if len(values) else None, bool((values % 1 == 0).all()))


def _texts(values: Floats, units: Quantity) -> list[str]:
    formatted = cache(units.value if len(values) == 1 else units.between)
    known = np.isfinite(values.sum(0)).tolist()
    return [formatted(*ends) if finite else "" for ends, finite in zip(values.T.tolist(), known, strict=True)]


def _names(chart: Chart, places: Ints) -> Sequence[str]:
    if isinstance(axis := chart.x, TimeAxis):
        return [*map(Periods(axis.calendar).short, axis.calendar.iso(axis.origin + places))]
    return [axis.names[at] if isinstance(axis, Axis) else f"{chart.x_title}: {at}" for at in places.tolist()]

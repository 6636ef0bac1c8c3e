"""What a chart tells a reader who points at it. It follows from the marks, so a section needs no code for it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.calendars import Calendar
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


class Told(NamedTuple):
    """A mark's points that have a value, and stand at a whole place."""

    label: str
    places: Ints
    heights: Floats
    values: Floats


def read_chart(chart: Chart) -> Readout | None:
    if named := [mark for mark in chart.panels[0].marks if len(mark.names)]:
        return _by_point(chart.panels[0], named)
    has_names = isinstance(chart.x, TimeAxis) or chart.x == "lags" or (isinstance(chart.x, Axis) and chart.x.names)
    return _by_place(chart) if has_names else None


def _by_point(panel: Panel, marks: list[Mark]) -> Readout:
    """In reading order."""
    texts: list[Sequence[str]] = []
    units = _units(panel, [mark.values for mark in marks])
    for mark in marks:
        values = [""] * len(mark.names) if mark.told is None else _texts(mark.values, units)
        texts += zip(mark.names, values, strict=True)
    places = np.concatenate([mark.points[:2].T for mark in marks])
    order = np.lexsort((places[:, 0], -places[:, 1]))
    return Readout([panel.y_title], places[order], [texts[index] for index in order], scattered=True)


def _by_place(chart: Chart) -> Readout | None:
    panels = [_telling(panel) for panel in chart.panels]
    if not any(panels):
        return None
    everywhere = np.concatenate([one.places for told in panels for one in told])
    first = everywhere.min()
    heights = np.full(everywhere.max() - first + 1, np.nan)
    for one in reversed(panels[0]):
        heights[one.places - first] = one.heights
    places = _thinned(np.flatnonzero(np.bincount(everywhere - first)), heights) + first
    columns = [column for pair in zip(chart.panels, panels, strict=True) for column in _columns(*pair, places)]
    texts = zip(_names(chart, places), *(values for _, values in columns), strict=True)
    return Readout(
        [label for label, _ in columns], np.column_stack([places, heights[places - first]]), list(texts)
    )


def _thinned(places: Ints, heights: Floats) -> Ints:
    if len(places) <= MOST_PLACES:
        return places
    older = places[:-NEWEST]
    extremes = thin(older.astype(float), heights[older], (MOST_PLACES - NEWEST) // 2)[0]
    return np.r_[extremes.astype(int), places[-NEWEST:]]


def _telling(panel: Panel) -> list[Told]:
    """Guides that run across the chart, or stand between two places, tell nothing."""
    found = []
    for mark in sorted(panel.marks, key=lambda mark: (not mark.label, legend_order(mark))):
        x = np.where(np.isfinite(mark.points[0]), mark.points[0], 0.5)
        known = (abs(x - x.round()) < 0.49) & np.isfinite(mark.values.sum(0))
        found.append(Told(mark.label, x[known].round().astype(int), mark.points[1, known], mark.values[:, known]))
    return [one for one in found if len(one.places)]


def _columns(panel: Panel, told: list[Told], places: Ints) -> list[tuple[str, list[str]]]:
    """A mark without a label goes by the axis' title, and is silent where it only repeats another."""
    columns, units = list[tuple[str, list[str]]](), _units(panel, [one.values for one in told])
    for one in told:
        shown, column = np.isin(one.places, places), [""] * len(places)
        rows = np.searchsorted(places, one.places[shown]).tolist()
        for row, text in zip(rows, _texts(one.values[:, shown], units), strict=True):
            if one.label or not any(other[row] == text for _, other in columns):
                column[row] = text
        columns.append((one.label or panel.y_title, column))
    return [(label, column) for label, column in columns if any(column)]


def _units(panel: Panel, told: list[Floats]) -> Quantity:
    if panel.units:
        return panel.units
    values = np.concatenate([[], *(some.ravel() for some in told)])
    values = values[np.isfinite(values)]
    return Quantity("", Measure(), float(values.std()) if len(values) else None, bool((values % 1 == 0).all()))


def _texts(values: Floats, units: Quantity) -> list[str]:
    formatted = _formatter(units, ranges=len(values) > 1)
    known = np.isfinite(values.sum(0)).tolist()
    return [formatted(*ends) if finite else "" for ends, finite in zip(values.T.tolist(), known, strict=True)]


@lru_cache(8)
def _formatter(units: Quantity, *, ranges: bool) -> Callable[..., str]:
    """Several charts of a report show the same values."""
    return lru_cache(2 * MOST_PLACES)(units.between if ranges else units.value)


@lru_cache(4)
def _namer(calendar: Calendar) -> Callable[[str], str]:
    return lru_cache(2 * MOST_PLACES)(Periods(calendar).short)


def _names(chart: Chart, places: Ints) -> Sequence[str]:
    if isinstance(axis := chart.x, TimeAxis):
        return [*map(_namer(axis.calendar), axis.calendar.iso(axis.origin + places))]
    return [axis.names[at] if isinstance(axis, Axis) else f"{chart.x_title}: {at}" for at in places.tolist()]

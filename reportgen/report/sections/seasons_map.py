"""The seasons as rows of a heat map. A record with empty winters is mostly gaps when it is drawn as one line."""

from dataclasses import replace
from math import floor, log10

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.calendars import Cycle
from reportgen.report.charts import PAD, Axis, Chart, Mark, Panel
from reportgen.report.document import Parts
from reportgen.report.sections.shared import cycle_axis
from reportgen.report.subject import Subject
from reportgen.report.wording import Wording

FEWEST_SEASONS, MOST_SEASONS, MOST_CELLS = 3, 40, 53
SHADES = ("#fbeec1", "#f9cf79", "#f2a03d", "#d9661c", "#a23410", "#4f1406")
LIMITS = (0.2, 0.4, 0.6, 0.8, 0.95)
"""The quantiles at which the shade changes. The darkest is for the peaks."""


def write(subject: Subject, say: Wording) -> Parts:
    series = subject.series
    if not subject.extent.off_season:
        return
    year, known = Cycle("year", series.calendar.per_year), np.flatnonzero(np.isfinite(series.usable))
    seasons, slots = series.place(year, known)
    if len(np.unique(seasons[recent := seasons > seasons[-1] - MOST_SEASONS])) < FEWEST_SEASONS:
        return
    known, seasons, width = known[recent], seasons[recent], -(-year.slots // MOST_CELLS)
    columns = np.minimum(slots[recent] // width, year.slots // width - 1)
    starts = np.flatnonzero(np.r_[True, (np.diff(columns) != 0) | (np.diff(seasons) != 0)])
    stops = np.r_[starts[1:], len(known)]
    values = np.add.reduceat(series.usable[known], starts) / (stops - starts)
    x, names = width * columns[starts] + (width - 1) / 2, _names(subject, known[starts], known[stops - 1], say)
    marks = [
        Mark("cells", x[at], -seasons[starts[at]], shade, width, key, told=[values[at]], names=names[at].tolist())
        for shade, key, at in _classes(subject, values, say)
    ]
    say = say.about(first=seasons[0], last=seasons[-1])
    panel = Panel(say("map.y.means" if width > 1 else "map.y.values"), marks, units=subject.units)
    axis, (low, high) = cycle_axis(subject, "year", year.slots), (x.min() - width / 2, x.max() + width / 2)
    axis = Axis(low, high, [tick for tick in axis.ticks if low <= tick[0] <= high])
    yield Chart(say("map.title"), say("map.alt"), axis, [_with_rows(subject, panel, seasons[0], seasons[-1])])


def _with_rows(subject: Subject, panel: Panel, first: int, last: int) -> Panel:
    rows = int(last - first + 1)
    stride = 1 if rows <= 20 else 2
    ticks = [(-year, subject.periods.season(year)) for year in range(last, first - 1, -stride)]
    height = rows * (18 if rows < 9 else 13 if stride == 1 else 7) + 2 * PAD
    return replace(panel, height=height, y=Axis(-last - 0.5, 0.5 - first, ticks))


def _names(subject: Subject, firsts: Ints, lasts: Ints, say: Wording) -> np.ndarray:
    ends = zip(*(map(subject.periods.short, subject.series.dates(at)) for at in (firsts, lasts)), strict=True)
    return np.array([start if start == end else say("map.mean", start=start, end=end) for start, end in ends])


def _classes(subject: Subject, values: Floats, say: Wording) -> list[tuple[str, str, Ints]]:
    """Each shade, with its words and its cells."""
    limits = _round_limits(np.unique(values))
    keys = [say("map.under", limit=limit) for limit in limits[:1]] or [subject.units.value(values[0])]
    keys += [say("map.from", limit=limit) for limit in limits]
    shades = [SHADES[round(at)] for at in np.linspace(0, len(SHADES) - 1, len(keys))]
    classes = np.searchsorted(limits, values, "right")
    return [(shades[at], key, np.flatnonzero(classes == at)) for at, key in enumerate(keys)]


def _round_limits(distinct: Floats) -> list[float]:
    """Each is as round as its distance from the one below allows."""
    limits = np.quantile(distinct, LIMITS, method="higher")
    steps = zip(limits.tolist(), np.diff(np.r_[distinct[0], limits]).tolist(), strict=True)
    rounded = {round(limit, -floor(log10(step))) for limit, step in steps if step}
    return sorted(limit for limit in rounded if distinct[0] < limit <= distinct[-1]) or distinct[1:][-1:].tolist()

"""Charts of the series against time."""

import numpy as np

from reportgen.analysis.findings.description import Decomposition, MovingAverage
from reportgen.analysis.findings.forecast import Forecast
from reportgen.analysis.findings.latest import Band, Latest, Usual
from reportgen.analysis.findings.models import Fit
from reportgen.analysis.findings.trend import Settling
from reportgen.arrays import Ints, take
from reportgen.report.figures.axes import time_axis
from reportgen.report.figures.canvas import (
    BAND,
    CONTRAST,
    DASHED,
    DOTTED,
    GREY,
    INK,
    WIDE_BAND,
    Canvas,
    Panel,
    thin,
)
from reportgen.report.figures.subject import Subject
from reportgen.series.series import Series, Status

HEADLINE_HEIGHT = 260
MOST_MARKERS = 60
MOST_HOVER_POINTS = 1500
TURNS_SHOWN = {"year": 1, "week": 6, "day": 2}


def draw_season_so_far(subject: Subject, latest: Latest, usual: Usual, band: Band, weekly: bool) -> list[Panel]:
    """Page one: this season over the band of past ones. A whole year with a `weekly` pattern would be a comb."""
    series = subject.series
    cycle = next(cycle for cycle in series.calendar.cycles if cycle.name == usual.cycle)
    turns_shown = 1 if series.calendar.subdaily and cycle.name == "week" else TURNS_SHOWN[cycle.name]
    near = latest.position + np.arange(-turns_shown * cycle.slots - 1, cycle.slots + 2)
    turns, slots = series.place(cycle, near)
    turn = turns[near == latest.position][0]
    # A season that has only just begun is shown with the end of the last.
    lead_in = (near <= latest.position) & (near >= latest.position - cycle.slots // 4)
    provisional = (near > latest.position) & (near <= series.sampled[-1])
    shown = ((turns > turn - turns_shown) & (turns <= turn)) | lead_in | provisional
    if weekly and cycle.name == "year":
        shown &= (near > latest.position - 91) & (near <= latest.position + 14)
    positions, slots = near[shown], slots[shown]
    # The months in which nobody ever samples would be blank.
    filled = np.flatnonzero(np.isfinite(band.median[slots]) | np.isfinite(take(series.value, positions)))
    positions, slots = positions[filled[0] : filled[-1] + 1], slots[filled[0] : filled[-1] + 1]
    canvas = Canvas(time_axis(series, positions[0], positions[-1]), HEADLINE_HEIGHT)
    canvas.band(positions, band.low[slots], band.high[slots])
    canvas.line(positions, band.median[slots], INK, 1, DASHED)
    return _with_headline(subject, canvas, positions)


def draw_whole_story(subject: Subject) -> list[Panel]:
    """Page one, for a series without seasons: its history, trend and outlook."""
    series, findings = subject.series, subject.findings
    ahead = findings.forecast if isinstance(findings.forecast, Forecast) else None
    last = max(len(series) - 1, ahead.periods[-1].position if ahead else 0)
    canvas = Canvas(time_axis(series, 0, last), HEADLINE_HEIGHT)
    if ahead:
        _add_forecast(canvas, ahead)
    # A line on page one would be read as a trend.
    if findings.trend.step or findings.trend.verdict in ("rising", "falling"):
        _add_trend(subject, canvas)
    return _with_headline(subject, canvas, np.arange(last + 1))


def draw_history(subject: Subject, average: MovingAverage) -> list[Panel]:
    canvas = _observed(subject, GREY)
    canvas.line(subject.series.positions, average.trailing, CONTRAST, 1.3, DASHED)
    canvas.line(subject.series.positions, average.centred, subject.accent, 2)
    return [canvas.panel()]


def draw_decomposition(subject: Subject, parts: Decomposition) -> list[Panel]:
    panels = []
    for part in (parts.trend, parts.seasonal, parts.remainder):
        canvas = subject.timeline(58)
        canvas.line(subject.series.positions, part, subject.accent, 1.2 if len(part) < 500 else 0.8)
        panels.append(canvas.panel(dated=part is parts.remainder))
    return panels


def draw_trend(subject: Subject) -> list[Panel]:
    canvas = _observed(subject, GREY)
    _add_trend(subject, canvas)
    return [canvas.panel()]


def draw_settling(subject: Subject, settling: Settling) -> list[Panel]:
    widths = settling.high - settling.low
    # The first intervals can be so wide that they would flatten the rest.
    shown = slice(min(int(np.argmax(widths <= 8 * widths[-1])), len(widths) - 3), None)
    positions = settling.positions[shown]
    canvas = Canvas(time_axis(subject.series, positions[0], positions[-1]), 100)
    canvas.band(positions, settling.low[shown], settling.high[shown])
    canvas.rule(0, INK)
    canvas.line(positions, settling.estimate[shown], subject.accent, 2)
    return [canvas.panel()]


def draw_outlook(subject: Subject, forecast: Forecast) -> list[Panel]:
    series, last = subject.series, forecast.periods[-1].position
    positions = np.arange(series.sampled[-max(3 * forecast.horizon, 30) :][0], len(series))
    canvas = Canvas(time_axis(series, positions[0], max(last, positions[-1])), 150)
    _add_forecast(canvas, forecast)
    _add_values(series, canvas, positions, subject.accent, 1.5)
    return [canvas.panel()]


def draw_fitted(subject: Subject, fit: Fit) -> list[Panel]:
    canvas = _observed(subject, GREY)
    canvas.line(subject.series.positions, fit.fitted, subject.accent, 1.6 if len(fit.fitted) < 500 else 1)
    return [canvas.panel()]


def _observed(subject: Subject, colour: str) -> Canvas:
    canvas = subject.timeline(130)
    _add_values(subject.series, canvas, subject.series.positions, colour, 1, markers=False)
    return canvas


def _add_values(
    series: Series, canvas: Canvas, positions: Ints, colour: str, width: float, markers: bool = True
) -> None:
    values, status = take(series.value, positions), take(series.status, positions)
    canvas.line(positions, take(series.usable, positions), colour, width)
    if markers and len(positions) <= MOST_MARKERS:
        canvas.dots(positions[status == Status.OBSERVED], values[status == Status.OBSERVED], colour, 4.5)
    canvas.dots(
        positions[status == Status.FILLED],
        values[status == Status.FILLED],
        CONTRAST,
        5.5 if len(positions) <= MOST_MARKERS else 3,
    )
    canvas.dots(positions[status == Status.PARTIAL], values[status == Status.PARTIAL], colour, 7.5, hollow=True)


def _add_trend(subject: Subject, canvas: Canvas) -> None:
    trend = subject.findings.trend
    line = trend.step.line if trend.step else trend.line
    if line is not None:
        canvas.line(subject.series.positions, line, CONTRAST, 1.8, DASHED)


def _add_forecast(canvas: Canvas, forecast: Forecast) -> None:
    positions = np.arange(forecast.periods[0].position, forecast.periods[-1].position + 1)
    table = np.full((len(positions), 5), np.nan)
    for period in forecast.periods:
        table[period.position - positions[0]] = period.lo95, period.hi95, period.lo80, period.hi80, period.forecast
    canvas.band(positions, table[:, 0], table[:, 1], WIDE_BAND)
    canvas.band(positions, table[:, 2], table[:, 3], BAND)
    canvas.line(positions, table[:, 4], INK, 1.4, DASHED)


def _with_headline(subject: Subject, canvas: Canvas, positions: Ints) -> list[Panel]:
    """Add the values, the latest one, the user's threshold and the effort beneath."""
    series, latest = subject.series, subject.findings.latest
    _add_values(series, canvas, positions, subject.accent, 2 if len(positions) <= 150 else 1.1)
    if latest:
        canvas.dots(latest.position, latest.value, subject.accent, 9)
        if latest.threshold:
            canvas.rule(latest.threshold.value, CONTRAST, DOTTED)
    panel = canvas.panel(dated=series.effort is None, hover=_hover(subject, positions))
    if series.effort is None:
        return [panel]
    effort = Canvas(time_axis(series, positions[0], positions[-1]), 46)
    effort.bars(
        positions - 0.4, positions + 0.4, take(np.where(series.effort > 0, series.effort, np.nan), positions), GREY
    )
    return [panel, effort.panel(zero=True)]


def _hover(subject: Subject, positions: Ints) -> tuple[tuple[float, str], ...]:
    series = subject.series
    positions = positions[(positions >= 0) & (positions < len(series))]
    kept, _ = thin(positions.astype(float), series.value[positions], MOST_HOVER_POINTS // 2)
    points = []
    for position, date in zip(kept.astype(int).tolist(), series.dates(kept.astype(int)), strict=True):
        value, status = float(series.value[position]), Status(series.status[position])
        words = [] if status == Status.NOT_SAMPLED else [subject.units.amount(value)]
        words += [] if status == Status.OBSERVED else [status.label]
        points.append((position, f"{subject.periods.short(date)}: {', '.join(words)}"))
    return tuple(points)

"""The record as a whole, and year by year."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from reportgen.analysis.findings.description import MovingAverage, Year
from reportgen.report.charts import CONTRAST, Chart, Mark, Panel, named_axis
from reportgen.report.document import DataTable, Paragraph, Parts
from reportgen.report.numbers import Formatted, number
from reportgen.report.sections import seasons_map
from reportgen.report.sections.shared import over_record
from reportgen.report.subject import Subject
from reportgen.report.wording import Wording


def write(subject: Subject, say: Wording) -> Parts:
    if not (description := subject.varied):
        return
    summary, average, positions = description.summary, description.moving_average, subject.series.positions
    high = say("when", count=summary.highest_ties, date=summary.highest.date)
    low = say("when", count=summary.lowest_ties, date=summary.lowest.date)
    conditions = {"extremes": True, "middle": True, "filled": subject.extent.filled}
    conditions["imprecise"] = int(subject.series.imprecise.sum())
    yield say.paragraph(conditions, "answer", high=high, low=low)
    yield from seasons_map.write(subject, say)
    if isinstance(average, MovingAverage):
        marks = [
            Mark("dashed", positions, average.trailing, CONTRAST, 1.3, say("key.trailing")),
            Mark("line", positions, average.centred, size=2, label=say("key.centred", count=average.width)),
        ]
        yield over_record(subject, say("peak", count=summary.highest_ties), say("record_alt"), marks)
    say, years = say.about(turn="year" if subject.series.season_start == 1 else "season"), description.years
    if len(whole := [year for year in years if year.complete]) > 1:
        name = "last.amount" if subject.series.measure.additive else "last.level"
        yield Paragraph(say(name, last=whole[-1], before=whole[-2]))
    if len(years) > 2:
        yield _years_chart(subject, years, whole, say)
    yield _years_table(subject, years, say)


def _years_chart(subject: Subject, years: Sequence[Year], whole: Sequence[Year], say: Wording) -> Chart:
    title, span = say("no_best"), range(years[0].year, years[-1].year + 1)
    if len(whole) > 1:
        top, value = max(whole, key=lambda year: year.mean), subject.units.value
        title = say("best", top=top, count=sum(value(year.mean) == value(top.mean) for year in whole))
    x, means = np.arange(len(span)), np.full((2, len(span)), np.nan)
    for year in years:
        means[int(year.complete), year.year - span[0]] = year.mean
    marks = [
        Mark("line", x, means[1], size=1.2),
        Mark("dots", x, means[1], size=6.5),
        Mark("rings", x, means[0], size=7.5, label=say("key.part")),
    ]
    zero = bool(np.nanmax(means) > 1.5 * np.nanmin(means) > 0)
    panel = Panel(say("years.y"), marks, 90, zero, units=subject.units)
    return Chart(title, say("years.alt"), named_axis([subject.periods.season(year) for year in span]), [panel])


def _years_table(subject: Subject, years: Sequence[Year], say: Wording) -> DataTable:
    measure, value, periods = subject.series.measure, subject.units.value, subject.periods
    has_totals = bool(measure.additive or measure.per) and any(year.total is not None for year in years)
    wanted, rows = [True, True, True, has_totals, any(year.effort is not None for year in years), True, True], []
    for year in years:
        season = periods.season(year.year)
        name = season if year.complete else say("years.part", year=season)
        cells = [Formatted(name, {"": season, "full": year.complete}), number(year.periods), value(year.mean)]
        cells += [(number if measure.per else value)(year.total), number(year.effort), value(year.peak.value)]
        rows.append(list(compress([*cells, periods.short(year.peak.date)], wanted)))
    say = say.about(effort=say("effort.traps" if measure.trapped else "summed"))
    say = say.about(total=say("total.pools" if measure.is_infection_rate else "total.plain"))
    table = say.table("table", rows, on_paper=slice(-24, None))
    return replace(table, header=list(compress(table.header, wanted)))

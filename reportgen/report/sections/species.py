"""What the catch is made of, and what each main species did."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.findings.fieldwork import Composition, OwnCourse, Species
from reportgen.report.charts import Axis, Chart, Mark, Panel, named_axis
from reportgen.report.document import Bullets, Cluster, DataTable, Paragraph, Parts
from reportgen.report.numbers import MISSING, Formatted, listing, number, share
from reportgen.report.periods import day
from reportgen.report.sections import course
from reportgen.report.subject import Subject
from reportgen.report.wording import Wording, joined

COLOURS = ("#1f5f8b", "#e69f00", "#009e73", "#cc79a7", "#7cc3ea", "#b8430b")
OTHERS = "#ccd5dd"
ON_PAPER, MOST_NAMED = 15, 8
SHIFT, ENOUGH = 0.1, 100
"""A share that moved by so much between the first and the last whole year with so large a catch is told."""
LAST_YEARS = slice(-10, None)
"""Of the table of shares, on paper. The chart above it has every year."""


def write(subject: Subject, say: Wording) -> Parts:
    if not (species := subject.findings.species):
        return
    years, main = subject.findings.composition, [one for one in species if one.own]
    yield Paragraph(joined(_commonest(species, say), _shift(main, years, say)), "answer")
    yield Paragraph(_newly_seen(subject, species, say))
    if len(years) > 1:
        yield _composition_chart(subject, main, say)
        yield Cluster("fold", [_years_table(subject, main, say)], say("years.heading"))
    table = _table(subject, species, say)
    yield Cluster("fold", [table], say("fold", count=len(species))) if len(species) > ON_PAPER else table
    if len(subject.series.sampled) > 2:
        yield from _main_species(subject, say)


def _commonest(species: Sequence[Species], say: Wording) -> str:
    top, second = species[:2]
    tied = share(top.share) == share(second.share)
    others = [say("with_share", one=one) for one in species[1 + tied : 3]]
    found = {"tied" if tied else "commonest": True, "next": others}
    return say.those(found, kinds=len(species), top=top, second=second, others=others)


def _shift(main: Sequence[Species], years: Sequence[Composition], say: Wording) -> str:
    if any(one.own and one.own.unrecorded for one in main):
        return say("uneven")
    if len(whole := [year for year in years if year.complete and year.total >= ENOUGH]) < 2:
        return ""
    before, after = (np.array(year.shares, float) for year in (whole[0], whole[-1]))
    most = int(abs(after - before).round(9).argmax())
    values = {"before": before[most], "after": after[most], "first": whole[0].year, "last": whole[-1].year}
    return say.those({"shift": abs(after - before)[most] >= SHIFT}, name=main[most].name, **values)


def _newly_seen(subject: Subject, species: Sequence[Species], say: Wording) -> str:
    new = sorted((one for one in species if one.new), key=lambda one: one.first, reverse=True)
    found = {
        "new": len(new),
        "unlisted": any(not one.absent_before for one in new),
        "none_new": not new and len(subject.series) >= 2 * subject.series.calendar.per_year,
    }
    return say.those(found, names=listing((say("first", one=one) for one in new), most=MOST_NAMED))


def _composition_chart(subject: Subject, main: Sequence[Species], say: Wording) -> Chart:
    years = subject.findings.composition
    shares = 100 * np.array([[*(part or 0 for part in year.shares), year.others] for year in years]).T
    x, tops = np.array([year.year - years[0].year for year in years]), shares.cumsum(axis=0)
    keys = [*zip((one.name for one in main), COLOURS, strict=False), (say("others"), OTHERS)]
    marks = [
        Mark("bars", x, top, colour, 0.8, name, top - part)
        for (name, colour), part, top in zip(keys, shares, tops, strict=True)
        if part.any()
    ]
    partial = {year.year for year in years if not year.complete}
    span = range(years[0].year, years[-1].year + 1)
    names = [say("chart.part", year=year) if year in partial else subject.periods.season(year) for year in span]
    panel = Panel(say("chart.y"), marks, 130, y=Axis(0, 100, [(at, str(at)) for at in range(0, 101, 25)]))
    note = say.those({"chart.note": partial})
    return Chart(say("chart.title"), say("chart.alt"), named_axis(names, 16), [panel], note)


def _years_table(subject: Subject, main: Sequence[Species], say: Wording) -> DataTable:
    years = subject.findings.composition
    rest, rows = any(year.others for year in years), []
    for year in years:
        season = subject.periods.season(year.year)
        name = season if year.complete else say("years.part", year=year.year)
        shares = map(_percent, year.shares)
        rows.append([Formatted(name, {"": season, "full": year.complete}), number(year.total), *shares])
        rows[-1] += [_percent(year.others)] * rest
    dashes = any(None in year.shares for year in years)
    table = (
        say.table("years", rows, say("years.dashes")) if dashes else say.table("years", rows, on_paper=LAST_YEARS)
    )
    return replace(table, header=[*table.header, *(one.name for one in main), *[say("years.others")] * rest])


def _percent(part: float | None) -> Formatted:
    return Formatted(MISSING if part is None else "< 0.1%" if 0 < part < 0.001 else f"{part:.1%}", part)


def _table(subject: Subject, species: Sequence[Species], say: Wording) -> DataTable:
    wanted = [True, True, True, bool(subject.findings.sites), True]
    rows = []
    for one in species:
        first = Formatted(day(one.first, short=True), one.first)
        cells = [one.name, number(one.total), _percent(one.share), number(one.sites), first]
        rows.append(list(compress(cells, wanted)))
    table = say.table("table", rows, on_paper=slice(ON_PAPER))
    return replace(table, header=list(compress(table.header, wanted)))


def _main_species(subject: Subject, say: Wording) -> Parts:
    """Each is worded and drawn as the whole series is, as the subject of its own findings."""
    main = [(one.name, one.own) for one in subject.findings.species if one.own]
    told, charts = [], []
    for name, own in main:
        findings = replace(subject.findings, trend=own.trend, description=None, forecast=Skipped("not_requested"))
        one = Subject(subject.series.of_species(name), findings)
        told.append(say("about", name=name, text=_in_words(one, own)))
        line = Mark("line", one.series.positions, one.series.usable, size=0.9, label=say("key.observed"))
        marks = [line, *(replace(mark, size=1.4) for mark in course.marks(one))]
        panel = Panel(one.units.words, marks, 80, zero=True, units=one.units)
        charts.append(
            Chart(
                name, say("own.alt", name=name), one.time_axis(), [panel], size="third", explained=True, name=name
            )
        )
    yield say.paragraph({"main": main}, "heading")
    yield Bullets(told)
    yield Cluster("thirds", charts)
    notes = {
        "dashed": any(len(chart.panels[0].marks) > 1 for chart in charts),
        "like_with_like": any(own.trend.like_with_like for _, own in main),
        "allowance": len(main) > 1 and any(own.trend.p_value is not None for _, own in main) and len(main),
    }
    yield say.paragraph(notes, "small", limit=subject.findings.alpha / max(len(main), 1))


def _in_words(one: Subject, own: OwnCourse) -> str:
    say, season, trend = one.say.about("species"), own.season, own.trend
    if season and season.evident:
        ends = [one.periods.slot(slot, "year") for slot in season.peak_span or [season.peak_slot]]
        form = "several" if not season.peak_span else "at" if ends[0] == ends[1] else "span"
        when = say(f"season.{form}", ends=ends)
    else:
        when = say.those({"season.peak": own.peak, "season.none": season}, peak=own.peak)
    steady = trend.verdict in ("rising", "falling") and trend.p_value is not None
    steady = steady and not (trend.beyond_its_rate or trend.may_be_seasonal)
    plain = replace(one, findings=replace(one.findings, trend=replace(trend, like_with_like=False)))
    return joined(when, course.describe(plain), say.those({f"steady.{trend.verdict}": steady}, p=trend.p_value))

"""Each site's catch, as a map, a chart and a table."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from reportgen.analysis.findings.fieldwork import Site
from reportgen.report.charts import GREY, Axis, Chart, Mark, Panel
from reportgen.report.document import Cluster, DataTable, Paragraph, Parts
from reportgen.report.numbers import MISSING, Formatted, Quantity, listing, number
from reportgen.report.site_map import site_map
from reportgen.report.subject import Subject
from reportgen.report.wording import Wording, joined

ON_PAPER, MOST_DRAWN, SHORT_NAME, MOST_NAMED = 25, 60, 14, 5
REACH = 2.5
"""Intervals are drawn up to so many times the highest mean."""
CONCENTRATED, OTHER_LEADER = 1.5, 1.1
"""The top fifth is worth a word from so many times its share of the effort, and another leader from this lead."""


def write(subject: Subject, say: Wording) -> Parts:
    if not (sites := subject.findings.sites):
        return
    say = say.about(efforts=(units := subject.catch_units).efforts(), words=units.words)
    numbered = any(len(site.name) > SHORT_NAME for site in sites)
    labels = {site.name: str(rank) for rank, site in enumerate(sites, 1) if numbered}

    def called(site: Site) -> str:
        return say("numbered", rank=labels[site.name], name=site.name) if labels else site.name

    amount = replace(units, label="").amount
    say = replace(say, formats={**say.formats, "amount": amount, "value": units.value, "site": called})
    ranked = [site for site in sites if not site.thin]
    yield Paragraph(_answer(subject, sites, ranked, say), "answer")
    if chart := site_map(subject.series, say, outlines=subject.outlines, labels=labels):
        yield chart
    yield Paragraph(_on_the_coordinates(sites, say), "small")
    if len(ranked) > 2 and ranked[0].low:
        yield _means_chart(ranked, units, say)
    table = _table(sites, units, say)
    yield Cluster("fold", [table], say("fold", count=len(sites))) if len(sites) > ON_PAPER else table
    notes = {"thin": len(sites) - len(ranked), "relative": any(site.relative is not None for site in sites)}
    yield say.paragraph(notes, "small")


def _answer(subject: Subject, sites: Sequence[Site], ranked: Sequence[Site], say: Wording) -> str:
    top, *others = ranked
    say = say.about(top=top, bottom=ranked[-1], ranked=len(ranked), range=_interval(top, subject.catch_units, say))
    if top.mean == ranked[-1].mean:
        return say("alike" if others else "only")
    told = top.low is not None
    overlap = sum(site.high is None or site.high >= (top.low or 0) for site in others)
    best = max(ranked, key=lambda site: site.relative or 0)
    conditions = {
        "highest" if len(ranked) == len(sites) else "highest_ranked": True,
        "overlap": told and overlap,
        "apart": told and not overlap,
        "tied": sum(site.mean == top.mean for site in others),
        "dates": top.relative and (best.relative or 0) > OTHER_LEADER * top.relative,
        "lowest": ranked[-1].total,
        "empty": sum(not site.total for site in sites),
    }
    unrecorded = any(notice.code in ("no_zeros", "few_zeros") for notice in subject.series.about.notices)
    methods = subject.findings.sampling.methods.values() if subject.findings.sampling else ()
    caution = say.those({"no_zeros": unrecorded, "mixed": any(len(kinds) > 1 for kinds in methods)})
    return joined(say.those(conditions, best=best), _concentration(sites, say), caution)


def _concentration(sites: Sequence[Site], say: Wording) -> str:
    count, amounts = len(sites) // 5, np.array([(site.total, site.effort) for site in sites])
    catch, effort = amounts[:count].sum(axis=0) / amounts.sum(axis=0)
    worth = count > 1 and catch >= CONCENTRATED * effort
    return say("concentrated", count=count, catch=catch, effort=effort) if worth else ""


def _on_the_coordinates(sites: Sequence[Site], say: Wording) -> str:
    if all(site.latitude is None for site in sites):
        return ""
    faulty = {
        "unplaced": [site.name for site in sites if site.latitude is None],
        "strays": [site.name for site in sites if site.stray],
    }
    told = [say.those({name: len(some)}, names=listing(some, most=MOST_NAMED)) for name, some in faulty.items()]
    return joined(*told, say.those({"swapped": sum(site.swapped for site in sites)}))


def _means_chart(ranked: Sequence[Site], units: Quantity, say: Wording) -> Chart:
    shown = ranked[:MOST_DRAWN]
    mean, low, high = np.array([(site.mean, site.low, site.high) for site in shown], float).T
    x, named = np.arange(len(shown)), len(shown) <= 8 and all(len(site.name) <= SHORT_NAME for site in shown)
    drawn = np.where(np.isnan(low), np.nan, np.fmin(high, REACH * mean[0]))
    cut = (~np.isnan(low) & (drawn != high)).any()
    key = say("key.cut", key=say("chart.interval")) if cut else say("chart.interval")
    marks = [
        Mark("sticks", x, drawn, GREY, 2, key, low, told=[low, high]),
        Mark("dots", x, mean, size=6, label=say("chart.mean")),
    ]
    names, step = [site.name for site in shown], 1 if len(shown) <= 12 else 5
    ticks = [(at, names[at] if named else str(at + 1)) for at in x.tolist() if not at or (at + 1) % step == 0]
    title = say("chart.all" if len(shown) == len(ranked) else "chart.top", count=len(shown))
    panel = Panel(units.axis, marks, 110, zero=True, units=units)
    axis = Axis(-0.5, len(shown) - 0.5, ticks, names)
    return Chart(title, say("chart.alt"), axis, [panel], "" if named else say("chart.x"))


def _interval(site: Site, units: Quantity, say: Wording) -> Formatted:
    if site.low is not None and site.high is not None:
        return units.between(site.low, site.high)
    text = MISSING if site.low is None else say("at_least", low=site.low)
    return Formatted(text, {"low": site.low, "high": None})


def _table(sites: Sequence[Site], units: Quantity, say: Wording) -> DataTable:
    wanted = [True] * 8
    wanted[3] = any(site.effort != site.collections for site in sites)
    wanted[7] = any(site.relative is not None for site in sites)
    rows: list[Any] = []
    for rank, site in enumerate(sites, 1):
        cells = [number(rank), site.name, *map(number, (site.collections, site.effort, site.total))]
        cells += [units.value(site.mean), _interval(site, units, say), number(site.relative, 2)]
        rows.append(list(compress(cells, wanted)))
    say = say.about(mean=say("mean", words=units.measure.per_words).strip())
    table = say.table("table", rows, on_paper=slice(ON_PAPER))
    return replace(table, header=list(compress(table.header, wanted)))

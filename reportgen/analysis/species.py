"""The species of a catch: their shares by year, and each main one's season and course."""

import numpy as np

from reportgen.analysis.findings.description import Point
from reportgen.analysis.findings.fieldwork import Composition, OwnCourse, Species
from reportgen.analysis.study import Study, study_of
from reportgen.analysis.trend.verdict import assess_trend
from reportgen.analysis.years import comparable_years, season_years
from reportgen.config.analysis import AnalysisConfig
from reportgen.series.series import OwnRecord, Series, Status

YEAR = np.timedelta64(365, "D")


def describe_species(study: Study) -> tuple[Species, ...]:
    """The commonest first. Each of the main species is tested at alpha over their number (Bonferroni)."""
    if not (work := study.series.fieldwork) or not work.species:
        return ()
    main, whole = sum(bool(one.own) for one in work.species), float(work.total.sum())
    settings = AnalysisConfig(ignore=study.settings.ignore).model_copy(
        update={"alpha": study.settings.alpha / max(main, 1)}
    )
    lately = str(max(np.datetime64(work.first) + YEAR, np.datetime64(work.last) - YEAR))
    return tuple(
        Species(
            *(one.name, one.total, one.total / whole, one.sites, one.first, one.first > lately, one.absent_before),
            own=_course(study_of(study.reported.of_species(one.name), settings), one.own) if one.own else None,
        )
        for one in work.species
    )


def compose_years(series: Series) -> tuple[Composition, ...]:
    if not (work := series.fieldwork) or not (main := [one.own for one in work.species if one.own]):
        return ()
    years, at = season_years(series), np.flatnonzero(series.status == Status.OBSERVED)
    if not len(at):
        return ()
    complete = dict(zip(np.unique(years[at]).tolist(), comparable_years(series, at).tolist(), strict=True))
    found = []
    for year in complete:
        inside = at[years[at] == year]
        if total := float(work.total[inside].sum()):
            recorded = [own.total[inside] if own.exposure[inside].any() else None for own in main]
            shares = [None if own is None else float(own.sum()) / total for own in recorded]
            others = max(round(1 - sum(filter(None, shares)), 12), 0.0)
            found.append(Composition(year, complete[year], total, tuple(shares), others))
    return tuple(found)


def _course(study: Study, own: OwnRecord) -> OwnCourse:
    series = study.reported
    top = int(np.nan_to_num(series.usable, nan=-1).argmax())
    return OwnCourse(
        mean=float(own.total.sum() / own.exposure.sum()),
        peak=Point(series.date(top), float(series.value[top])) if series.usable[top] > 0 else None,
        season=next((profile for cycle, profile in study.profiles.items() if cycle.name == "year"), None),
        trend=assess_trend(study, brief=True),
        unrecorded=own.unrecorded,
    )
